"""Decorators for the numba code.

A kernel never allocates: its caller passes the arrays to fill, and it returns nothing or a count.
That makes it quick to compile and to call, and lets `rehearsal` find the kernels that some work
needs without running any.
"""

import functools
import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from sts_spark.kernels import kernel_cache, numba_internals, rehearsal
from sts_spark.kernels.numba_internals import compiler_lock, type_key, type_of

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract"},  # Sums may be reordered. NaN keeps its meaning.
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}

KERNELS: dict[str, dict[bytes, Any]] = {}
"""Every kernel imported, with the versions of it that this process has called."""


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls, once per machine. It runs without the GIL."""
    versions = KERNELS[f"{function.__module__}.{function.__name__}"] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        key = type_key(arguments)
        if key not in versions:
            signature = tuple(map(type_of, arguments))
            if rehearsal.is_under_way():
                return _compile_for_parent(function, signature)
            versions[key] = _load_or_compile(function, signature).entry_point
        return versions[key](*arguments)

    rehearsal.on_start(versions.clear)
    return cast(Callable[P, R], call)


def step(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a part of a kernel. Python cannot call it."""
    return cast(Callable[P, R], numba_internals.step_dispatcher(function, _OPTIONS))


def as_step(compiled: Callable[P, R]) -> Callable[P, R]:
    """A kernel as a part of a larger one."""
    return step(cast(Any, compiled).__wrapped__)


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A `step` so small and so often called that it is merged into its callers."""
    options = {"forceinline": True, **_OPTIONS}
    return cast(Callable[P, R], numba_internals.step_dispatcher(function, options))


def cached_files() -> set[Path]:
    """Of the kernels that have been imported."""
    home, prefixes = kernel_cache.folder(), set(map(kernel_cache.prefix, KERNELS))
    files = home.glob(f"*{kernel_cache.SUFFIX}") if home else ()
    return {file for file in files if file.name.rpartition("-")[0] in prefixes}


_loaded: dict[str, Any] = {}


def _load_or_compile(function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    with compiler_lock:
        name = kernel_cache.file_name(function, signature)
        if name not in _loaded:
            if kernel_cache.read(name) is None:
                rehearsal.compile_what_is_planned()
            stored = kernel_cache.read(name)
            _loaded[name] = (
                numba_internals.loads(stored) if stored else _compile(function, signature, name)
            )
        return _loaded[name]


def _compile_for_parent(function: Callable[..., Any], signature: tuple[Any, ...]) -> int:
    name = kernel_cache.file_name(function, signature)
    with rehearsal.claim(name) as is_ours:
        if is_ours and kernel_cache.read(name) is None:
            gc.disable()  # A fifth of the time, and this process is about to end.
            _compile(function, signature, name)
    return 0


def _compile(function: Callable[..., Any], signature: tuple[Any, ...], name: str) -> Any:
    compiled = numba_internals.compile_kernel(function, signature, {"nogil": True, **_OPTIONS})
    kernel_cache.write(name, numba_internals.dumps(compiled))
    return compiled
