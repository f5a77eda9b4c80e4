"""How much each text of a pair says, and how much of that the other says too.

A word's *weight* is its informativeness, and its *mass* is that times the length of its vector. Its
*credit*, from 0 to 1, is how well the other text makes up for it, and the rest of it is *missed*.
"""

from typing import Any, NamedTuple

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.lexicon.relations import ANTONYM, HYPERNYM, SAME, Relations
from sts_spark.lexicon.stop_words import NEGATIONS
from sts_spark.methods.aligner import stages
from sts_spark.methods.aligner.describing import describe
from sts_spark.methods.batch import Batch, shared
from sts_spark.methods.soft_alignment import nearest_cosines
from sts_spark.methods.word_vectors import embedding, inverse_norms
from sts_spark.text.ragged import Ragged, look_up

_NUMERAL_WEIGHT = 3
_HYPERNYM_CREDIT = 0.7
"""The part of what its nearest vector leaves uncredited that a hypernym or hyponym makes up."""

_SUMS = """
    words stop_words stop_word_credit negations antonyms stray_numbers stray_names
    aligned_weight aligned_mass displacement missed_weight missed_mass
    mass squared_mass squared_missed_mass credited_squared_mass
"""
ACCOUNT = np.dtype([(name, np.float32) for name in _SUMS.split()])


class _Evidence(NamedTuple):
    """For each token."""

    weights: Array
    inverse_norms: Array
    nearest: Array
    relations: Array
    is_negation: Array


@shared
def accounts(batch: Batch) -> Array:
    """A row of first texts and a row of second texts."""
    tokens = batch.tokens
    evidence = _Evidence(
        token_weights(batch),
        inverse_norms(batch),
        nearest_cosines(
            tokens.by_text(tokens.ids),
            inverse_norms(batch) * describe(batch).tokens["is_content"],
            embedding(batch),
        ),
        builtin(Relations).across(tokens.by_text(batch.lemmas), unaligned_words(batch)),
        look_up(batch.is_one_of(NEGATIONS), tokens.ids),
    )
    texts = tokens.by_text(describe(batch).tokens)
    return _add_up(texts, stages.partners(batch), evidence).reshape(2, -1)


@shared
def token_weights(batch: Batch) -> Array:
    """Nothing for punctuation, little for a common word, and more for a number."""
    weights = look_up(builtin(Dictionary).informativeness[batch.forms], batch.tokens.ids)
    is_numeral = describe(batch).tokens["numeral"] > 0
    return weights * (batch.is_word + is_numeral * batch.is_word * np.uint8(_NUMERAL_WEIGHT - 1))


@shared
def unaligned_words(batch: Batch) -> Array:
    return batch.is_word & (stages.partners(batch) < 0)


@kernel
def _add_up(texts: Ragged, partners: Array, evidence: _Evidence) -> Array:
    offsets = texts.offsets
    sums: Any = np.zeros(len(offsets) - 1, ACCOUNT)
    steps = 1 / np.maximum(np.diff(offsets), 1)
    for text, own in enumerate(sums):
        other = (text + len(sums) // 2) % len(sums)
        for i in range(np.uint64(offsets[text]), np.uint64(offsets[text + 1])):
            token, weight, inverse = texts.values[i], evidence.weights[i], evidence.inverse_norms[i]
            is_word, is_aligned = weight > 0, partners[i] >= 0
            norm = (is_word & (inverse > 0)) / max(inverse, 1e-9)
            is_matched = is_aligned | (evidence.relations[i] & SAME > 0)
            mass, gap = weight * norm, max(1 - evidence.nearest[i], 0) * (not is_matched)
            gap *= 1 - _HYPERNYM_CREDIT * (evidence.relations[i] & HYPERNYM > 0)
            place, opposite = (
                (i - offsets[text]) * steps[text],
                (partners[i] - offsets[other]) * steps[other],
            )

            own.words += is_word
            own.stop_words += is_word & ~token.is_content
            own.stop_word_credit += (is_word & ~token.is_content) * (1 - gap)
            own.negations += evidence.is_negation[i]
            own.antonyms += evidence.relations[i] & ANTONYM > 0
            own.stray_numbers += (token.numeral > 0) & ~is_aligned
            own.stray_names += (token.name_type > 0) & ~is_aligned
            own.aligned_weight += weight * is_aligned
            own.aligned_mass += mass * is_aligned
            own.displacement += weight * is_aligned * abs(place - opposite)
            own.missed_weight += weight * gap
            own.missed_mass += mass * gap
            own.mass += mass
            own.squared_mass += mass**2
            own.squared_missed_mass += (mass * gap) ** 2
            own.credited_squared_mass += mass**2 * np.sqrt(1 - gap)
    return sums
