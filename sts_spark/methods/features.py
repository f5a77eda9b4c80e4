"""What the blends look at. Every feature is symmetric: the two texts' values come sorted."""

from collections.abc import Callable

import numpy as np

from sts_spark.compiled import Array
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.lexicon.stop_words import NEGATIONS
from sts_spark.methods.aligner.stages import alignment
from sts_spark.methods.aligner.words import describe
from sts_spark.methods.alignment import aligned_share
from sts_spark.methods.batch import Batch, shared
from sts_spark.methods.soft_alignment import nearest_cosines
from sts_spark.methods.transformer import sentence_cosine
from sts_spark.methods.word_vectors import inverse_norms, weighted_cosine, word_sum
from sts_spark.options import MINILM
from sts_spark.text.characters import ALPHANUMERIC

_NUMERAL_WEIGHT = 2.5


@shared
def token_weights(batch: Batch) -> Array:
    """How much each token says: nothing for punctuation, little if common, more if a number."""
    is_word = batch.tokens.type_classes & ALPHANUMERIC > 0
    weights: Array = (builtin(Dictionary).informativeness[batch.forms] * is_word).take(
        batch.tokens.ids
    )
    weights[_numerals(batch)] *= _NUMERAL_WEIGHT
    return weights


def _cosine(batch: Batch) -> Array:
    """Halfway between raw and unit vectors, as a vector's length is itself a kind of weight."""
    return weighted_cosine(batch, token_weights(batch) * np.sqrt(inverse_norms(batch)))


@shared
def _hard_cover(batch: Batch) -> Array:
    return _cover(batch, _aligned(batch))


@shared
def _soft_cover(batch: Batch) -> Array:
    """A content word with no partner still gets credit for the nearest word opposite."""
    is_content = describe(batch).tokens["is_content"]
    credit = np.zeros(len(is_content), np.float32)
    credit[is_content] = nearest_cosines(
        batch, batch.tokens.by_text(batch.tokens.ids).where(is_content)
    )
    return _cover(batch, np.maximum(np.sqrt(credit), _aligned(batch)))


def _matched(batch: Batch) -> Array:
    """How much the texts share, rather than what part of them."""
    matched: Array = np.log1p(batch.per_pair(token_weights(batch) * _aligned(batch)))
    return matched


def _stop_word_cover(batch: Batch) -> Array:
    return aligned_share(batch, (token_weights(batch) > 0) & ~describe(batch).tokens["is_content"])


@shared
def _stray_numbers(batch: Batch) -> Array:
    return _stray(batch, _numerals(batch))


def _stray_names(batch: Batch) -> Array:
    most: Array = _stray(batch, describe(batch).tokens["name_type"] > 0)[1]
    return most


def _negation(batch: Batch) -> Array:
    """Whether just one of the texts is negated."""
    differs: Array = np.not_equal(
        *_by_side(batch, batch.is_one_of(NEGATIONS).take(batch.tokens.ids)) > 0
    )
    return differs


FEATURES: dict[str, Callable[[Batch], Array]] = {
    "cosine": _cosine,
    "plain_cosine": word_sum,
    "hard_cover_least": lambda batch: _hard_cover(batch)[0],
    "hard_cover_most": lambda batch: _hard_cover(batch)[1],
    "soft_cover_least": lambda batch: _soft_cover(batch)[0],
    "soft_cover_most": lambda batch: _soft_cover(batch)[1],
    "stop_word_cover": _stop_word_cover,
    "matched": _matched,
    "stray_numbers_least": lambda batch: _stray_numbers(batch)[0],
    "stray_numbers_most": lambda batch: _stray_numbers(batch)[1],
    "stray_names": _stray_names,
    "negation": _negation,
    "transformer": lambda batch: sentence_cosine(batch, MINILM),
}


@shared
def _aligned(batch: Batch) -> Array:
    return alignment(batch).partners >= 0


@shared
def _numerals(batch: Batch) -> Array:
    is_numeral: Array = describe(batch).tokens["numeral"] > 0
    return is_numeral


@shared
def _masses(batch: Batch) -> Array:
    """Each token's weight times the length of its vector."""
    inverse = inverse_norms(batch)
    masses: Array = token_weights(batch) / np.where(inverse > 0, inverse, 1)
    return masses


def _by_side(batch: Batch, per_token: Array) -> Array:
    return batch.tokens.by_text(per_token).sums().reshape(2, -1)


def _cover(batch: Batch, credit: Array) -> Array:
    """The share of each text's mass that is credited."""
    shares = _by_side(batch, _masses(batch) * credit) / _by_side(batch, _masses(batch))
    return np.sort(np.nan_to_num(shares), axis=0)


def _stray(batch: Batch, is_wanted: Array) -> Array:
    """How many such tokens of each text have no partner."""
    return np.sort(np.log1p(_by_side(batch, is_wanted & ~_aligned(batch))), axis=0)
