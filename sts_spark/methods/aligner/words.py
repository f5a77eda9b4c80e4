"""What the aligner knows about each token, as numbers that its kernel can compare."""

from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, inline
from sts_spark.text.ragged import Ragged

PARAPHRASE_SIMILARITY = 0.9
LONGEST_NAME = 6

TOKEN = np.dtype(
    [
        ("form", np.int32),
        ("lemma", np.int32),
        ("form_stem", np.uint32),
        ("lemma_stem", np.uint32),
        ("initials_stem", np.int32),  # Set on the first token of a name of several.
        ("name_length", np.int32),  # Set on the first token of a name.
        ("name_type", np.uint8),
        ("tag", np.uint8),
        ("is_content", np.bool_),
        ("is_acronym", np.bool_),
        ("is_proper", np.bool_),
        ("ends_sentence", np.bool_),
        ("is_hyphenated", np.bool_),
        ("numeral", np.uint8),
    ],
    align=True,
)
EDGE = np.dtype([("token", np.int32), ("label", np.uint32), ("is_parent", np.bool_)], align=True)


class Words(NamedTuple):
    """A *word* is a lower-case form, lemma or part of either."""

    tokens: Array
    offsets: Array
    keys: Array
    """The fingerprint of each word."""
    stems: Array
    """The number of each word's stem."""
    paraphrases: Ragged
    """For each word, the words that paraphrase it."""
    hyphen_parts: Ragged
    """For each word, the stems of its parts."""
    edges: Ragged
    """For each token, its parent and children. No lists at all without a parse."""


@inline
def similarity(words: Words, i: int, j: int) -> float:
    """1 for a shared stem, 0.9 for a paraphrase and otherwise 0."""
    a, b = words.tokens[i], words.tokens[j]
    if same_stem(words, i, j):
        return 1.0
    if a.is_content == b.is_content and _may_paraphrase(words, i, j):
        for word in (a.form, a.lemma):
            for k in range(words.paraphrases.offsets[word], words.paraphrases.offsets[word + 1]):
                if words.paraphrases.values[k] == b.form or words.paraphrases.values[k] == b.lemma:
                    return PARAPHRASE_SIMILARITY
    return 0.0


@inline
def same_stem(words: Words, i: int, j: int) -> bool:
    a, b = words.tokens[i], words.tokens[j]
    return bool(
        (a.form_stem == b.form_stem)
        | (a.form_stem == b.lemma_stem)
        | (a.lemma_stem == b.form_stem)
        | (a.lemma_stem == b.lemma_stem)
    )


@inline
def _may_paraphrase(words: Words, i: int, j: int) -> bool:
    """Four may stand for 4, but not for five, nor 4 for 5, whatever a paraphrase list says."""
    return bool(words.tokens[i].numeral == 0 or words.tokens[i].numeral != words.tokens[j].numeral)
