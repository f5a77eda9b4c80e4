"""Cosines between bags of numbered things. List `i` is paired with list `size / 2 + i`.

Each cosine is NaN where one side is empty. The registry decides what that scores.
"""

from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.text.ragged import Ragged


class Bags(NamedTuple):
    members: Ragged
    """The distinct things in each text."""
    totals: Array
    """For each member, the sum of its occurrences' weights."""
    peaks: Array
    """And the greatest of them."""


def bags_of(things: Ragged, kinds: int, weights: Array | None = None) -> Bags:
    """Gather the things of each text, which are numbered below `kinds`. Any -1 is left out."""
    weights = np.ones(len(things.values), np.float32) if weights is None else weights
    values, offsets, totals, peaks = _gather(things, kinds, weights)
    return Bags(Ragged(values, offsets), totals, peaks)


@kernel
def overlap_cosine(sets: Ragged, weights: Array, squared_norms: Array) -> Array:
    """The cosine of weighted sums of members, when each member has a direction of its own."""
    pairs = (len(sets.offsets) - 1) // 2
    cosines = np.empty(pairs)
    in_first = np.zeros(len(squared_norms), np.float32)
    for pair in range(pairs):
        first = second = both = 0.0
        for i in range(sets.offsets[pair], sets.offsets[pair + 1]):
            member = np.uint32(sets.values[i])
            in_first[member] = weights[i]
            first += weights[i] * weights[i] * squared_norms[member]
        for i in range(sets.offsets[pairs + pair], sets.offsets[pairs + pair + 1]):
            member = np.uint32(sets.values[i])
            second += weights[i] * weights[i] * squared_norms[member]
            both += weights[i] * in_first[member] * squared_norms[member]
        for i in range(sets.offsets[pair], sets.offsets[pair + 1]):
            in_first[np.uint32(sets.values[i])] = 0
        cosines[pair] = both / np.sqrt(first * second)
    return cosines


@kernel
def _gather(things: Ragged, kinds: int, weights: Array) -> tuple[Array, Array, Array, Array]:
    members = np.empty(len(things.values), np.int32)
    totals, peaks = np.zeros(len(members), np.float32), np.zeros(len(members), np.float32)
    offsets = np.zeros(len(things.offsets), np.int64)
    places = np.full(kinds, -1, np.int32)
    written = 0
    for text in range(len(offsets) - 1):
        first = written
        for i in range(things.offsets[text], things.offsets[text + 1]):
            if things.values[i] >= 0:
                thing = np.uint32(things.values[i])
                is_new = places[thing] < first
                place = np.uint32(written if is_new else places[thing])
                places[thing], members[place] = place, thing
                totals[place] += weights[i]
                peaks[place] = max(peaks[place], weights[i])
                written += is_new
        offsets[text + 1] = written
    return members[:written], offsets, totals[:written], peaks[:written]
