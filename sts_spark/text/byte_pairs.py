"""Cutting words into subwords by byte-pair merges, as SentencePiece does.

A word starts as its characters, after a space. The two neighbours that make the earliest-learnt
subword are joined, again and again. All words take each step together, so that their look-ups
overlap. That is what makes it several times as fast as the `tokenizers` library.
"""

from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel, step
from sts_spark.kernels.index import Index, fingerprint, locate_all
from sts_spark.kernels.ragged import SPARE, Ragged, copy
from sts_spark.kernels.simd import (
    first_bits,
    highest_bit,
    lane_max,
    load,
    load_padded,
    lowest_bit,
    range_mask,
    select,
    select_lanes,
)
from sts_spark.kernels.strings import Strings
from sts_spark.text.characters import BLOCK

_SPACE = ord(" ")
_MOST_SUBWORDS = 2**15 - 1
_CHUNK_BYTES = 32
"""Merging takes quadratic time, so a long word is first cut into chunks of fewer bytes."""
_CHUNK = record_type(int64="start cuts next_merge")
"""`cuts` has a bit for the start of each of the chunk's pieces, and one for its end."""


class BpeVocabulary(NamedTuple):
    subwords: Index
    """In order of learning."""
    first_byte: int
    """The number of byte 0. A character that is no subword is spelt in bytes."""


class _Pairs(NamedTuple):
    """Neighbouring pieces that are to be looked up together."""

    places: Array
    keys: Array
    found: Array


class MergingRoom(NamedTuple):
    text: Array
    chunks: Array
    unfinished: Array
    priorities: Array
    pairs: _Pairs

    @staticmethod
    def of_size(size: int, words: int) -> "MergingRoom":
        """For so many words, whose bytes and spaces come to this size."""
        most_chunks = words + 2 * size // _CHUNK_BYTES
        most_pairs = size + 2 * most_chunks
        return MergingRoom(
            np.empty(size + SPARE, np.uint8),
            np.empty(most_chunks, _CHUNK),
            np.empty(most_chunks, np.uint32),
            np.empty(size + _CHUNK_BYTES, np.int16),
            _Pairs(*(np.empty(most_pairs, kind) for kind in (np.uint64, np.uint64, np.int32))),
        )


def subwords(words: Strings, vocabulary: BpeVocabulary) -> Ragged:
    size = int(np.add.reduce(words.lengths)) + words.size
    pieces = Ragged(np.empty(size, np.int32), np.zeros(words.size + 1, np.int64))
    count = write_subwords(words, vocabulary, MergingRoom.of_size(size, words.size), pieces)
    return Ragged(pieces.values[:count], pieces.offsets)


@step
def _cut_into_characters(words: Strings, text: Array, chunks: Array, ends: Array) -> int:
    """Also write where each word ends in the text. Returns the number of chunks."""
    count = position = 0
    for word, start in enumerate(words.starts):
        end = position + 1 + words.ends[word] - start
        text[position] = _SPACE
        copy(words.data, start, words.ends[word] - start, text, position + 1)
        ends[word] = position = end
    position = 0
    for end in ends:
        while position < end:
            characters = ~range_mask(load_padded(text, position, BLOCK), 0x80, 0xBF)
            inside = first_bits(end - position)
            chunks[count].start = position
            chunks[count].cuts = ((characters & inside) | (inside + 1)) & first_bits(_CHUNK_BYTES)
            position += highest_bit(chunks[count].cuts)
            count += 1
    return count


@inline
def _add_pair(text: Array, start: int, cuts: int, pairs: _Pairs, at: int) -> None:
    """The first two pieces of these cuts or, if there is only one, the empty string."""
    first = lowest_bit(cuts)
    later = cuts & (cuts - 1)
    later &= later - 1
    end = lowest_bit(later | ((later == 0) << first))
    pairs.places[np.uint64(at)] = start + first
    pairs.keys[np.uint64(at)] = fingerprint(text, start + first, start + end)


