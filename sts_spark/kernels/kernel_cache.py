"""Where compiled kernels are kept between processes.

Numba's own cache goes by the path and date of one source file. That would miss changes to the
steps that a kernel imports, and would compile again for every zip that spark-submit ships. Here a
file is named after the processor, the argument types, and the text of the kernel's module and of
all that it imports from the package. The cache is never needed: what cannot be read is compiled
again, and what cannot be written is done without.
"""

import hashlib
import os
import re
import sys
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

import platformdirs

from sts_spark.kernels import numba_internals
from sts_spark.kernels.digests import digest

SUFFIX = ".kernel"
SHIPPED = "sts-spark-kernels-"
"""How the name starts of a zip of another machine's kernels, on Python's path."""
_IMPORT = re.compile(r"^from (sts_spark[\w.]*) import (\w[\w, ]*)?", re.MULTILINE)
_CHECKSUM_BYTES = 32


@cache
def folder() -> Path | None:
    """None if there is no folder that this user may write to."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sts-spark")
    path = Path(root, "kernels").absolute()
    with suppress(OSError):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path if os.access(path, os.W_OK) else None


def file_name(function: Callable[..., Any], signature: tuple[Any, ...]) -> str:
    name = f"{function.__module__}.{function.__name__}"
    return f"{prefix(name)}-{digest(str(signature))}{SUFFIX}"


def prefix(kernel: str) -> str:
    """Of the files of a kernel, given by its full name, as it is now and for this machine."""
    module, _, name = kernel.rpartition(".")
    return f"{name.strip('_')}-{digest(f'{_stamp(module)} {_machine()}')}"


def read(name: str) -> bytes | None:
    """Damaged machine code would crash the process, so each file starts with its checksum."""
    shipped = (zipfile.Path(entry) for entry in sys.path if Path(entry).name.startswith(SHIPPED))
    home = folder()
    with suppress(OSError):
        places: Iterable[Any] = chain([home] if home else [], shipped)
        for place in places:
            if (place / name).is_file():
                content = (place / name).read_bytes()
                checksum, stored = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                return stored if hashlib.sha256(stored).digest() == checksum else None
    return None


def write(name: str, stored: bytes) -> None:
    if home := folder():
        draft = home / f"{name}.{os.getpid()}"
        with suppress(OSError):
            try:
                draft.write_bytes(hashlib.sha256(stored).digest() + stored)
                draft.replace(home / name)
            finally:
                draft.unlink(missing_ok=True)


@cache
def _machine() -> str:
    return f"{numba_internals.machine()} {sys.implementation.cache_tag}"


@cache
def _source(module: str) -> str:
    file = files("sts_spark").joinpath("/".join(module.split(".")[1:]) + ".py")
    return file.read_text(encoding="utf-8") if file.is_file() else ""


@cache
def _stamp(module: str) -> str:
    text = _source(module)
    for parent, names in _IMPORT.findall(text):
        children = [] if _source(parent) else [f"{parent}.{name}" for name in names.split(", ")]
        text += "".join(map(_stamp, children or [parent]))
    return digest(text)
