"""Lists of lists, held as two flat arrays."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.simd import load_padded, prefetch, store

SPARE = 16
"""`copy` writes up to this many values too many."""


class Ragged(NamedTuple):
    """List `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @staticmethod
    def of_lengths(values: Array, lengths: Array) -> "Ragged":
        return Ragged(values, offsets_of(lengths))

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
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> Array:
        """For each value, the list that it is in."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)

    def row(self, index: int) -> Array:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def take(self, rows: Array) -> "Ragged":
        """The chosen lists, with an empty one for -1."""
        starts = self.offsets[rows]
        ends = np.where(rows < 0, starts, self.offsets[rows + 1])
        return gather(self.values, starts, ends)

    def where(self, keep: Array) -> "Ragged":
        """The same lists with only the values marked in `keep`."""
        kept = np.flatnonzero(keep)
        return Ragged(self.values.take(kept), kept.searchsorted(self.offsets))


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def gather(values: Array, starts: Array, ends: Array) -> Ragged:
    """The slices from `starts` to `ends`, laid end to end."""
    offsets = offsets_of(ends - starts)
    gathered = np.empty(offsets[-1] + SPARE, values.dtype)
    _gather(values.view(np.uint8), values.itemsize, starts, offsets, gathered.view(np.uint8))
    return Ragged(gathered[:-SPARE], offsets)


def runs_of_size(sizes: Array, size: int) -> Iterator[slice]:
    """Cut a sequence of things into runs that each add up to about `size`."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // size)) + 1
    return (slice(i, j) for i, j in pairwise([0, *cuts.tolist(), len(sizes)]) if i < j)


@inline
def copy(source: Array, start: int, count: int, target: Array, position: int) -> None:
    """Many values at a time, so that short lists of uneven length leave no branch to guess."""
    for k in range(0, count, SPARE):
        store(target, position + k, load_padded(source, start + k, SPARE))


@inline
def ahead(values: Array, i: int, distance: int) -> Any:
    """A later value, or the last: one whose turn is coming, for `prefetch`."""
    later: Any = np.int64(i) + distance
    return values[np.uint64(min(later, len(values) - 1))]


@inline
def span(offsets: Array, i: int) -> range:
    """The positions of list `i`. They are unsigned, which spares each use a test for -1."""
    return range(np.uint64(offsets[i]), np.uint64(offsets[i + 1]))


@kernel
def _gather(source: Array, width: int, starts: Array, offsets: Array, target: Array) -> None:
    for i in range(len(starts)):
        prefetch(source, width * ahead(starts, i, SPARE), 1)
        count = offsets[i + 1] - offsets[i]
        copy(source, width * starts[i], width * count, target, width * offsets[i])
