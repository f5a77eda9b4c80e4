"""The nearest sketches by Hamming distance, among those filed under the same key."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel, step
from sts_spark.kernels.simd import bit_count
from sts_spark.search.sketches import BITS

ROW_BITS = 44
_WORDS = BITS // 64
_LAST_ROW = (1 << ROW_BITS) - 1
_TILE, _RUN = 512, 64
"""Rows that stay in the first cache while all their probes pass, and that are judged at once."""


class Entries(NamedTuple):
    """Rows under keys. A row may have several."""

    keys: Array
    rows: Array
    sketches: Array

    def take(self, places: Array) -> "Entries":
        return Entries(*(column.take(places, axis=0) for column in self))

    @staticmethod
    def joined(parts: "Sequence[Entries]") -> "Entries":
        return Entries(*map(np.concatenate, zip(*parts, strict=True)))


class SketchIndex(NamedTuple):
    """Entries in order of key and then row, with a row of `words` for each 64 bits."""

    keys: Array
    rows: Array
    words: Array

    @staticmethod
    def of(entries: Entries) -> "SketchIndex":
        order = np.lexsort((entries.rows, entries.keys))
        words = np.zeros((_WORDS, len(order) + _RUN), np.uint64)
        _transpose(entries.sketches, order, words)
        return SketchIndex(entries.keys.take(order), entries.rows.take(order), words)


class Reach(NamedTuple):
    most: int
    farthest: int = BITS
    only_earlier: bool = False
    first_within: int = -1
    """Also find the earliest row that is this near."""


def nearest(
    index: SketchIndex, probes: Entries, lists: Array, handicaps: Array, reach: Reach
) -> Array:
    """Each probe adds to one of some lists, with its handicap on every distance.

    A list has `most` values, lowest first: a distance and then `ROW_BITS` of a row, so that ties
    go to the earlier row. Its last place has the earliest near row. An unused place is -1.
    """
    order = np.argsort(probes.keys)
    keys = probes.keys.take(order)
    ranges = index.keys.searchsorted(keys), index.keys.searchsorted(keys, "right")
    unused = (reach.farthest << ROW_BITS) | _LAST_ROW
    found = np.full((lists.max(initial=-1) + 1, reach.most + 1), unused, np.int64)
    _search(index, probes, order, ranges, lists, handicaps, reach, np.empty(_RUN, np.int64), found)
    found[found == unused] = -1
    return found


def rows_of(found: Array) -> Array:
    return found & _LAST_ROW


@kernel
def _transpose(sketches: Array, order: Array, words: Array) -> None:
    for place, row in enumerate(order):
        for word in range(_WORDS):
            words[word, place] = sketches[row, word]


@inline
def _measure(words: Array, start: int, sketch: Array, distances: Array) -> int:
    """For a run of rows. Returns the least."""
    least = BITS
    for k in range(_RUN):
        distance = 0
        for word in range(_WORDS):
            distance += bit_count(words[word, np.uint64(start + k)] ^ sketch[word])
        distances[k] = distance
        least = min(least, distance)
    return least


@step
def _insert(best: Array, value: int) -> None:
    """It replaces the last value, or a higher one of the same row."""
    at = len(best) - 2
    for k in range(len(best) - 1):
        if ((best[k] ^ value) & _LAST_ROW) == 0:
            at = k
    if value < best[at]:
        while at and best[at - 1] > value:
            best[at] = best[at - 1]
            at -= 1
        best[at] = value


@inline
def _scan(
    index: SketchIndex,
    start: int,
    end: int,
    sketch: Array,
    limit: int,
    handicap: int,
    reach: Reach,
    distances: Array,
    best: Array,
) -> None:
    for run in range(start, end, _RUN):
        first_row = index.rows[run]
        radius = reach.first_within if first_row < best[-1] else -1
        worst = ((best[-2] - first_row - 1) >> ROW_BITS) - handicap
        if first_row >= limit or max(worst, radius) < 0:
            return
        if _measure(index.words, run, sketch, distances) <= max(worst, radius):
            for k in range(min(_RUN, end - run)):
                if distances[k] <= max(worst, radius) and index.rows[run + k] < limit:
                    value = ((distances[k] + handicap) << ROW_BITS) | index.rows[run + k]
                    if value < best[-2]:
                        _insert(best, value)
                    if distances[k] <= radius:
                        best[-1] = min(best[-1], index.rows[run + k])


@kernel
def _search(
    index: SketchIndex,
    probes: Entries,
    order: Array,
    ranges: tuple[Array, Array],
    lists: Array,
    handicaps: Array,
    reach: Reach,
    distances: Array,
    found: Array,
) -> None:
    (starts, ends), first = ranges, 0
    while first < len(order):
        last = first + 1
        while last < len(order) and starts[last] == starts[first] and ends[last] == ends[first]:
            last += 1
        for tile in range(starts[first], ends[first], _TILE):
            end = min(tile + _TILE, ends[first])
            for p in order[first:last]:
                limit = probes.rows[p] if reach.only_earlier else _LAST_ROW
                _scan(
                    index,
                    tile,
                    end,
                    probes.sketches[p],
                    limit,
                    handicaps[p],
                    reach,
                    distances,
                    found[lists[p]],
                )
        first = last
