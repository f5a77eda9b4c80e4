"""How much each text of a pair says, and how much of that the other says too.

A word's *weight* is its informativeness, and its *mass* is that times the length of its vector. Its
*credit*, from 0 to 1, is how well the other text makes up for it, and the rest of it is *missed*.
"""

import numpy as np

from sts_spark.analysis.aligner.stages import aligned
from sts_spark.analysis.canonical import CanonicalBatch
from sts_spark.analysis.facts.conflicts import findings
from sts_spark.analysis.facts.leftovers import relinked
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
_CHANCE_SPELLING = 0.3
_HYPERNYM_CREDIT = 0.7
"""The part of what its nearest vector leaves uncredited that a hypernym or hyponym makes up."""

STATS = record_type(
    float32="""
        words unknown_words stop_words stop_word_credit negations antonyms stray_numbers stray_names
        aligned_weight aligned_mass displacement missed_weight missed_mass
        mass squared_mass squared_missed_mass credited_squared_mass
    """
)


@cached_per_batch
def linked(pairs: PairBatch) -> Ragged:
    """The tokens of each side, with all the partners that they will get."""
    if isinstance(pairs.texts, CanonicalBatch):
        findings(pairs)
    return aligned(pairs)


@cached_per_batch
def vector_cosines(pairs: PairBatch) -> Cosines:
    return cosines(linked(pairs), _inverse_norms(pairs), pairs.texts.embedding)


@cached_per_batch
def gaps(pairs: PairBatch) -> Array:
    """For each side's tokens, one less their credit."""
    sides, nearest = linked(pairs), vector_cosines(pairs).nearest
    notes = relinked(pairs).notes if isinstance(pairs.texts, CanonicalBatch) else None
    found = np.empty_like(nearest)
    _gaps(sides.values, nearest, _relations(pairs), notes, found)
    return found


@cached_per_batch
def alignment_stats(pairs: PairBatch) -> Array:
    """The `STATS` of each side."""
    sides = linked(pairs)
    stats = np.zeros(sides.size, STATS)
    _add_up(
        sides, token_weights(pairs), _inverse_norms(pairs), gaps(pairs), _relations(pairs), stats
    )
    return stats


@cached_per_batch
def _relations(pairs: PairBatch) -> Array:
    return relations_across(linked(pairs))


def _inverse_norms(pairs: PairBatch) -> Array:
    return inverse_norms(pairs.texts.types, pairs.texts.vectors)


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


@kernel
def _gaps(
    tokens: Array, nearest: Array, relations: Array, notes: Array | None, gaps: Array
) -> None:
    for i, token in enumerate(tokens):
        credit = nearest[i]
        if notes is not None:
            credit = max(credit, (notes[i].spelling - _CHANCE_SPELLING) / (1 - _CHANCE_SPELLING))
        gap = max(1 - credit, 0.0) * select(
            (relations[i] & HYPERNYM) > 0, 1 - _HYPERNYM_CREDIT, 1.0
        )
        gaps[i] = gap * ((token.partner < 0) & ((relations[i] & SAME) == 0))


@inline
def _place(offsets: Array, side: int, i: int) -> float:
    """From 0 at the start of the side to 1 at its end."""
    return (np.int64(i) - offsets[side]) / max(offsets[side + 1] - offsets[side], 1)


@kernel
def _add_up(
    sides: Ragged,
    weights: Array,
    inverse_norms: Array,
    gaps: Array,
    relations: Array,
    stats: Array,
) -> None:
    for side, own in enumerate(stats):
        for i in span(sides.offsets, side):
            token, weight = sides.values[i], weights[i]
            inverse = inverse_norms[token.type]
            mass = np.float64(weight) / inverse if inverse > 0 else 0.0
            gap = np.float64(gaps[i])
            is_stop_word = token.is_word & ~token.is_content

            own.words += token.is_word
            own.unknown_words += token.is_word & (token.dictionary_lemma < 0) & (token.numeral == 0)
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
