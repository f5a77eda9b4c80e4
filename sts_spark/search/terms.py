"""A text's *terms*, which are its words and their trigrams, and how common each is in the tables.

A term is known by its *slot*, a hash, so that counts from anywhere add up in fixed room.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sts_spark.analysis.vector_sums import in_rows, unit_vectors
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import fingerprints
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.model.subwords import wordllama
from sts_spark.text import ngrams
from sts_spark.text.characters import normalise
from sts_spark.text.folding import fold
from sts_spark.text.tokens import Tokens, remembered_types

SLOTS = 1 << 23
_SEPARATED = np.frombuffer(bytes.maketrans(b"_,;:|()[]{}", b" " * 11), np.uint8)
_RARE = 100
"""A word of no more occurrences picks out rows on its own."""


class Counts(NamedTuple):
    """A slot may be listed more than once."""

    texts: int = 0
    slots: Array = np.zeros(0, np.uint32)
    totals: Array = np.zeros(0, np.int64)

    def merged(self, other: "Counts") -> "Counts":
        slots, totals = np.append(self.slots, other.slots), np.append(self.totals, other.totals)
        both = Counts(self.texts + other.texts, slots, totals)
        return both.compact() if len(slots) > SLOTS else both

    def compact(self) -> "Counts":
        slots, places = np.unique(self.slots, return_inverse=True)
        return Counts(self.texts, slots, np.bincount(places, self.totals).astype(np.int64))

    def of(self, slots: Array) -> Array:
        """It must be compact."""
        places = np.append(self.slots, SLOTS).searchsorted(slots)
        return np.append(self.totals, 0)[places] * (np.append(self.slots, SLOTS)[places] == slots)


@dataclass(frozen=True, eq=False)
class Frequencies:
    slots: Array
    weights: Array
    """Inverse frequencies, from near 0 up to 1 for a term that occurs once."""
    is_rare: Array
    """It is on both sides, and seldom on the right."""

    @staticmethod
    def of(left: Counts, right: Counts | None = None) -> "Frequencies":
        """With no right side, the left is compared with itself."""
        both = (left.merged(right) if right else left).compact()
        on_right = right.compact().of(both.slots) if right else both.totals - 1
        weights = np.log1p(both.texts / both.totals) / np.log1p(both.texts)
        is_rare = (on_right > 0) & (on_right < both.totals) & (on_right <= _RARE)
        return Frequencies(both.slots, weights.astype(np.float32), is_rare)

    def __reduce__(self) -> tuple[type, tuple[Array, ...]]:
        return Frequencies, (self.slots, self.weights, self.is_rare)

    @cached_property
    def signed_weights(self) -> Array:
        """By slot, and negative where the term is rare."""
        table = np.zeros(SLOTS, np.float32)
        table[self.slots] = np.where(self.is_rare, -self.weights, self.weights)
        return table


class Terms(NamedTuple):
    words: Tokens
    frequencies: Frequencies

    @property
    def word_slots(self) -> Array:
        return _word_slots(self.words.types).take(self.words.ids)

    @property
    def signed_word_weights(self) -> Array:
        return _word_weights(self.words.types, self.frequencies).take(self.words.ids)

    def trigrams(self) -> tuple[Ragged, Array]:
        """The slots of each text's, and their weights."""
        types, ids, offsets = self.words
        slots, weights = _trigrams(types).take(ids), _trigram_weights(types, self.frequencies)
        return Ragged(slots.values, slots.offsets.take(offsets)), weights.take(ids).values

    def meanings(self, weights: Array) -> Array:
        """Unit sums of the built-in vectors, with a weight for each word."""
        embedding = wordllama().by_spelling.embed(self.words.types)
        return unit_vectors(*in_rows(self.words.lists, weights, embedding))


def words_of(texts: Strings) -> Tokens:
    """Folded, in lower case and without punctuation, so that a hyphenated code is one word."""
    folded = fold(normalise(texts))
    dashed = ngrams.dashed(folded._replace(data=_SEPARATED.take(folded.data)))
    spans = ngrams.words(dashed)
    spans = spans.take(spans.lengths > 0)
    offsets = np.append(spans.starts.searchsorted(dashed.starts), spans.size)
    return Tokens.of_spans(spans, offsets, remembered_types("search"))


def count_terms(texts: Strings) -> Counts:
    types, ids, _ = words_of(texts)
    distinct, totals = np.unique(ids, return_counts=True)
    trigrams = _trigrams(types).take(distinct)
    slots = np.append(_word_slots(types).take(distinct), trigrams.values)
    return Counts(texts.size, slots, np.append(totals, totals.repeat(trigrams.lengths))).compact()


@column
def _word_slots(types: StringTable, new: slice) -> Array:
    """From other bits of the hash than a trigram's, as a word may be three letters long."""
    return ((types.keys[new] >> np.uint64(32)) % np.uint64(SLOTS)).astype(np.uint32)


@column
def _trigrams(types: StringTable, new: slice) -> Ragged:
    grams, offsets = ngrams.ngrams(ngrams.dashed(types.strings.take(new)), 3)
    return Ragged((fingerprints(grams) % np.uint64(SLOTS)).astype(np.uint32), offsets)


@column
def _word_weights(types: StringTable, new: slice, frequencies: Frequencies) -> Array:
    return frequencies.signed_weights.take(_word_slots(types)[new])


@column
def _trigram_weights(types: StringTable, new: slice, frequencies: Frequencies) -> Ragged:
    slots, offsets = _trigrams(types).take(np.arange(new.start, new.stop))
    return Ragged(np.abs(frequencies.signed_weights.take(slots)), offsets)
