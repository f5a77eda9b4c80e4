"""Each left row's likely partners: the nearest sketches, overall and among rows with a rare word.

The result does not depend on how the rows are divided, or on whether the right side is shared.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array, shuffling_keys
from sts_spark.search import edges as graph
from sts_spark.search.cells import Cells, sample_of
from sts_spark.search.flow import Dataset
from sts_spark.search.meetings import Meetings
from sts_spark.search.nearest import ROW_BITS, Entries, Reach, SketchIndex, nearest, rows_of
from sts_spark.search.sides import Side
from sts_spark.search.survey import Sketched, Survey

AFFORDABLE = 5e9
"""Comparisons of sketches: a few seconds of one core."""
_PROBED_CELLS = 8
_CHECKED_ROWS = 500
_BY_CELL, _BY_WORD, _EARLIEST = _WAYS = range(3)


class Plan(NamedTuple):
    reach: Reach
    rare_words: int
    handicap: int = 0
    """In bits, for the commonest word that counts as rare."""


class Recall(NamedTuple):
    """Of the nearest rows that an exhaustive search finds for a sample."""

    found: int
    sought: int


class Candidates(NamedTuple):
    edges: Dataset[Array]
    recall: Recall | None
    """None after an exhaustive search."""


class Probes(NamedTuple):
    entries: Entries
    ways: Array
    handicaps: Array

    def take(self, places: Array) -> "Probes":
        return Probes(self.entries.take(places), self.ways[places], self.handicaps[places])


@dataclass(frozen=True)
class _Search:
    plan: Plan
    cells: Cells | None

    def probes(self, rows: Sketched, cell_count: int = _PROBED_CELLS) -> Probes:
        size = len(rows.rows)
        cells = (
            self.cells.nearest(rows.sketches, cell_count)
            if self.cells
            else np.zeros((size, 1), int)
        )
        with_word, which = rows.rare_weights.nonzero()
        places = np.append(np.arange(size).repeat(cells.shape[1]), with_word)
        ways = np.repeat([_BY_CELL, _BY_WORD], [cells.size, len(with_word)])
        numbers = np.append(cells, rows.rare_slots[with_word, which])
        keys = shuffling_keys(2 * numbers + ways) ^ rows.groups[places]
        weights = np.append(np.ones(cells.size), rows.rare_weights[with_word, which])
        entries = Entries(keys, rows.rows[places], rows.sketches.take(places, axis=0))
        return Probes(entries, ways, (self.plan.handicap * (1 - weights)).astype(int))

    def entries(self, rows: Sketched) -> Entries:
        return self.probes(rows, 1).entries

    def run(self, index: SketchIndex, probes: Probes) -> Array:
        """Edges whose `left` also tells the way that they were found, and whose score is a rank."""
        owners, lists = np.unique(
            probes.entries.rows * len(_WAYS) + probes.ways, return_inverse=True
        )
        found = nearest(index, probes.entries, lists, probes.handicaps, self.plan.reach)
        at, column = (found >= 0).nonzero()
        values, lefts = found[at, column], owners[at]
        lefts += (column == found.shape[1] - 1) * (_EARLIEST - lefts % len(_WAYS))
        return graph.edges_of(lefts, rows_of(values), -(values >> ROW_BITS))

    def merged(self, pieces: list[Array]) -> Array:
        """From `run`'s edges, with all of each left row's, to plain ones."""
        edges = graph.joined(pieces)
        if len(pieces) > 1 or self.plan.reach.first_within >= 0:
            edges = graph.distinct(edges)
            edges = edges[graph.best_first(edges)]
            counts = np.where(edges["left"] % len(_WAYS) == _EARLIEST, 1, self.plan.reach.most)
            edges = edges[graph.ranks(edges["left"]) < counts]
        edges["left"] //= len(_WAYS)
        return graph.distinct(edges)


def find_candidates(
    left: Side, right: Side, survey: Survey, plan: Plan, is_exhaustive: bool
) -> Candidates:
    sketch = partial(survey.sketch, rare_words=plan.rare_words)
    on_right = right.values.map(sketch).kept()
    on_left = on_right if left is right else left.values.map(sketch).kept()
    search = _Search(plan, None if is_exhaustive else Cells.trained(on_right, survey.right_rows))
    if right.is_small:
        entries = Entries.joined(on_right.map(search.entries).collect())
        index = left.flow.shared(SketchIndex.of(entries))
        edges = on_left.map(lambda rows: search.merged([search.run(index(), search.probes(rows))]))
    else:
        edges = _meet_by_key(left, on_left.map(search.probes), on_right.map(search.entries), search)
    edges = edges.kept()
    return Candidates(
        edges, None if is_exhaustive else _recall(on_left, on_right, edges, plan.reach)
    )


def _meet_by_key(
    left: Side, probes: Dataset[Probes], entries: Dataset[Entries], search: _Search
) -> Dataset[Array]:
    probes, entries, layout = probes.kept(), entries.kept(), left.layout
    meetings = Meetings.for_keys(
        probes.map(lambda p: p.entries.keys), entries.map(lambda e: e.keys)
    )

    def meet(group: tuple[int, list[Probes], list[Entries]]) -> Iterator[tuple[int, Array]]:
        _, asking, present = group
        if asking and present:
            own, ways, handicaps = zip(*asking, strict=True)
            every = Probes(Entries.joined(own), np.concatenate(ways), np.concatenate(handicaps))
            edges = search.run(SketchIndex.of(Entries.joined(present)), every)
            for block, places in graph.by_key(layout.block_of(edges["left"] // len(_WAYS))):
                yield block, edges[places]

    met = left.flow.grouped(
        meetings.total,
        probes.flat_map(lambda p: ((k, p.take(at)) for k, at in meetings.of_left(p.entries))),
        entries.flat_map(lambda e: ((k, e.take(at)) for k, at in meetings.of_right(e))),
    )
    return left.flow.grouped(layout.blocks, met.flat_map(meet)).map(lambda g: search.merged(g[1]))


def _recall(
    left: Dataset[Sketched], right: Dataset[Sketched], edges: Dataset[Array], reach: Reach
) -> Recall:
    sample = sample_of(left, _CHECKED_ROWS)
    search = _Search(Plan(Reach(1, reach.farthest, reach.only_earlier), 0), None)
    probes = search.probes(sample._replace(rare_weights=sample.rare_weights * 0))
    nearest_here = right.map(lambda rows: search.run(SketchIndex.of(search.entries(rows)), probes))
    sought = search.merged([graph.joined([]), *nearest_here.collect()])

    def count(some: Array) -> int:
        some = some[np.isin(some["left"], sought["left"])]
        return len(some) + len(sought) - len(graph.distinct(graph.joined([some, sought])))

    return Recall(edges.map(count).fold(int.__add__, int), len(sought))
