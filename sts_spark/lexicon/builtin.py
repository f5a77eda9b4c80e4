"""The tables that ship in the package. `scripts/compile_lexicon.py` rebuilds them."""

from functools import cache
from importlib.resources import files
from typing import Any, cast

import numpy as np

from sts_spark.records import Record, from_arrays


def builtin(kind: type[Record]) -> Record:
    """The built-in table of this class, read on first use."""
    return cast(Record, _read(cast(Any, kind)))


def file_name(kind: type) -> str:
    return f"{kind.__name__.lower()}.npz"


@cache
def _read(kind: type) -> Any:
    with (files("sts_spark.lexicon") / "data" / file_name(kind)).open("rb") as file:
        return from_arrays(kind, np.load(file))
