"""A domain's stop words, by document frequency.

A word that is in some share of all texts is in that share of at least one batch. So one pass finds
the few candidates, and a second counts them, and the vocabulary is never held.
"""

from collections import Counter

import numpy as np
import pyarrow as pa

from sts_spark.analysis.bags import bags_of
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import Index
from sts_spark.kernels.string_table import intern
from sts_spark.kernels.strings import Strings
from sts_spark.text.characters import LETTER, normalise, shapes
from sts_spark.text.tokens import lower_types, tokenise

ALL_TEXTS = ""
"""Counted as a word of every text."""


def document_counts(texts: Strings) -> tuple[Strings, Array]:
    """Each lower-case word, and how many of the texts it is in."""
    tokens = tokenise(normalise(texts))
    words, ids = intern(lower_types(tokens.types))
    members = bags_of(tokens.by_text(ids[tokens.ids]), words.size).members.values
    kept = np.flatnonzero(shapes(words)["classes"] & LETTER)
    return words.take(kept), np.bincount(members, minlength=words.size)[kept]


def candidates(columns: list[pa.Array], share: float) -> set[str]:
    texts = _texts(columns)
    words, counts = document_counts(texts)
    return set(words.take(counts >= share * texts.size).to_list())


def count(columns: list[pa.Array], wanted: set[str]) -> Counter[str]:
    texts = _texts(columns)
    words, counts = document_counts(texts)
    kept = Index.of(Strings.of(wanted)).has(words)
    found = zip(words.take(kept).to_list(), counts[kept].tolist(), strict=True)
    return Counter({ALL_TEXTS: texts.size, **dict(found)})


def commonest(counts: Counter[str], share: float) -> list[str]:
    words = (word for word in counts if word and counts[word] >= share * counts[ALL_TEXTS])
    return sorted(words, key=lambda word: (-counts[word], word))


def _texts(columns: list[pa.Array]) -> Strings:
    return Strings.join(*(Strings.from_arrow(column.drop_null()) for column in columns))
