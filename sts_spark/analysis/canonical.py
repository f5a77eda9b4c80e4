"""Pairs read for their facts: folded, with one spelling for each contraction, quantity and code.

Each distinct phrase is rewritten once. Those with digits are endless, and slow to read, so they
stay as written unless their pair has one on each side to compare.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.phrases import find_phrases, phrase_parts
from sts_spark.analysis.texts import TextBatch, cached_per_batch
from sts_spark.kernels import rehearsal
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.rewriting import HAS_DIGITS, IS_REWRITTEN, STARTS, rewrite
from sts_spark.text.tokens import Tokens, lower_keys, remembered_types

_ENTRY = record_type(uint16="parts bucket", uint8="sides")
"""`bucket` is a hash of the lower case. `sides` is scratch: a bit for each that has the phrase."""
_BUCKETS = 1 << 12
_SHORT_TEXT = 6
_LEAST_SHARED = 0.35
"""Of the shorter text's phrases. With fewer, it is about something else, whatever its numbers."""


@dataclass(eq=False)
class CanonicalBatch(TextBatch):
    """It has a text for each side."""

    @cached_property
    def vectors(self) -> Any:
        return self.parts["word_vectors"].by_spelling

    def source_of(self, token: int) -> str:
        """The phrase that a token stands for, if it stands for all of it, or else the token."""
        word = self.types.strings.take(self.tokens.ids[token : token + 1]).to_list()[0]
        side = self.tokens.offsets.searchsorted(token, "right") - 1
        types, ids, _ = find_phrases(self.strings.take(slice(side, side + 1)))
        phrases = types.strings.take(ids[(phrase_parts(types)[ids] & IS_REWRITTEN) > 0]).to_list()
        return next((phrase for phrase in phrases if rewrite(phrase) == [word]), word)


@cached_per_batch
def canonical(pairs: PairBatch) -> PairBatch:
    texts = pairs.texts
    table, *by_text = find_phrases(texts.strings)
    sides = pairs.lists_by_side(Ragged(*by_text))
    tokens = Tokens(table, *_rewritten(sides, table))
    batch = CanonicalBatch(texts.strings.take(pairs.sides), texts.parts, texts.options, tokens)
    return PairBatch(batch, np.arange(len(pairs.sides)), pairs.methods)


def _rewritten(sides: Ragged, types: StringTable) -> Ragged:
    places = np.empty(len(sides.values) + 1, np.int64)
    places = places[: _choose(sides, _entries(types), np.zeros(_BUCKETS, np.uint8), places)]
    if not len(places) and not rehearsal.is_under_way():
        return sides
    phrases = remembered_types("rewritten")
    ids = phrases.add(types.strings.take(sides.values[places]))
    words = _words(phrases, types).take(ids)
    size = len(sides.values) - len(places) + len(words.values)
    spliced = Ragged(np.empty(size, np.uint32), np.zeros_like(sides.offsets))
    _splice(sides, places, words, spliced)
    return spliced


@column
def _entries(types: StringTable, new: slice) -> Array:
    entries = np.zeros(new.stop - new.start, _ENTRY)
    entries["parts"] = phrase_parts(types)[new]
    entries["bucket"] = lower_keys(types)[new] % _BUCKETS
    return entries


@column
def _words(phrases: StringTable, new: slice, types: StringTable) -> Ragged:
    rewritten = list(map(rewrite, phrases.strings.take(new).to_list()))
    ids = types.add(Strings.of(word for words in rewritten for word in words))
    return Ragged.of_lengths(ids, np.array(list(map(len, rewritten)), np.int64))


@inline
def _has_amounts_to_compare(sides: Ragged, first: int, entries: Array, buckets: Array) -> bool:
    ids, offsets = sides
    both = range(np.uint64(offsets[first]), np.uint64(offsets[first + 2]))
    for i in both:
        bit = 1 + (i >= offsets[first + 1])
        entries[ids[i]].sides |= bit
        buckets[entries[ids[i]].bucket] |= bit
    shared = unmatched = 0
    for i in both:
        entry = entries[ids[i]]
        shared += buckets[entry.bucket] == 3
        unmatched |= entry.sides * ((entry.sides < 3) & ((entry.parts & STARTS) > 0))
    for i in both:
        entries[ids[i]].sides = buckets[entries[ids[i]].bucket] = 0
    shortest = min(offsets[first + 1] - offsets[first], offsets[first + 2] - offsets[first + 1])
    is_related = shortest <= _SHORT_TEXT or shared >= 2 * _LEAST_SHARED * shortest
    return bool(unmatched == 3 and is_related)


@kernel
def _choose(sides: Ragged, entries: Array, buckets: Array, places: Array) -> int:
    count = 0
    for first in range(0, len(sides.offsets) - 1, 2):
        looked_at = IS_REWRITTEN | HAS_DIGITS * (
            not _has_amounts_to_compare(sides, first, entries, buckets)
        )
        for i in range(np.uint64(sides.offsets[first]), np.uint64(sides.offsets[first + 2])):
            places[np.uint64(count)] = i
            count += (entries[sides.values[i]].parts & looked_at) == IS_REWRITTEN
    return count


@kernel
def _splice(sides: Ragged, places: Array, words: Ragged, out: Ragged) -> None:
    """Put each list of words where its phrase was."""
    count = done = 0
    for side in range(len(sides.offsets) - 1):
        for i in range(sides.offsets[side], sides.offsets[side + 1]):
            if done < len(places) and places[done] == i:
                for k in span(words.offsets, done):
                    out.values[count] = words.values[k]
                    count += 1
                done += 1
            else:
                out.values[np.uint64(count)] = sides.values[np.uint64(i)]
                count += 1
        out.offsets[side + 1] = count