@step
def _first_pairs(text: Array, chunks: Array, known: Index, pairs: _Pairs) -> int:
    """A chunk that is a subword is left whole."""
    for k, chunk in enumerate(chunks):
        pairs.keys[k] = fingerprint(text, chunk.start, chunk.start + highest_bit(chunk.cuts))
    locate_all(known, pairs.keys[: len(chunks)], pairs.found)
    count = 0
    for k, chunk in enumerate(chunks):
        if pairs.found[k] >= 0:
            chunk.cuts = 1 | (1 << highest_bit(chunk.cuts))
        cuts = chunk.cuts
        while cuts & (cuts - 1):
            _add_pair(text, chunk.start, cuts, pairs, count)
            cuts &= cuts - 1
            count += 1
    return count


@inline
def _keep_unfinished(chunks: Array, priorities: Array, unfinished: Array) -> int:
    """Move up the chunks that have a merge to make, note where, and say how many there are."""
    count = 0
    for number in unfinished:
        chunk = chunks[number]
        own = load(priorities, chunk.start, _CHUNK_BYTES)
        own = select_lanes(first_bits(highest_bit(chunk.cuts)), own, own * 0)
        highest = lane_max(own)
        chunk.next_merge = lowest_bit(range_mask(own, highest, highest))
        unfinished[np.uint64(count)] = number
        count += highest > 0
    return count


@step
def _merge(
    text: Array, chunks: Array, known: Index, unfinished: Array, priorities: Array, pairs: _Pairs
) -> None:
    """A piece's *priority* to join the next is higher for an earlier subword, and 0 for none."""
    count, left = _first_pairs(text, chunks, known, pairs), len(chunks)
    for number in range(left):
        unfinished[number] = number
    while left:
        locate_all(known, pairs.keys[:count], pairs.found)
        for k in range(count):
            priorities[pairs.places[k]] = (_MOST_SUBWORDS - pairs.found[k]) & _MOST_SUBWORDS
        left = _keep_unfinished(chunks, priorities, unfinished[:left])
        for k in range(left):
            chunk = chunks[unfinished[k]]
            first = chunk.next_merge
            gone = lowest_bit(chunk.cuts & (-2 << first))
            chunk.cuts ^= 1 << gone
            priorities[chunk.start + gone] = 0
            before = highest_bit((chunk.cuts & first_bits(first)) | 1)
            _add_pair(text, chunk.start, chunk.cuts & (-1 << before), pairs, 2 * k)
            _add_pair(text, chunk.start, chunk.cuts & (-1 << first), pairs, 2 * k + 1)
        count = 2 * left


@kernel
def write_subwords(
    words: Strings, vocabulary: BpeVocabulary, room: MergingRoom, pieces: Ragged
) -> int:
    (text, chunks, unfinished, priorities, pairs), word_ends = room, pieces.offsets[1:]
    chunks = chunks[: _cut_into_characters(words, text, chunks, word_ends)]
    for at in range(word_ends[-1] if len(word_ends) else 0):
        priorities[at] = 0
    _merge(text, chunks, vocabulary.subwords, unfinished, priorities, pairs)
    total = 0
    for chunk in chunks:
        start, cuts = chunk.start, chunk.cuts - 1
        while cuts:
            end = chunk.start + lowest_bit(cuts)
            pairs.keys[total] = fingerprint(text, start, end)
            pairs.places[total] = start = end
            cuts &= cuts - 1
            total += 1
    locate_all(vocabulary.subwords, pairs.keys[:total], pairs.found)
    count = start = word = 0
    for piece in range(total):
        end = np.int64(pairs.places[piece])
        pieces.values[count] = pairs.found[piece]
        count += pairs.found[piece] >= 0
        for at in range(start, start if pairs.found[piece] >= 0 else end):
            pieces.values[count] = vocabulary.first_byte + text[at]
            count += 1
        start = end
        is_last = end == word_ends[word]
        word_ends[word] = select(is_last, count, word_ends[word])  # Now among the pieces.
        word += is_last
    return count
