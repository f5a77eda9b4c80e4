"""Finding strings by a 64-bit fingerprint.

Two strings count as equal when their fingerprints are. A look-up errs about once in 10^19 probes.
Fingerprints are never stored, but the aligner breaks ties by their order.
"""

from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.ragged import ahead
from sts_spark.kernels.simd import (
    as_word,
    first_bits,
    folded_product,
    load,
    load_padded,
    prefetch,
    select_lanes,
)
from sts_spark.kernels.strings import Strings

_ODD = np.uint64(0x9E3779B97F4A7C15)
_OTHER_ODD = np.uint64(0xD6E8FEB86659FD93)


class Index(NamedTuple):
    """A hash table from a fingerprint to its first position in a list."""

    keys: Array
    """The fingerprint at each position. There is always room for one."""
    slots: Array
    """A position, or -1. Open addressing; the size is a power of two."""

    @staticmethod
    def of(strings: Strings) -> "Index":
        return Index.of_keys(fingerprints(strings), strings.size)

    @staticmethod
    def of_keys(keys: Array, room: int) -> "Index":
        slots = np.full(1 << (3 * room + 1000).bit_length(), -1, np.int32)
        index = Index(np.zeros(room + 1, np.uint64), slots)
        index.keys[: len(keys)] = keys
        _fill_slots(index, len(keys))
        return index

    def find(self, strings: Strings) -> Array:
        """The position of each string, or -1."""
        return self.find_keys(fingerprints(strings))

    def find_keys(self, keys: Array) -> Array:
        positions = np.zeros(len(keys), np.int32)
        _find_all(self, keys, positions)
        return positions

    def has(self, strings: Strings) -> Array:
        return self.find(strings) >= 0


def fingerprints(strings: Strings) -> Array:
    keys = np.empty(len(strings.starts), np.uint64)
    _fingerprints(strings, keys)
    return keys


@inline
def fingerprint(data: Array, start: int, end: int) -> np.uint64:
    """No UTF-8 spells these constants, so no text can cancel one and multiply the rest by 0."""
    key = np.uint64(end - start)
    while end - start > 16:
        text = load(data, start, 16)
        key = _absorb(key, as_word(text, 0), as_word(text, 1))
        start += 16
    text = load_padded(data, start, 16)
    text = select_lanes(first_bits(end - start), text, text * 0)
    return _absorb(key, as_word(text, 0), as_word(text, 1))


@inline
def _absorb(key: np.uint64, first: np.uint64, second: np.uint64) -> np.uint64:
    return folded_product(folded_product(first ^ _ODD, second ^ _OTHER_ODD) ^ key, _ODD)


@inline
def scrambled(number: int) -> np.uint64:
    """As `fingerprint`, for a number."""
    return folded_product(np.uint64(number) ^ _OTHER_ODD, _ODD)


@inline
def slot_of(index: Index, key: np.uint64) -> np.uint64:
    """The slot that holds `key`, or else the free one where it belongs."""
    mask = np.uint64(len(index.slots) - 1)
    slot = key & mask
    while True:  # Found or not, there is one branch, which only a collision takes.
        position = index.slots[slot]
        is_free = position < 0
        if is_free | (index.keys[np.uint32(position + is_free)] == key):
            return slot
        slot = (slot + np.uint64(1)) & mask


@inline
def locate(index: Index, key: np.uint64) -> int:
    """The position of a fingerprint, or -1."""
    return index.slots[slot_of(index, key)]


@inline
def prefetch_slots(index: Index, keys: Array, i: int) -> None:
    """Start on the reads that a later key will need."""
    mask = np.uint64(len(index.slots) - 1)
    prefetch(index.slots, np.int64(ahead(keys, i, 96) & mask), 1)
    prefetch(index.keys, index.slots[ahead(keys, i, 48) & mask], 1)


@inline
def locate_all(index: Index, keys: Array, positions: Array) -> None:
    for i in range(len(keys)):
        prefetch_slots(index, keys, i)
        positions[i] = locate(index, keys[i])


@kernel
def _fingerprints(strings: Strings, keys: Array) -> None:
    for i in range(len(keys)):
        keys[i] = fingerprint(strings.data, strings.starts[i], strings.ends[i])


@kernel
def _fill_slots(index: Index, count: int) -> None:
    for position in range(count - 1, -1, -1):
        index.slots[slot_of(index, index.keys[position])] = position


@kernel
def _find_all(index: Index, keys: Array, positions: Array) -> None:
    locate_all(index, keys, positions)
