"""Coarse parts of speech in context, by a greedy averaged perceptron.

All of its features but the last two tags belong to one word. They are summed once per type, for
each place that the word can hold in the window, so a token costs four short vector additions.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.index import Index, fingerprint, locate
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import Ragged, ahead
from sts_spark.kernels.simd import (
    Vector,
    highest_bit,
    lane_max,
    load,
    prefetch,
    range_mask,
    select,
    store,
)
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import OPEN_CLASSES, Dictionary, type_forms
from sts_spark.text.characters import UPPER
from sts_spark.text.tokens import Tokens, lower_types, type_shapes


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
NO_CLASS = len(OPEN_CLASSES)
_SHAPES, _PROFILES = 128, 256
_FIRST_WORD = 1 + _SHAPES + _PROFILES
_FEATURES = 3 + len(SUFFIX_LENGTHS)
_VOTES = PLACES * TAGS
_NAME, _NOUN, _EDGE = int(Tag.NAME), int(Tag.NOUN), int(Tag.EDGE)
_STREAMS, _AHEAD = 4, 8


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
        return _FIRST_WORD + self.words.size + self.suffixes.size

    @cached_property
    def _indexes(self) -> tuple[Index, Index]:
        return Index.of(self.words), Index.of(self.suffixes)

    def features(self, types: StringTable, rows: slice) -> Array:
        """A row for each type: its shape, its dictionary profile, the word and its suffixes."""
        forms = type_forms(types)[rows]
        features = np.empty((len(forms), _FEATURES), np.int32)
        _features(
            lower_types(types).take(rows),
            types.strings.take(rows).lengths,
            type_shapes(types)[rows],
            builtin(Dictionary).profiles.take(forms),
            *self._indexes,
            _FIRST_WORD + self.words.size,
            features,
        )
        return features


def tag(tokens: Tokens) -> Array:
    tags, opens = np.empty(len(tokens.ids), np.uint8), np.zeros(len(tokens.ids) + 1, np.bool_)
    streams = np.empty((2, _STREAMS + 1), np.int64)
    _tag(tokens.lists, _votes(tokens.types), builtin(Tagger).transitions, opens, streams, tags)
    return tags


def by_class(tokens: Tokens, tags: Array, table: Array, otherwise: float) -> Array:
    """For each token, what a table with a column for each open class says of its type."""
    values = np.empty(len(tags), table.dtype)
    _by_class(tokens.ids, tags, table, table.dtype.type(otherwise), values)
    return values


@column
def _votes(types: StringTable, new: slice) -> Array:
    """Each type's summed weights."""
    tagger = builtin(Tagger)
    features = tagger.features(types, new)
    votes = np.empty((len(features), _VOTES), np.int16)
    _sum_weights(features, tagger.weights, votes)
    return votes


@inline
def open_class(tag: int) -> int:
    """Names are read as nouns."""
    return select(tag < NO_CLASS, tag, select(tag == _NAME, _NOUN, NO_CLASS))


@inline
def best_tag(scores: Vector) -> int:
    """The last of them, in a tie."""
    best = lane_max(scores)
    return highest_bit(range_mask(scores, best, best))


@inline
def _feature(listed: Index, first: int, data: Array, start: int, end: int) -> int:
    position = locate(listed, fingerprint(data, start, end))
    return select(position < 0, 0, first + position)


@kernel
def _features(
    words: Strings,
    lengths: Array,
    shapes: Array,
    profiles: Array,
    known_words: Index,
    suffixes: Index,
    first_suffix: int,
    features: Array,
) -> None:
    for i, shape in enumerate(shapes):
        start, end = words.starts[i], words.ends[i]
        is_capitalised = (shape.first & UPPER) > 0
        features[i, 0] = 1 + shape.classes % 32 + 32 * is_capitalised + 64 * (lengths[i] == 1)
        features[i, 1] = 1 + _SHAPES + profiles[i]
        features[i, 2] = _feature(known_words, _FIRST_WORD, words.data, start, end)
        for k, length in enumerate(SUFFIX_LENGTHS):  # Only a longer word has that suffix.
            cut = select(end - start > length, end - length, end)
            features[i, 3 + k] = _feature(suffixes, first_suffix, words.data, cut, end)


@kernel
def _sum_weights(features: Array, weights: Array, votes: Array) -> None:
    for word in range(len(features)):
        sums = load(weights, features[word, 0] * _VOTES, _VOTES)
        for k in range(1, _FEATURES):
            sums += load(weights, features[word, k] * _VOTES, _VOTES)
        store(votes, word * _VOTES, sums)


@kernel
def _tag(
    texts: Ragged, votes: Array, transitions: Array, opens: Array, streams: Array, tags: Array
) -> None:
    """Each tag waits for the one before it, so several runs of texts take turns."""
    (ids, offsets), bounds, histories = texts, streams[0], streams[1]
    for offset in offsets:
        opens[offset] = True
    turns, last = 0, len(ids) - 1
    for stream in range(_STREAMS + 1):
        bounds[stream] = offsets[stream * (len(offsets) - 1) // _STREAMS]
        turns = max(turns, bounds[stream] - bounds[max(stream - 1, 0)])
    for turn in range(turns):
        for stream in range(_STREAMS):
            i = bounds[stream] + turn
            if i < bounds[stream + 1]:
                prefetch(votes, ahead(ids, i, _AHEAD) * _VOTES, _VOTES)
                is_first, is_last = opens[np.uint64(i)], opens[np.uint64(i + 1)]
                before, after = ids[np.uint64(max(i - 1, 0))], ids[np.uint64(min(i + 1, last))]
                history = select(is_first, _EDGE * TAGS + _EDGE, histories[stream])
                chosen = best_tag(
                    load(votes, ids[np.uint64(i)] * _VOTES, TAGS)
                    + load(votes, before * _VOTES + TAGS, TAGS) * (1 - is_first)
                    + load(votes, after * _VOTES + 2 * TAGS, TAGS) * (1 - is_last)
                    + load(transitions, history * TAGS, TAGS)
                )
                tags[np.uint64(i)] = chosen
                histories[stream] = (history & (TAGS - 1)) * TAGS + chosen


@kernel
def _by_class(ids: Array, tags: Array, table: Array, otherwise: float, values: Array) -> None:
    for i in range(len(ids)):
        prefetch(table, NO_CLASS * ahead(ids, i, 8 * _AHEAD), 1)
        own = open_class(tags[i])
        value = table[ids[i], own & (NO_CLASS - 1)]
        values[i] = select(own < NO_CLASS, value, otherwise)
