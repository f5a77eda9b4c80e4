"""Coarse parts of speech in context, by a greedy averaged perceptron.

All of its features but the last two tags belong to one word. They are summed once per type, for
each place that the word can hold in the window, so a token costs four short vector additions.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from sts_spark.compiled import Array, inline, kernel
from sts_spark.lanes import Lanes, between, either, greatest, highest_bit, load, prefetch, store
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
        """A column for each type: its shape, its dictionary profile, the word and its suffixes."""
        words, suffixes = self._indexes
        capitalised = first_classes(tokens.types) & UPPER > 0
        columns = [
            1 + tokens.type_classes % 32 + 32 * capitalised + 64 * (tokens.types.lengths == 1),
            1 + _SHAPES + builtin(Dictionary).profiles[forms].astype(np.int32),
        ]
        first_word = 1 + _SHAPES + _PROFILES
        found = [(first_word, words.find_keys(tokens.lower_keys))] + [
            (first_word + self.words.size, suffixes.find(suffix(tokens.lower_types, length)))
            for length in SUFFIX_LENGTHS
        ]
        columns += [np.where(rows < 0, 0, first + rows) for first, rows in found]
        return np.stack(columns, dtype=np.int32)

    def tag(self, tokens: Tokens, forms: Array) -> Array:
        votes = _votes(self.features(tokens, forms), self.weights)
        return _tag(tokens.ids, tokens.offsets, votes, self.transitions)


def suffix(words: Strings, length: int) -> Strings:
    """The last bytes of each word that is longer than that, and nothing of the others."""
    starts = np.where(words.lengths > length, words.ends - length, words.ends)
    return Strings(words.data, starts, words.ends)


def tagged_entries(tokens: Tokens, forms: Array, tags: Array) -> Array:
    """Each token's dictionary entry in its part of speech, or -1. Names are read as nouns."""
    return _tagged_entries(builtin(Dictionary).entries(forms), tokens.ids, tags)


_CLASSES = len(OPEN_CLASSES)
_NAME, _NOUN, _EDGE = int(Tag.NAME), int(Tag.NOUN), int(Tag.EDGE)


_VOTES = PLACES * TAGS
_FEATURES = 3 + len(SUFFIX_LENGTHS)
_STREAMS, _AHEAD = 4, 8


@inline
def best_tag(scores: Lanes) -> int:
    """The last of them, in a tie."""
    best = greatest(scores)
    return highest_bit(between(scores, best, best))


@kernel
def _votes(features: Array, weights: Array) -> Array:
    """Each type's summed weights, and a last row of zeros for the edges of a text."""
    votes = np.zeros((features.shape[1] + 1, _VOTES), np.int16)
    for word in range(features.shape[1]):
        for place in range(0, _VOTES, TAGS):
            sums = load(weights, features[0, word] * _VOTES + place, TAGS)
            for k in range(1, _FEATURES):
                sums += load(weights, features[k, word] * _VOTES + place, TAGS)
            store(votes, word * _VOTES + place, sums)
    return votes


@kernel
def _tag(ids: Array, offsets: Array, votes: Array, transitions: Array) -> Array:
    """Each tag waits for the one before it, so several runs of texts take turns."""
    tags, opens = np.empty(len(ids), np.uint8), np.zeros(len(ids) + 1, np.bool_)
    for offset in offsets:
        opens[offset] = True
    bounds = offsets[np.arange(_STREAMS + 1) * (len(offsets) - 1) // _STREAMS]
    histories, edge = np.zeros(_STREAMS, np.int64), len(votes) - 1
    for turn in range(np.diff(bounds).max()):
        for stream in range(_STREAMS):
            i = bounds[stream] + turn
            if i < bounds[stream + 1]:
                prefetch(votes, ids[np.uint64(min(i + _AHEAD, len(ids) - 1))] * _VOTES, _VOTES)
                at, is_first = np.uint64(i), opens[np.uint64(i)]
                before = either(is_first, edge, ids[np.uint64(max(i - 1, 0))])
                after = either(
                    opens[np.uint64(i + 1)], edge, ids[np.uint64(min(i + 1, len(ids) - 1))]
                )
                history = either(is_first, _EDGE * TAGS + _EDGE, histories[stream])
                tags[at] = best_tag(
                    load(votes, ids[at] * _VOTES, TAGS)
                    + load(votes, before * _VOTES + TAGS, TAGS)
                    + load(votes, after * _VOTES + 2 * TAGS, TAGS)
                    + load(transitions, history * TAGS, TAGS)
                )
                histories[stream] = (history & TAGS - 1) * TAGS + tags[at]
    return tags


@kernel
def _tagged_entries(entries: Array, ids: Array, tags: Array) -> Array:
    chosen = np.empty(len(ids), np.int32)
    for i, tag in enumerate(tags):
        entry = entries[np.uint64(ids[i]), np.uint64(either(tag < _CLASSES, tag, _NOUN))]
        chosen[i] = either(tag <= _NAME, entry, -1)
    return chosen
