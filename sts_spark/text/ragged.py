"""Lists of lists, held as two flat arrays."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, inline, kernel
from sts_spark.lanes import either, load_padded, store

SPARE = 16
"""`copy` writes up to this many values too many."""


class Ragged(NamedTuple):
    """List `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @staticmethod
    def of_lengths(values: Array, lengths: Array) -> "Ragged":
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return Ragged(values, offsets)

    @staticmethod
    def grouping(values: Array, owners: Array, size: int) -> "Ragged":
        """`size` lists, with each value in the list that `owners` names."""
        order = np.argsort(owners, kind="stable")
        return Ragged.of_lengths(values[order], np.bincount(owners, minlength=size))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Array:
        """For each value, the list that it is in."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)

    def row(self, index: int) -> Array:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def take(self, rows: Array) -> "Ragged":
        """The chosen lists, with an empty one for -1."""
        return Ragged(*_take(self, rows))

    def where(self, keep: Array) -> "Ragged":
        """The same lists with only the values marked in `keep`."""
        kept, offsets = self.places(keep)
        return Ragged(self.values.take(kept), offsets)

    def places(self, keep: Array) -> "Ragged":
        """For each list, the positions among all values of those marked in `keep`."""
        return Ragged(*_places(self.offsets, keep))

    def sums(self) -> Array:
        return _sums(self.values, self.offsets)


def runs_of_size(sizes: Array, size: int) -> Iterator[slice]:
    """Cut a sequence of things into runs that each add up to about `size`."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // size)) + 1
    return (slice(i, j) for i, j in pairwise([0, *cuts.tolist(), len(sizes)]) if i < j)


@kernel
def look_up(table: Array, rows: Array) -> Array:
    """`table[rows]`, which takes NumPy several times as long when some rows are -1."""
    found = np.empty(len(rows), table.dtype)
    for i, row in enumerate(rows):
        found[i] = table[np.uint64(either(row < 0, len(table) + row, row))]
    return found


@inline
def copy(source: Array, start: int, count: int, target: Array, position: int) -> None:
    """Many values at a time, so that short lists of uneven length leave no branch to guess."""
    for k in range(0, count, SPARE):
        store(target, position + k, load_padded(source, start + k, SPARE))


@kernel
def _take(lists: Ragged, rows: Array) -> tuple[Array, Array]:
    offsets = np.zeros(len(rows) + 1, np.int64)
    for i, row in enumerate(rows):
        offsets[i + 1] = offsets[i] + (lists.offsets[row + 1] - lists.offsets[row]) * (row >= 0)
    values = np.empty(offsets[-1] + SPARE, lists.values.dtype)
    for i, row in enumerate(rows):
        copy(lists.values, lists.offsets[row], offsets[i + 1] - offsets[i], values, offsets[i])
    return values[:-SPARE], offsets


@kernel
def _places(offsets: Array, keep: Array) -> tuple[Array, Array]:
    places, bounds = np.empty(len(keep) + 1, np.uint32), np.zeros(len(offsets), np.int64)
    count = 0
    for i in range(len(offsets) - 1):
        for k in range(np.uint64(offsets[i]), np.uint64(offsets[i + 1])):
            places[np.uint64(count)] = k
            count += keep[k]
        bounds[i + 1] = count
    return places[:count], bounds


@kernel
def _sums(values: Array, offsets: Array) -> Array:
    sums = np.zeros(len(offsets) - 1)
    for i in range(len(sums)):
        total = 0.0
        for k in range(np.uint64(offsets[i]), np.uint64(offsets[i + 1])):
            total += values[k]
        sums[i] = total
    return sums
