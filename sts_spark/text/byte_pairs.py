"""Cutting words into subwords by byte-pair merges, as SentencePiece does.

A word starts as its characters, after a space. The two neighbours that make the earliest-learnt
subword are joined, again and again. All words take each step together, which is what makes it fast.
"""

from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, allocating, inline, kernel
from sts_spark.lanes import between, choose, greatest, highest_bit, load, load_padded, lowest_bit
from sts_spark.text.characters import BLOCK, first_bits
from sts_spark.text.index import Index, fingerprint, locate_all
from sts_spark.text.ragged import SPARE, Ragged, copy
from sts_spark.text.strings import Strings

_MOST_SUBWORDS = 2**15 - 1
_CHUNK = 32
"""Merging takes quadratic time, so a long word is first cut into chunks of fewer bytes."""


class Inventory(NamedTuple):
    subwords: Index
    """In order of learning."""
    first_byte: int
    """The number of byte 0. A character that is no subword is spelt in bytes."""


class _Chunks(NamedTuple):
    text: Array
    starts: Array
    cuts: Array
    """For each chunk, a bit for the start of each of its pieces and one for its end."""


class _Couples(NamedTuple):
    """Neighbouring pieces that have yet to be looked up."""

    places: Array
    keys: Array


def subwords(words: Strings, inventory: Inventory) -> Ragged:
    return Ragged(*_subwords(words, inventory))


@allocating
def _chunks(words: Strings) -> tuple[_Chunks, Array]:
    """Cut into characters. Also the offsets that divide the chunks between the words."""
    size = (words.ends - words.starts + 1).sum()
    text, offsets = np.empty(size + SPARE, np.uint8), np.zeros(len(words.starts) + 1, np.int64)
    for word, start in enumerate(words.starts):
        text[offsets[word]] = ord(" ")
        copy(words.data, start, words.ends[word] - start, text, offsets[word] + 1)
        offsets[word + 1] = offsets[word] + 1 + words.ends[word] - start
    starts, cuts = np.empty((2, len(offsets) + 2 * size // _CHUNK), np.int64)
    count = position = 0
    for word, end in enumerate(offsets[1:]):
        while position < end:
            characters = ~between(load_padded(text, position, BLOCK), 0x80, 0xBF)
            inside = first_bits(end - position)
            starts[count] = position
            cuts[count] = (characters & inside | inside + 1) & first_bits(_CHUNK)
            position, count = position + highest_bit(cuts[count]), count + 1
        offsets[word + 1] = count
    return _Chunks(text, starts[:count], cuts[:count]), offsets


@inline
def _key(chunks: _Chunks, chunk: int, first: int, end: int) -> np.uint64:
    start = chunks.starts[np.uint64(chunk)]
    return fingerprint(chunks.text, start + first, start + end)


@inline
def _couple(chunks: _Chunks, chunk: int, cuts: int, couples: _Couples, at: int) -> None:
    """The first two pieces of these cuts or, if there is only one, the empty string."""
    first, rest = lowest_bit(cuts), cuts & cuts - 1
    rest &= rest - 1
    couples.places[np.uint64(at)] = chunks.starts[np.uint64(chunk)] + first
    end = lowest_bit(rest | (rest == 0) << first)
    couples.keys[np.uint64(at)] = _key(chunks, chunk, first, end)


@allocating
def _keep_known_whole(chunks: _Chunks, known: Index) -> None:
    keys = np.empty(len(chunks.cuts), np.uint64)
    for chunk, cuts in enumerate(chunks.cuts):
        keys[chunk] = _key(chunks, chunk, 0, highest_bit(cuts))
    for whole in np.flatnonzero(locate_all(known, keys) >= 0):
        chunks.cuts[whole] = 1 | 1 << highest_bit(chunks.cuts[whole])


@inline
def _keep_busy(chunks: _Chunks, urges: Array, busy: Array, firsts: Array) -> int:
    """Move up the chunks that have a merge to make, note where, and say how many there are."""
    count = 0
    for chunk in busy:
        own = load(urges, chunks.starts[np.uint64(chunk)], _CHUNK)
        own = choose(first_bits(highest_bit(chunks.cuts[np.uint64(chunk)])), own, own * 0)
        most, at = greatest(own), np.uint64(count)
        busy[at], firsts[at] = chunk, lowest_bit(between(own, most, most))
        count += most > 0
    return count


@inline
def _join(
    chunks: _Chunks, chunk: int, first: int, urges: Array, couples: _Couples, at: int
) -> None:
    """Join a piece to the next, which makes two new couples."""
    gone = lowest_bit(chunks.cuts[chunk] & -2 << first)
    cuts = chunks.cuts[chunk] = chunks.cuts[chunk] ^ 1 << gone
    urges[chunks.starts[chunk] + gone] = 0
    before = highest_bit(cuts & (1 << first) - 1 | 1)
    _couple(chunks, chunk, cuts & -1 << before, couples, at)
    _couple(chunks, chunk, cuts & -1 << first, couples, at + 1)


@allocating
def _merge(chunks: _Chunks, known: Index) -> None:
    """A piece's *urge* to join the next is higher for an earlier subword, and 0 for none."""
    urges, count = np.zeros(len(chunks.text) + _CHUNK, np.int16), 0
    couples = _Couples(np.empty(len(urges), np.uint64), np.empty(len(urges), np.uint64))
    for chunk, cuts in enumerate(chunks.cuts):
        while cuts & cuts - 1:
            _couple(chunks, chunk, cuts, couples, count)
            cuts, count = cuts & cuts - 1, count + 1
    busy, firsts = np.arange(len(chunks.cuts)), np.empty(len(chunks.cuts), np.int64)
    while len(busy):
        for k, subword in enumerate(locate_all(known, couples.keys[:count])):
            urges[couples.places[k]] = _MOST_SUBWORDS - subword & _MOST_SUBWORDS
        busy = busy[: _keep_busy(chunks, urges, busy, firsts)]
        for k in range(len(busy)):
            _join(chunks, busy[k], firsts[k], urges, couples, 2 * k)
        count = 2 * len(busy)


@kernel
def _subwords(words: Strings, inventory: Inventory) -> tuple[Array, Array]:
    chunks, offsets = _chunks(words)
    _keep_known_whole(chunks, inventory.subwords)
    _merge(chunks, inventory.subwords)
    bounds, keys = np.zeros(len(chunks.text), np.int64), np.empty(len(chunks.text), np.uint64)
    count = chunk = 0
    for word, end in enumerate(offsets[1:]):
        while chunk < end:
            rest = chunks.cuts[chunk] - 1
            while rest:
                bounds[count + 1] = chunks.starts[chunk] + lowest_bit(rest)
                keys[count] = fingerprint(chunks.text, bounds[count], bounds[count + 1])
                rest, count = rest & rest - 1, count + 1
            chunk += 1
        offsets[word + 1] = count
    found, ends = np.empty(len(chunks.text), np.int32), np.zeros(count + 1, np.int64)
    for piece, subword in enumerate(locate_all(inventory.subwords, keys[:count])):
        found[ends[piece]], ends[piece + 1] = subword, ends[piece] + 1
        if subword < 0:
            spelt = chunks.text[bounds[piece] : bounds[piece + 1]]
            ends[piece + 1] = ends[piece] + len(spelt)
            for k, byte in enumerate(spelt):
                found[ends[piece] + k] = inventory.first_byte + byte
    return found[: ends[-1]], ends[offsets]
