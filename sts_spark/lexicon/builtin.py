"""The tables that ship in the package. `scripts/compile_lexicon.py` rebuilds them."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from sts_spark.kernels.digests import digest
from sts_spark.kernels.lazy import loaded_once
from sts_spark.kernels.records import Record, from_arrays


def builtin(kind: type[Record]) -> Record:
    """The built-in table of this class, read on first use."""
    return _read(kind)


def file_name(kind: type) -> str:
    return f"{kind.__name__.lower()}.npz"


@cache
def lexicon_digest() -> str:
    """Of all the tables, and of the tokeniser's."""
    folders = (files("sts_spark.lexicon") / "data", files("sts_spark.text"))
    tables = [
        f
        for folder in folders
        for f in folder.iterdir()
        if f.name.endswith((".npz", ".txt", ".json"))
    ]
    return digest(b"".join(file.read_bytes() for file in sorted(tables, key=lambda f: f.name)))


@loaded_once
def _read(kind: type) -> Any:
    with (files("sts_spark.lexicon") / "data" / file_name(kind)).open("rb") as file:
        return from_arrays(kind, np.load(file))
