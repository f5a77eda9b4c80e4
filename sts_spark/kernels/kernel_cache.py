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
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import platformdirs

from sts_spark.kernels import numba_internals
from sts_spark.kernels.digests import digest

SUFFIX = ".kernel"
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
    identity = f"{_stamp(function.__module__)} {signature} {_machine()}"
    return f"{function.__name__.strip('_')}-{digest(identity)}{SUFFIX}"


def read(name: str) -> bytes | None:
    """Damaged machine code would crash the process, so each file starts with its checksum."""
    if home := folder():
        with suppress(OSError):
            content = (home / name).read_bytes()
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
