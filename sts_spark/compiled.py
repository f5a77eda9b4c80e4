"""Decorators for the numba code."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

import numba
import numpy as np

from sts_spark.kernel_cache import keep_compiled

Array = np.ndarray[Any, np.dtype[Any]]
P = ParamSpec("P")
R = TypeVar("R")

# Sums may be reordered so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}


class Writable(NamedTuple):
    """An array that a kernel may change."""

    array: Array


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls, once per machine.

    Its array arguments arrive read-only. Arrow buffers and mapped files are read-only anyway, and
    numba would otherwise compile one version for each mix of writable and read-only arguments.
    """
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    keep_compiled(compiled)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled(*map(_read_only, arguments))

    return cast(Callable[P, R], call)


def allocating(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a part of a kernel that makes new arrays."""
    return cast(Callable[P, R], numba.njit(**_OPTIONS)(function))


def step(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a part of a kernel. It cannot allocate, and so pays for no reference counting."""
    return cast(Callable[P, R], numba.njit(_nrt=False, **_OPTIONS)(function))


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A `step` so small and so often called that it is merged into its callers."""
    return cast(Callable[P, R], numba.njit(_nrt=False, forceinline=True, **_OPTIONS)(function))


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> Array:
    """Starting on a cache line, as a read that straddles two takes twice as long."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def _read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        view = np.ascontiguousarray(value).view()
        view.flags.writeable = False
        return view
    if isinstance(value, tuple) and not isinstance(value, Writable):
        return cast(Any, value)._make(map(_read_only, value))
    return value
