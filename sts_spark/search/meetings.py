"""Where the entries of two large sides meet, so that no task gets too many of either."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.search.edges import by_key
from sts_spark.search.flow import Dataset
from sts_spark.search.nearest import Entries

MOST_ENTRIES = 1 << 19
_SLOTS = 1 << 16


class Meetings(NamedTuple):
    """Keys are hashed to slots, and slots gathered into grids of meetings. Most grids have one.

    A left entry goes to every meeting in one row of its grid, and a right entry to one column.
    """

    grids: Array
    """By slot. The rest are by grid."""
    firsts: Array
    heights: Array
    widths: Array

    @staticmethod
    def for_keys(left: Dataset[Array], right: Dataset[Array]) -> "Meetings":
        def sizes(keys: Array) -> Array:
            return np.bincount(_slots(keys), minlength=_SLOTS)

        both = [
            side.map(sizes).fold(np.add, lambda: np.zeros(_SLOTS, int)) for side in (left, right)
        ]
        grids = np.unique(np.maximum(*both).cumsum() // (MOST_ENTRIES // 2), return_inverse=True)[1]
        heights, widths = (
            np.bincount(grids, side).astype(int) // MOST_ENTRIES + 1 for side in both
        )
        return Meetings(grids, np.append(0, (heights * widths).cumsum()), heights, widths)

    @property
    def total(self) -> int:
        return int(self.firsts[-1])

    def of_left(self, entries: Entries) -> Iterator[tuple[int, Array]]:
        """Each meeting, with the places of the entries that go to it."""
        for grid, row, places in self._lines(entries, self.heights):
            first = self.firsts[grid] + row * self.widths[grid]
            yield from ((meeting, places) for meeting in range(first, first + self.widths[grid]))

    def of_right(self, entries: Entries) -> Iterator[tuple[int, Array]]:
        for grid, column, places in self._lines(entries, self.widths):
            meetings = range(self.firsts[grid] + column, self.firsts[grid + 1], self.widths[grid])
            yield from ((meeting, places) for meeting in meetings)

    def _lines(self, entries: Entries, counts: Array) -> Iterator[tuple[int, int, Array]]:
        grids, most = self.grids[_slots(entries.keys)], int(counts.max())
        for key, places in by_key(grids * most + entries.rows % counts[grids]):
            yield *divmod(key, most), places


def _slots(keys: Array) -> Array:
    return (keys % np.uint64(_SLOTS)).astype(int)
