"""Plain NumPy arrays."""

import math
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]

_CACHE_LINE = 64

# Once glibc has freed a block this large, it keeps each batch's scratch arrays for the next,
# rather than return them to the system and fault them in again. That saves up to half the time.
np.empty(31 << 20, np.uint8)


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> Array:
    """Starting on a cache line, as a read that straddles two takes twice as long."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.__array_interface__["data"][0] % _CACHE_LINE)


def with_room(array: Array, size: int) -> Array:
    """The array if it has that many rows, or else a longer copy. The new rows hold anything."""
    if size <= len(array):
        return array
    longer = np.empty((2 * size, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def record_type(**fields: str) -> np.dtype[Any]:
    """From the names of the fields of each type: `record_type(int32="row column")`."""
    listed = [(name, kind) for kind, names in fields.items() for name in names.split()]
    return np.dtype(listed, align=True)


def shuffling_keys(numbers: Array) -> Array:
    """Sorting by these gives a fixed order that looks random. No two numbers share a key."""
    keys = numbers.astype(np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's.
        keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(multiplier)
    return keys ^ (keys >> np.uint64(31))
