"""Coarse parts of speech in context, by a greedy averaged perceptron.

All of its features but the last two tags belong to one word. They are summed once per type, for
each place that the word can hold in the window, so a token costs four short vector additions.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from sts_spark.compiled import Array, inline, kernel
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import OPEN_CLASSES, Dictionary
from sts_spark.text.characters import UPPER, first_classes
from sts_spark.text.index import Index
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens


class Tag(IntEnum):
    NOUN = 0
    VERB = 1
    ADJECTIVE = 2
    ADVERB = 3
    NAME = 4
    MODAL = 5
    PRONOUN = 6
    DETERMINER = 7
    PREPOSITION = 8
    CONJUNCTION = 9
    NUMBER = 10
    TO = 11
    POSSESSIVE = 12
    PUNCTUATION = 13
    OTHER = 14
    EDGE = 15
    """What comes before the first token."""


PENN_TAGS = {
    penn: tag
    for tag, names in {
        Tag.NOUN: "NN NNS",
        Tag.VERB: "VB VBD VBG VBN VBP VBZ",
        Tag.ADJECTIVE: "JJ JJR JJS",
        Tag.ADVERB: "RB RBR RBS WRB RP",
        Tag.NAME: "NNP NNPS",
        Tag.MODAL: "MD",
        Tag.PRONOUN: "PRP PRP$ WP WP$ EX",
        Tag.DETERMINER: "DT PDT WDT",
        Tag.PREPOSITION: "IN",
        Tag.CONJUNCTION: "CC",
        Tag.NUMBER: "CD",
        Tag.TO: "TO",
        Tag.POSSESSIVE: "POS",
        Tag.PUNCTUATION: ". , : `` '' -LRB- -RRB- $ # HYPH NFP",
    }.items()
    for penn in names.split()
}

TAGS = len(Tag)
PLACES = 3
"""A word is the one being tagged, the one before it or the one after."""
SUFFIX_LENGTHS = (2, 3, 4)
_SHAPES, _PROFILES = 128, 256


@dataclass(frozen=True)
class Tagger:
    words: Strings
    suffixes: Strings
    weights: Array
    """By feature, then by place and tag. Feature 0 is unknown, and weighs nothing."""
    transitions: Array
    """By the two tags before, then by tag."""

    @property
    def feature_count(self) -> int:
        return 1 + _SHAPES + _PROFILES + self.words.size + self.suffixes.size

    @cached_property
    def _indexes(self) -> tuple[Index, Index]:
        return Index.of(self.words), Index.of(self.suffixes)

    def features(self, tokens: Tokens, forms: Array) -> Array:
        """For each type: its shape, its dictionary profile, the word and its suffixes."""
        words, suffixes = self._indexes
        capitalised = first_classes(tokens.types) & UPPER > 0
        columns = [
            1 + tokens.type_classes % 32 + 32 * capitalised + 64 * (tokens.types.lengths == 1),
            1 + _SHAPES + builtin(Dictionary).profiles[forms].astype(np.int32),
        ]
        first_word = 1 + _SHAPES + _PROFILES
        found = [(first_word, words.find(tokens.lower_types))] + [
            (first_word + self.words.size, suffixes.find(suffix(tokens.lower_types, length)))
            for length in SUFFIX_LENGTHS
        ]
        columns += [np.where(rows < 0, 0, first + rows) for first, rows in found]
        return np.stack(columns, axis=1).astype(np.int32)

    def tag(self, tokens: Tokens, forms: Array) -> Array:
        votes = _votes(self.features(tokens, forms), self.weights)
        return _tag(tokens.ids, tokens.offsets, votes.reshape(-1, PLACES, TAGS), self.transitions)


def suffix(words: Strings, length: int) -> Strings:
    """The last bytes of each word that is longer than that, and nothing of the others."""
    starts = np.where(words.lengths > length, words.ends - length, words.ends)
    return Strings(words.data, starts, words.ends)


def tagged_entries(tokens: Tokens, forms: Array, tags: Array) -> Array:
    """Each token's dictionary entry in its part of speech, or -1. Names are read as nouns."""
    return _tagged_entries(builtin(Dictionary).entries(forms), tokens.ids, tags)


_CLASSES = len(OPEN_CLASSES)
_NAME, _NOUN, _EDGE = int(Tag.NAME), int(Tag.NOUN), int(Tag.EDGE)


@inline
def best_tag(own: Array, before: Array, after: Array, transition: Array) -> int:
    best = np.int32(-(2**30))
    for tag in range(len(transition)):  # The tag rides in the low bits: one max finds both.
        score = np.int16(own[tag] + before[tag] + after[tag] + transition[tag])
        best = max(best, np.int32(score * TAGS + tag))
    return int(best & (TAGS - 1))


@kernel
def _votes(features: Array, weights: Array) -> Array:
    """Each type's summed weights, and a last row of zeros for the edges of a text."""
    votes = np.zeros((len(features) + 1, PLACES * TAGS), np.int16)
    for word in range(len(features)):
        rows, total = features[word], votes[word]
        a, b, c = weights[rows[0]], weights[rows[1]], weights[rows[2]]
        d, e, f = weights[rows[3]], weights[rows[4]], weights[rows[5]]
        for k in range(PLACES * TAGS):
            total[k] = a[k] + b[k] + c[k] + d[k] + e[k] + f[k]
    return votes


@kernel
def _tag(ids: Array, offsets: Array, votes: Array, transitions: Array) -> Array:
    tags = np.empty(len(ids), np.uint8)
    edge = len(votes) - 1
    for text in range(len(offsets) - 1):
        before, history, end = edge, _EDGE * TAGS + _EDGE, offsets[text + 1]
        for i in range(offsets[text], end):
            after = ids[i + 1] if i + 1 < end else edge
            tag = best_tag(
                votes[ids[i], 0], votes[before, 1], votes[after, 2], transitions[history]
            )
            tags[i], before, history = tag, ids[i], history % TAGS * TAGS + tag
    return tags


@kernel
def _tagged_entries(entries: Array, ids: Array, tags: Array) -> Array:
    chosen = np.empty(len(ids), np.int64)
    for i, tag in enumerate(tags):
        entry = entries[ids[i], tag if tag < _CLASSES else _NOUN]
        chosen[i] = entry if tag <= _NAME else -1
    return chosen
