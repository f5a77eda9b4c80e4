"""Bags of numbered things, and their cosines.

Each cosine is NaN where one side is empty. The registry decides what that scores.
"""

from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.ragged import Ragged, span


class Bags(NamedTuple):
    members: Ragged
    """The distinct things in each text."""
    totals: Array
    """For each member, the sum of its occurrences' weights."""
    peaks: Array
    """And the greatest of them."""


def bags_of(things: Ragged, kinds: int, weights: Array | None = None) -> Bags:
    """Gather the things of each text, which are numbered below `kinds`. Any -1 is left out."""
    size = len(things.values)
    weights = np.ones(size, np.float32) if weights is None else weights
    members = Ragged(np.empty(size, np.int32), np.zeros(len(things.offsets), np.int64))
    totals, peaks = np.zeros((2, size), np.float32)
    count = _gather(things, weights, np.zeros(kinds, np.int32), Bags(members, totals, peaks))
    return Bags(Ragged(members.values[:count], members.offsets), totals[:count], peaks[:count])


def overlap_cosines(sets: Ragged, weights: Array, squared_norms: Array, sides: Array) -> Array:
    """Of weighted sums of members, when each member has a direction of its own."""
    cosines, in_first = np.empty(len(sides) // 2), np.zeros(len(squared_norms), np.float32)
    _overlap_cosines(sets, weights, squared_norms, sides, in_first, cosines)
    return cosines


@kernel
def _overlap_cosines(
    sets: Ragged, weights: Array, squares: Array, sides: Array, in_first: Array, cosines: Array
) -> None:
    for pair in range(len(cosines)):
        first = second = both = 0.0
        for i in span(sets.offsets, sides[2 * pair]):
            member = np.uint32(sets.values[i])
            in_first[member] = weights[i]
            first += weights[i] * weights[i] * squares[member]
        for i in span(sets.offsets, sides[2 * pair + 1]):
            member = np.uint32(sets.values[i])
            second += weights[i] * weights[i] * squares[member]
            both += weights[i] * in_first[member] * squares[member]
        for i in span(sets.offsets, sides[2 * pair]):
            in_first[np.uint32(sets.values[i])] = 0
        cosines[pair] = both / np.sqrt(first * second)


@kernel
def _gather(things: Ragged, weights: Array, ends: Array, bags: Bags) -> int:
    """`ends` holds one more than the place where each thing was last put."""
    written = 0
    for text in range(len(things.offsets) - 1):
        first = written
        for i in span(things.offsets, text):
            if things.values[i] >= 0:
                thing = np.uint32(things.values[i])
                is_new = ends[thing] <= first
                place = np.uint32(written if is_new else ends[thing] - 1)
                ends[thing] = place + 1
                bags.members.values[place] = thing
                bags.totals[place] += weights[i]
                bags.peaks[place] = max(bags.peaks[place], weights[i])
                written += is_new
        bags.members.offsets[text + 1] = written
    return written
