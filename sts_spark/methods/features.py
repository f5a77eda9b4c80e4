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
from sts_spark.methods.word_vectors import embedding, inverse_norms, weighted_cosine, word_sum
from sts_spark.options import MINILM
from sts_spark.text.characters import ALPHANUMERIC
from sts_spark.text.ragged import Ragged

_NUMERAL_WEIGHT = 2.5
_LONG_SENTENCE = 30


@shared
def token_weights(batch: Batch) -> Array:
    """How much each token says: nothing for punctuation, little if common, more if a number."""
    is_word = batch.tokens.type_classes & ALPHANUMERIC > 0
    weights: Array = (builtin(Dictionary).informativeness[batch.forms] * is_word).take(
        batch.tokens.ids
    )
    weights[_numerals(batch)] *= _NUMERAL_WEIGHT
    return weights


@shared
def _halfway_weights(batch: Batch) -> Array:
    """Between raw and unit vectors, as a vector's length is itself a kind of weight."""
    return token_weights(batch) * np.sqrt(inverse_norms(batch))


def _cosine(batch: Batch) -> Array:
    return weighted_cosine(batch, _halfway_weights(batch))


def _content_cosine(batch: Batch) -> Array:
    return weighted_cosine(batch, _halfway_weights(batch) * content(batch))


def _leftover_cosine(batch: Batch) -> Array:
    """Of the words with no partner: are the texts' differences alike? Middling if one has none."""
    return np.nan_to_num(weighted_cosine(batch, token_weights(batch) * ~_aligned(batch)), nan=0.5)


@shared
def _credits(batch: Batch) -> Array:
    """1 for an aligned token and, for another content word, the cosine of the nearest opposite."""
    tokens, places = batch.tokens, np.flatnonzero(content(batch))
    words = Ragged(tokens.ids.take(places), np.searchsorted(places, tokens.offsets))
    credits = np.zeros(len(tokens.ids), np.float32)
    credits[places] = nearest_cosines(words, inverse_norms(batch).take(places), embedding(batch))
    return np.maximum(np.minimum(credits, 1), _aligned(batch))


@shared
def _cover(batch: Batch) -> Array:
    """The share of each text's mass that the other accounts for."""
    covered = _by_side(batch, _masses(batch) * np.sqrt(_credits(batch)))
    return _least_and_most(np.nan_to_num(covered / _by_side(batch, _masses(batch))))


def _missed(batch: Batch) -> Array:
    """The most that either text says and the other does not."""
    missed: Array = _by_side(batch, token_weights(batch) * (1 - _credits(batch))).max(axis=0)
    return _levelled(batch, missed)


def _length(batch: Batch) -> Array:
    return _levelled(batch, _by_side(batch, token_weights(batch) > 0)).mean(axis=0)


def _matched(batch: Batch) -> Array:
    """How much the texts share, rather than what part of them."""
    return _levelled(batch, batch.per_pair(token_weights(batch) * _aligned(batch)))


def _stop_word_cover(batch: Batch) -> Array:
    return aligned_share(batch, (token_weights(batch) > 0) & ~content(batch))


@shared
def _stray_numbers(batch: Batch) -> Array:
    return _stray(batch, _numerals(batch))


def _stray_names(batch: Batch) -> Array:
    return _stray(batch, describe(batch).tokens["name_type"] > 0)[1]


def _negation(batch: Batch) -> Array:
    """Whether just one of the texts is negated."""
    return np.not_equal(*_by_side(batch, batch.is_one_of(NEGATIONS).take(batch.tokens.ids)) > 0)


FEATURES: dict[str, Callable[[Batch], Array]] = {
    "cosine": _cosine,
    "plain_cosine": word_sum,
    "content_cosine": _content_cosine,
    "leftover_cosine": _leftover_cosine,
    "cover_least": lambda batch: _cover(batch)[0],
    "cover_most": lambda batch: _cover(batch)[1],
    "stop_word_cover": _stop_word_cover,
    "matched": _matched,
    "missed": _missed,
    "length": _length,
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
def content(batch: Batch) -> Array:
    return np.ascontiguousarray(describe(batch).tokens["is_content"])


@shared
def _numerals(batch: Batch) -> Array:
    return describe(batch).tokens["numeral"] > 0


@shared
def _masses(batch: Batch) -> Array:
    """Each token's weight times the length of its vector."""
    inverse = inverse_norms(batch)
    return token_weights(batch) / np.where(inverse > 0, inverse, 1)


def _by_side(batch: Batch, per_token: Array) -> Array:
    return batch.tokens.by_text(per_token).sums().reshape(2, -1)


def both_have(batch: Batch, per_token: Array) -> Array:
    return np.logical_and(*_by_side(batch, per_token))


def _least_and_most(sides: Array) -> Array:
    return np.stack([np.minimum(*sides), np.maximum(*sides)])


def _stray(batch: Batch, is_wanted: Array) -> Array:
    """How many such tokens of each text have no partner."""
    return _least_and_most(_levelled(batch, _by_side(batch, is_wanted & ~_aligned(batch))))


def _levelled(batch: Batch, amounts: Array) -> Array:
    """The logarithm of an amount. The fit saw only sentences, so a long text counts as one."""
    sentences = np.add(*batch.sides(np.diff(batch.tokens.offsets))) / (2 * _LONG_SENTENCE)
    return np.log1p(amounts / np.maximum(sentences, 1))
