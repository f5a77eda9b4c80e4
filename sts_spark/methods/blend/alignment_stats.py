"""How much each text of a pair says, and how much of that the other says too.

A word's *weight* is its informativeness, and its *mass* is that times the length of its vector. Its
*credit*, from 0 to 1, is how well the other text makes up for it, and the rest of it is *missed*.
"""

from typing import Any

import numpy as np

from sts_spark.analysis.aligner.stages import aligned
from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import cached_per_batch
from sts_spark.analysis.vector_sums import inverse_norms
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.kernels.simd import select
from sts_spark.lexicon.relations import ANTONYM, HYPERNYM, SAME
from sts_spark.methods.blend.relations import relations_across
from sts_spark.methods.blend.soft_alignment import Cosines, cosines

_NUMERAL_WEIGHT = 3
_HYPERNYM_CREDIT = 0.7
"""The part of what its nearest vector leaves uncredited that a hypernym or hyponym makes up."""

STATS = record_type(
    float32="""
        words stop_words stop_word_credit negations antonyms stray_numbers stray_names
        aligned_weight aligned_mass displacement missed_weight missed_mass
        mass squared_mass squared_missed_mass credited_squared_mass
    """
)


@cached_per_batch
def vector_cosines(pairs: PairBatch) -> Cosines:
    return cosines(aligned(pairs), _inverse_norms(pairs), pairs.texts.embedding)


def alignment_stats(pairs: PairBatch) -> Array:
    """The `STATS` of each side."""
    sides, nearest = aligned(pairs), vector_cosines(pairs).nearest
    stats = np.zeros(sides.size, STATS)
    relations = relations_across(sides)
    _add_up(sides, token_weights(pairs), _inverse_norms(pairs), nearest, relations, stats)
    return stats


def _inverse_norms(pairs: PairBatch) -> Array:
    return inverse_norms(pairs.texts.types, pairs.texts.parts["word_vectors"])


@cached_per_batch
def token_weights(pairs: PairBatch) -> Array:
    """For each side's tokens: none for punctuation, little for a common word, more for a number."""
    tokens = aligned(pairs).values
    weights = np.empty(len(tokens), np.float32)
    _weigh(tokens, weights)
    return weights


@kernel
def _weigh(tokens: Array, weights: Array) -> None:
    for i, token in enumerate(tokens):
        factor = select(token.numeral > 0, _NUMERAL_WEIGHT, 1) * token.is_word
        weights[i] = token.informativeness * np.float32(factor)


@inline
def _gap(token: Any, nearest: float, relations: int) -> float:
    """One less the token's credit."""
    if token.partner >= 0 or relations & SAME:
        return 0.0
    gap = max(1.0 - nearest, 0.0)
    return gap * (1 - _HYPERNYM_CREDIT) if relations & HYPERNYM else gap


@inline
def _place(offsets: Array, side: int, i: int) -> float:
    """From 0 at the start of the side to 1 at its end."""
    return (np.int64(i) - offsets[side]) / max(offsets[side + 1] - offsets[side], 1)


@kernel
def _add_up(
    sides: Ragged,
    weights: Array,
    inverse_norms: Array,
    nearest: Array,
    relations: Array,
    stats: Array,
) -> None:
    for side, own in enumerate(stats):
        for i in span(sides.offsets, side):
            token, weight = sides.values[i], weights[i]
            inverse = inverse_norms[token.type]
            mass = np.float64(weight) / inverse if inverse > 0 else 0.0
            gap = _gap(token, nearest[i], relations[i])
            is_stop_word = token.is_word & ~token.is_content

            own.words += token.is_word
            own.stop_words += is_stop_word
            own.stop_word_credit += is_stop_word * (1 - gap)
            own.negations += token.is_negation
            own.antonyms += (relations[i] & ANTONYM) > 0
            own.missed_weight += weight * gap
            own.missed_mass += mass * gap
            own.mass += mass
            own.squared_mass += mass**2
            own.squared_missed_mass += (mass * gap) ** 2
            own.credited_squared_mass += mass**2 * np.sqrt(1 - gap)
            if token.partner < 0:
                own.stray_numbers += token.numeral > 0
                own.stray_names += token.name_type > 0
            else:
                here = _place(sides.offsets, side, i)
                there = _place(sides.offsets, side ^ 1, token.partner)
                own.aligned_weight += weight
                own.aligned_mass += mass
                own.displacement += weight * abs(here - there)
