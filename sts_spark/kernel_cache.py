"""Where compiled kernels are kept between processes.

Numba's own cache goes by the path and date of one source file. That would miss changes to the
steps that a kernel imports, and would compile again for every zip that spark-submit ships. This
one goes by the text of the kernel's module and of all that it imports from the package.
"""

import os
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import numba
import platformdirs
from numba.core import caching

from sts_spark.digests import digest

_IMPORT = re.compile(r"^from (sts_spark[\w.]*) import (\w[\w, ]*)?", re.MULTILINE)


def keep_compiled(dispatcher: Any) -> None:
    """With no writable cache folder, the kernel is compiled once in each process instead."""
    if _folder():
        dispatcher._cache = _Cache(dispatcher.py_func)


@cache
def _folder() -> str | None:
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sts-spark")
    folder = os.path.join(root, "kernels")
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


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
    return digest(f"{text}{numba.config.BOUNDSCHECK}")


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._module, self._py_file = function.__module__, function.__code__.co_filename

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator":  # noqa: ARG003
        return cls(py_func)

    def get_cache_path(self) -> str:
        return str(_folder())

    def get_source_stamp(self) -> str:
        return _stamp(self._module)

    def get_disambiguator(self) -> str:
        return _stamp(self._module)


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _Cache(caching.FunctionCache):
    _impl_class = _Implementation
