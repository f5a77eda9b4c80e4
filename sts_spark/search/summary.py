"""What a search found, in a size that does not grow with the tables."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array, shuffling_keys
from sts_spark.search import edges as graph
from sts_spark.search.request import Outcome, Request
from sts_spark.search.sides import Side

BANDS = 20
_SAMPLES_A_BAND, _LARGEST_GROUPS = 4, 10


class _Part(NamedTuple):
    counts: Array
    edges: Array


@dataclass(frozen=True)
class Summary:
    chosen_rows: int
    groups: int
    """The rows that were chosen by any other."""
    largest: Array
    """An edge into each of the largest groups, with the group's count of edges as its score."""
    spread: Array
    """How many rows have their best score in each band."""
    samples: Array
    """Some of the best edges from each band, and from each side of the threshold."""
    threshold: float
    notes: list[str]

    @staticmethod
    def of(left: Side, right: Side, outcome: Outcome, request: Request) -> "Summary":
        lowest, highest = request.scale
        threshold = (lowest + highest) / 2 if request.threshold is None else request.threshold

        def bands(edges: Array) -> Array:
            share = (edges["score"] - lowest) / (highest - lowest)
            return (share * BANDS).astype(int).clip(0, BANDS - 1)

        def sample(edges: Array) -> Array:
            keys = 2 * bands(edges) + (edges["score"] >= threshold)
            order = np.lexsort((shuffling_keys(edges["left"] + 1), keys))
            return edges[order][graph.ranks(keys[order]) < _SAMPLES_A_BAND]

        def of_scored(edges: Array) -> _Part:
            best = graph.best(edges, 1)
            is_above = best["score"] >= threshold
            counts = np.append(np.bincount(bands(best), minlength=BANDS), is_above.sum())
            return _Part(counts, sample(best))

        scored = outcome.scored.map(of_scored).fold(
            lambda a, b: _Part(a.counts + b.counts, sample(graph.joined([a.edges, b.edges]))),
            lambda: _Part(np.zeros(BANDS + 1, int), graph.joined([])),
        )
        groups = right.regrouped(outcome.chosen, end="right").map(_of_groups)
        (count, chosen), largest = groups.fold(
            lambda a, b: _Part(a.counts + b.counts, _largest(graph.joined([a.edges, b.edges]))),
            lambda: _Part(np.zeros(2, int), graph.joined([])),
        )
        notes = [outcome.recall_note]
        if request.top > 1:
            by_left = left.regrouped(outcome.chosen).map(
                lambda edges: len(np.unique(edges["left"]))
            )
            chosen = by_left.fold(int.__add__, int)
        if request.threshold is None and request.method is None:
            notes.append(
                f"For {scored.counts[-1]:,} the best score is {threshold:g} or more. "
                "To leave the doubtful ones unmatched, give --threshold."
            )
        spread, samples = scored.counts[:-1], scored.edges
        return Summary(int(chosen), int(count), largest, spread, samples, threshold, notes)


def _of_groups(edges: Array) -> _Part:
    edges = graph.distinct(edges)
    rows, firsts, sizes = np.unique(edges["right"], return_index=True, return_counts=True)
    groups = graph.edges_of(edges["left"][firsts], rows, sizes)
    return _Part(np.array([len(rows), len(edges)]), _largest(groups))


def _largest(groups: Array) -> Array:
    return groups[np.lexsort((groups["right"], -groups["score"]))[:_LARGEST_GROUPS]]
