"""Finding and numbering strings by a 64-bit fingerprint.

Two strings count as equal when their fingerprints are. A look-up errs about once in 10^19 probes.
Fingerprints are never stored, so the function may change between releases.
"""

from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, Writable, allocating, inline, kernel
from sts_spark.lanes import as_word, choose, folded_product, load, load_padded
from sts_spark.text.strings import Strings

_ODD = np.uint64(0x9E3779B97F4A7C15)
_OTHER_ODD = np.uint64(0xD6E8FEB86659FD93)


class Index(NamedTuple):
    """A hash table from a string to its first position in a list."""

    keys: Array
    """The fingerprint at each position."""
    slots: Array
    """A position, or -1. Open addressing; the size is a power of two."""

    @staticmethod
    def of(strings: Strings) -> "Index":
        index = Index.with_room(strings.size)
        index.put(0, fingerprints(strings))
        return index

    @staticmethod
    def with_room(size: int) -> "Index":
        slots = np.full(1 << (3 * size + 1000).bit_length(), -1, np.int32)
        return Index(np.zeros(size, np.uint64), slots)

    def put(self, first: int, keys: Array) -> None:
        """Fill the positions from `first` on."""
        self.keys[first : first + len(keys)] = keys
        _fill_slots(self.keys[: first + len(keys)], Writable(self.slots), first)

    def find(self, strings: Strings) -> Array:
        """The position of each string, or -1."""
        return self.find_keys(fingerprints(strings))

    def find_keys(self, keys: Array) -> Array:
        return _find_all(self, keys)

    def has(self, strings: Strings) -> Array:
        return self.find(strings) >= 0


def intern(strings: Strings) -> tuple[Strings, Array]:
    """The distinct strings in order of appearance, and each string's position among them."""
    firsts, ids = number(fingerprints(strings))
    return strings.take(firsts).packed(), ids


@inline
def fingerprint(data: Array, start: int, end: int) -> np.uint64:
    """No UTF-8 spells these constants, so no text can cancel one and multiply the rest by 0."""
    key = np.uint64(end - start)
    while end - start > 16:
        text = load(data, start, 16)
        key = _absorb(key, as_word(text, 0), as_word(text, 1))
        start += 16
    text = load_padded(data, start, 16)
    text = choose((1 << end - start) - 1, text, text * 0)
    return _absorb(key, as_word(text, 0), as_word(text, 1))


@inline
def _absorb(key: np.uint64, first: np.uint64, second: np.uint64) -> np.uint64:
    return folded_product(folded_product(first ^ _ODD, second ^ _OTHER_ODD) ^ key, _ODD)


@inline
def _slot(keys: Array, slots: Array, key: np.uint64) -> np.uint64:
    """The slot that holds `key`, or else the free one where it belongs."""
    mask = np.uint64(len(slots) - 1)
    slot = key & mask
    while slots[slot] >= 0 and keys[np.uint32(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@inline
def locate(index: Index, key: np.uint64) -> int:
    """The position of a fingerprint, or -1."""
    return index.slots[_slot(index.keys, index.slots, key)]


@allocating
def locate_all(index: Index, keys: Array) -> Array:
    """As `locate`. Keys that collide wait for the next round, which leaves no branch to guess."""
    positions, waiting = np.full(len(keys), -1, np.int32), np.arange(len(keys), dtype=np.uint32)
    count, mask = len(keys) if len(index.keys) else 0, np.uint64(len(index.slots) - 1)
    for probe in range(len(index.slots)):
        before, count = count, 0
        for i in waiting[:before]:
            position = positions[i] = index.slots[(keys[i] + np.uint64(probe)) & mask]
            held = index.keys[np.uint32(position & ~(position >> 31))]
            waiting[np.uint64(count)] = i
            count += (position >= 0) & (held != keys[i])
        if not count:
            break
    return positions


@allocating
def _enlarged(values: Array, size: int) -> Array:
    """As `np.resize`, without the cost of filling the new part."""
    room = np.empty(size, values.dtype)
    for i, value in enumerate(values):
        room[i] = value
    return room


@kernel
def fingerprints(strings: Strings) -> Array:
    keys = np.empty(len(strings.starts), np.uint64)
    for i in range(len(keys)):
        keys[i] = fingerprint(strings.data, strings.starts[i], strings.ends[i])
    return keys


@kernel
def number(keys: Array) -> tuple[Array, Array]:
    """Where each distinct fingerprint first occurs, and each one's rank in that order."""
    ids = np.empty(len(keys), np.int64)  # As NumPy wants its indices.
    firsts, distinct = np.empty(0, np.int64), np.empty(0, np.uint64)
    count = done = size = 0
    while done < len(keys):  # The table grows with the distinct keys, to stay in the CPU's cache.
        size = size * 4 if count else 1 << int(np.log2(min(4 * len(keys), 1 << 18)))
        slots = np.full(size, -1, np.int32)
        firsts, distinct = _enlarged(firsts, size // 3 + 1), _enlarged(distinct, size // 3 + 1)
        for known in range(count):
            slots[_slot(distinct, slots, distinct[known])] = known
        while done < len(keys) and 3 * count < size:
            slot = _slot(distinct, slots, keys[done])
            if slots[slot] < 0:
                slots[slot], distinct[count], firsts[count] = count, keys[done], done
                count += 1
            ids[done] = slots[slot]
            done += 1
    return firsts[:count], ids


@kernel
def _fill_slots(keys: Array, table: Writable, first: int) -> None:
    slots = table.array
    for position in range(len(keys) - 1, first - 1, -1):
        slots[_slot(keys, slots, keys[position])] = position


@kernel
def _find_all(index: Index, keys: Array) -> Array:
    return locate_all(index, keys)
