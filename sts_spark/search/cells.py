"""Filing sketches in *cells* about centres, so that a search need look in only a few."""

from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array, shuffling_keys
from sts_spark.search.edges import by_key
from sts_spark.search.flow import Dataset
from sts_spark.search.nearest import Entries, Reach, SketchIndex, nearest, rows_of
from sts_spark.search.survey import Sketched

_MOST_CELLS = 1 << 14
_SAMPLE_PER_CELL, _ROUNDS = 24, 4


class Cells(NamedTuple):
    centres: SketchIndex

    @staticmethod
    def trained(sketched: Dataset[Sketched], rows: int) -> "Cells":
        """As by k-means, with majority votes for means: whole numbers, and so the same anywhere."""
        count = min(int(1.5 * rows**0.5), _MOST_CELLS)
        sample = sample_of(sketched, _SAMPLE_PER_CELL * count).sketches
        centres = sample[:count].copy()
        for _ in range(_ROUNDS):
            for cell, members in by_key(Cells.at(centres).nearest(sample, 1)[:, 0]):
                votes = np.unpackbits(sample[members].view(np.uint8), axis=1).sum(axis=0)
                centres[cell] = np.packbits(2 * votes > len(members)).view(np.uint64)
        return Cells.at(centres)

    @staticmethod
    def at(centres: Array) -> "Cells":
        return Cells(SketchIndex.of(_under_one_key(centres)))

    def nearest(self, sketches: Array, count: int) -> Array:
        size, reach = len(sketches), Reach(min(count, len(self.centres.rows)))
        found = nearest(
            self.centres, _under_one_key(sketches), np.arange(size), np.zeros(size, int), reach
        )
        return rows_of(found[:, :-1])


def sample_of(sketched: Dataset[Sketched], size: int) -> Sketched:
    """The same rows, however they are divided into blocks."""

    def cut(parts: list[Sketched]) -> Sketched:
        every = Sketched.joined(parts)
        return every.take(np.argsort(shuffling_keys(every.rows + 1))[:size])

    def merged(parts: list[Sketched], more: list[Sketched]) -> list[Sketched]:
        parts += more
        return [cut(parts)] if sum(len(part.rows) for part in parts) > 4 * size else parts

    return cut(sketched.map(lambda part: [cut([part])]).fold(merged, list))


def _under_one_key(sketches: Array) -> Entries:
    return Entries(np.zeros(len(sketches), np.uint64), np.arange(len(sketches)), sketches)
