"""What the blends look at. Every feature is symmetric, and 0 where it would be undefined."""

from collections.abc import Callable

import numpy as np

from sts_spark.compiled import Array
from sts_spark.methods.accounts import accounts, unaligned_words
from sts_spark.methods.batch import Batch
from sts_spark.methods.transformer import sentence_cosine
from sts_spark.methods.word_vectors import weighted_cosine, word_sum
from sts_spark.options import MINILM

_LONG_SENTENCE = 25


def _leftover_cosine(batch: Batch) -> Array:
    """Of the words with no partner: are the texts' differences alike? Middling if one has none."""
    return np.nan_to_num(weighted_cosine(batch, unaligned_words(batch).astype(np.float32)), nan=0.3)


def _each(batch: Batch, name: str) -> Array:
    return accounts(batch)[name].astype(np.float64)


def _both(batch: Batch, name: str) -> Array:
    return np.add(*_each(batch, name))


def _per_sentence(batch: Batch, amounts: Array) -> Array:
    """The fit saw only sentences, so a long text's amounts are scaled down to one's."""
    return amounts / np.maximum(_both(batch, "words") / (2 * _LONG_SENTENCE), 1)


def _level(batch: Batch, amounts: Array) -> Array:
    return np.log1p(_per_sentence(batch, amounts))


def _levels(batch: Batch, name: str) -> Array:
    return _level(batch, _each(batch, name))


def _greater_ratio(batch: Batch, part: str, whole: str) -> Array:
    return np.fmax(*_each(batch, part) / _each(batch, whole))


def _antonyms(batch: Batch) -> Array:
    """Scaled twice, as those that meet by chance grow with the product of the texts' lengths."""
    count = _per_sentence(batch, _each(batch, "antonyms").max(axis=0))
    return np.minimum(_level(batch, count), np.log(2))


FEATURES: dict[str, Callable[[Batch], Array]] = {
    "cosine": word_sum,
    "leftover_cosine": _leftover_cosine,
    "length": lambda b: _levels(b, "words").mean(axis=0),
    "specificity": lambda b: _greater_ratio(b, "mass", "words"),
    "aligned_weight": lambda b: _level(b, _both(b, "aligned_weight")),
    "aligned_mass": lambda b: _level(b, _both(b, "aligned_mass")),
    "displacement": lambda b: _both(b, "displacement") / _both(b, "aligned_weight"),
    "missed_weight": lambda b: _levels(b, "missed_weight").max(axis=0),
    "missed_mass": lambda b: _levels(b, "missed_mass").mean(axis=0),
    "missed_share": lambda b: np.sqrt(_greater_ratio(b, "squared_missed_mass", "squared_mass")),
    "credited_share": lambda b: _greater_ratio(b, "credited_squared_mass", "squared_mass"),
    "stop_word_share": lambda b: _both(b, "stop_word_credit") / _both(b, "stop_words"),
    "stray_numbers_least": lambda b: _levels(b, "stray_numbers").min(axis=0),
    "stray_numbers_most": lambda b: _levels(b, "stray_numbers").max(axis=0),
    "stray_names": lambda b: _levels(b, "stray_names").max(axis=0),
    "negation": lambda b: _per_sentence(b, np.not_equal(*_each(b, "negations") > 0)),
    "antonyms": _antonyms,
    "transformer": lambda b: sentence_cosine(b, MINILM),
}
