"""A hash table of integers for a kernel's own use. It is sized once, and cleared slot by slot."""

import numpy as np

from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline

EMPTY = -1
_SLOT = record_type(int64="key value")
_MULTIPLIER = 0x2545F4914F6CDD1D


def int_map(room: int) -> Array:
    """Slots with a `key` and a `value`, both `EMPTY`. It stays sparse, as most searches fail."""
    return np.full(2 << (2 * room + 1000).bit_length(), EMPTY, np.int64).view(_SLOT)


@inline
def slot_for(slots: Array, key: int) -> np.uint64:
    """The slot that holds `key`, or else the empty one where it belongs."""
    mask = np.uint64(len(slots) - 1)
    slot = np.uint64((key * _MULTIPLIER) >> 32) & mask
    while (slots[slot].key != key) & (slots[slot].key != EMPTY):
        slot = (slot + np.uint64(1)) & mask
    return slot
