"""A *sketch* is 512 bits that two texts share more of the more alike they are."""

from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.kernels.simd import folded_product, select_lanes, spread, store, zeros
from sts_spark.search.terms import Terms

BITS = 512
_HALF, _LANES = BITS // 2, 64
_MIXERS = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93], np.uint64
)


class RareWords(NamedTuple):
    """A row for each text, rarest first. A weight of 0 marks an unused place."""

    slots: Array
    weights: Array


def meanings(terms: Terms) -> Array:
    return terms.meanings(np.sqrt(np.abs(terms.signed_word_weights)))


def of_terms(terms: Terms, centre: Array) -> Array:
    """Half is for meaning, about a centre, and half for spelling, by Charikar's SimHash."""
    sums = np.empty((terms.words.lists.size, _HALF), np.float32)
    _sum_signs(*terms.trigrams(), _MIXERS, sums)
    halves = np.packbits(meanings(terms) > centre, axis=1), np.packbits(sums > 0, axis=1)
    return np.hstack(halves).view(np.uint64)


def of_vectors(vectors: Array, centre: Array) -> Array:
    """The signs of the coordinates, and then of sums of two, until there are enough."""
    centred = vectors - centre
    shifts = range(1, -(-BITS // vectors.shape[1]))
    signs = np.hstack([centred > 0, *(centred + np.roll(centred, k, axis=1) > 0 for k in shifts)])
    return np.packbits(signs[:, :BITS], axis=1).view(np.uint64)


def rare_words(terms: Terms, count: int) -> RareWords:
    words = terms.words.by_text(terms.word_slots)
    found = RareWords(*(np.zeros((words.size, count), kind) for kind in (np.uint32, np.float32)))
    _rarest(words, terms.signed_word_weights, found)
    return found


@kernel
def _sum_signs(terms: Ragged, weights: Array, mixers: Array, sums: Array) -> None:
    for text in range(len(sums)):
        for part, mixer in enumerate(mixers):
            total = zeros(_LANES)
            for i in span(terms.offsets, text):
                signs = folded_product((terms.values[i] + np.uint64(1)) * mixer, mixers[0])
                total += select_lanes(
                    signs, spread(weights[i], _LANES), spread(-weights[i], _LANES)
                )
            store(sums, text * _HALF + part * _LANES, total)


@kernel
def _rarest(words: Ragged, signed_weights: Array, found: RareWords) -> None:
    """Ties go to the lower slot, so that two texts with the same words choose alike."""
    for text in range(len(found.slots)):
        slots, weights = found.slots[text], found.weights[text]
        for i in span(words.offsets, text):
            slot, weight = words.values[i], -signed_weights[i]
            for k in range(len(slots) * (weight > 0)):
                if slot == slots[k]:
                    break
                if weight > weights[k] or (weight == weights[k] and slot < slots[k]):
                    slots[k], slot = slot, slots[k]
                    weights[k], weight = weight, weights[k]
