"""The rules of Moses's English tokeniser, without escaping, as one pass over UTF-8 bytes.

A curly apostrophe counts as a straight one, as it would after Moses's punctuation normaliser.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.index import Index, fingerprint, locate
from sts_spark.kernels.simd import (
    Vector,
    bit_count,
    first_bits,
    highest_bit,
    load_padded,
    lowest_bit,
    range_mask,
    select,
)
from sts_spark.kernels.strings import Strings
from sts_spark.text.characters import (
    ALPHANUMERIC,
    BLOCK,
    CHARACTERS,
    CURLY_APOSTROPHE,
    DIGIT,
    LETTER,
    LOWER,
    SPACE,
    decode,
)

_SPACE, _PERIOD, _COMMA, _APOSTROPHE, _HYPHEN, _BACKTICK, _SLASH, _S = b" .,'-`/s"
_SMALL, _CAPITALS, _DIGITS = tuple(b"az"), tuple(b"AZ"), tuple(b"09")
_SIGNS, _BRACKETS, _COLONS = tuple(b"!&"), tuple(b"(+"), tuple(b":@")
_AT_ONCE = 12
"""Token positions that are written in one go."""
_EDGE = -1
"""The class of what lies beyond either end of a text."""


class Abbreviations(NamedTuple):
    words: Index
    needs_number: Array
    """True for those that keep their period only before a digit, as in "No. 5"."""


@cache
def abbreviations() -> Abbreviations:
    lines = (files("sts_spark.text") / "abbreviations.txt").read_text().splitlines()
    needs_number = {line.removesuffix(" 0"): line.endswith(" 0") for line in lines}
    return Abbreviations(Index.of(Strings.of(needs_number)), np.array([*needs_number.values()]))


def moses_spans(texts: Strings) -> tuple[Strings, Array]:
    """The tokens of normalised texts, and the offsets that divide them between the texts."""
    spans, offsets = _room(texts)
    count = write_moses_spans(texts, CHARACTERS.classes, abbreviations(), spans, offsets)
    return spans.take(slice(count)), offsets


def whitespace_spans(texts: Strings) -> tuple[Strings, Array]:
    """The same, split as `str.split` does."""
    spans, offsets = _room(texts)
    count = _whitespace_spans(texts, CHARACTERS.classes, spans, offsets)
    return spans.take(slice(count)), offsets


def _room(texts: Strings) -> tuple[Strings, Array]:
    most = np.add.reduce(texts.lengths) + _AT_ONCE
    spans = Strings(texts.data, np.empty(most, np.int64), np.empty(most, np.int64))
    return spans, np.zeros(texts.size + 1, np.int64)


@inline
def _skip(data: Array, classes: Array, position: int, end: int, wanted: int) -> int:
    """The first position from here on whose character is of no `wanted` class."""
    while position < end:
        code, width = decode(data, position)
        if not classes[np.uint32(code)] & wanted:
            break
        position += width
    return position


@inline
def _equal(text: Vector, byte: int) -> int:
    return range_mask(text, byte, byte)


@inline
def _never_cut(text: Vector) -> int:
    """A bit for each byte of the commonest characters that no rule applies to."""
    signs = (_equal(text, 0x97) | _equal(text, 0xB7)) >> 1  # Times, and divided by.
    latin = (range_mask(text, 0xC3, 0xC9) & ~signs) | range_mask(text, 0x80, 0xBF)
    letters = range_mask(text, *_SMALL) | range_mask(text, *_CAPITALS)
    return letters | latin | range_mask(text, *_DIGITS) | _equal(text, _HYPHEN)


@inline
def _always_alone(text: Vector) -> int:
    """A bit for each of the commonest marks that are tokens whatever comes before them."""
    commas = _equal(text, _COMMA) & (_equal(text, _SPACE) >> 1)
    marks = range_mask(text, *_SIGNS) | range_mask(text, *_BRACKETS) | range_mask(text, *_COLONS)
    return commas | marks | _equal(text, _SLASH)


@inline
def _class_before(data: Array, classes: Array, position: int, start: int) -> int:
    if position == start:
        return _EDGE
    position -= 1
    while (data[position] & 0xC0) == 0x80:
        position -= 1
    return classes[decode(data, position)[0]]


@inline
def _cuts(data: Array, classes: Array, at: int, start: int, end: int) -> tuple[bool, bool, int]:
    """Whether a token ends before the punctuation here, whether one ends after, and its width."""
    code, width = decode(data, at)
    if code == _HYPHEN or code == _BACKTICK:
        return False, False, 1
    if code == _PERIOD:
        while at + width < end and data[at + width] == _PERIOD:
            width += 1
        return width > 1, width > 1, width
    if code != _COMMA and code != _APOSTROPHE and code != CURLY_APOSTROPHE:
        return True, True, width
    before = _class_before(data, classes, at, start)
    after = classes[decode(data, at + width)[0]] if at + width < end else _EDGE
    if code == _COMMA:
        alone = after == _EDGE or not (before & DIGIT and after & DIGIT)
        return alone, alone, 1
    if after == _EDGE:  # dogs' stays whole at the very end, but "said.'" does not
        alone = before != _EDGE and data[at - 1] == _PERIOD
        return alone, alone, width
    if before == _EDGE:
        return False, False, width
    if after & LETTER and before & ALPHANUMERIC:  # don 't, 1990 's, 5'a
        return (before & LETTER) > 0 or data[at + width] == _S, False, width
    return True, True, width


@inline
def _keeps_period(
    data: Array, classes: Array, first: int, at: int, following: int, known: Abbreviations
) -> bool:
    """Whether the period here is part of the word before it, given the next token's first class."""
    if following & LOWER:
        return True
    listed = locate(known.words, fingerprint(data, first, at))
    if listed >= 0:
        return not known.needs_number[listed] or (following & DIGIT) > 0
    periods = _equal(load_padded(data, first, BLOCK), _PERIOD)
    if lowest_bit(periods) == at - first < BLOCK:
        return False
    has_period = has_letter = False
    while first < at:
        code, width = decode(data, first)
        has_period |= code == _PERIOD
        has_letter |= (classes[code] & LETTER) > 0
        first += width
    return has_period and has_letter


@inline
def _write_positions(bits: int, first: int, out: Array, count: int) -> None:
    """Writing some too many leaves no branch to guess."""
    for done in range(count, count + bit_count(bits), _AT_ONCE):
        for k in range(_AT_ONCE):
            out[np.uint64(done + k)] = first + lowest_bit(bits)
            bits &= bits - 1


@inline
def _easy_tokens(tokens: Strings, count: int, position: int, end: int) -> tuple[int, int, int]:
    """Write a block's tokens, up to the first that needs a closer look.

    Returns the new count, where that token starts, and how far it has been read.
    """
    text = load_padded(tokens.data, position, BLOCK)
    words, spaces, marks = _never_cut(text), _equal(text, _SPACE), _always_alone(text)
    easy = min(lowest_bit(~(words | spaces | marks)), min(end - position, BLOCK - 1))
    inside = first_bits(easy)
    words, spaces, marks = words & inside, spaces & inside, marks & inside
    after_word = words << 1
    starts = (words & ~after_word) | marks
    ends = (after_word & (spaces | marks)) | (marks << 1)
    _write_positions(starts, position, tokens.starts, count)
    _write_positions(ends, position, tokens.ends, count)
    first = position + select(bit_count(starts) > bit_count(ends), highest_bit(starts), easy)
    return count + bit_count(ends), first, select(easy < BLOCK - 1, position + easy, first)


@inline
def _token_end(data: Array, classes: Array, first: int, position: int, start: int, end: int) -> int:
    """Of a token that has been read from `first` to `position`, with any period that follows it."""
    while True:
        position = _skip(data, classes, position, end, ALPHANUMERIC)
        if position == end or data[position] == _SPACE:
            return position
        cut_before, cut_after, width = _cuts(data, classes, position, start, end)
        if cut_before and position > first:
            return position
        position += width
        if cut_after:
            return position


@kernel
def write_moses_spans(
    texts: Strings, classes: Array, known: Abbreviations, tokens: Strings, offsets: Array
) -> int:
    data, starts, ends = tokens
    count = 0
    for row, end in enumerate(texts.ends):
        start = position = _skip(data, classes, texts.starts[row], end, SPACE)
        while end > start and _class_before(data, classes, end, start) & SPACE:
            end -= 1
            while (data[end] & 0xC0) == 0x80:
                end -= 1
        while position < end:
            block = position
            count, first, position = _easy_tokens(tokens, count, block, end)
            if position == first:
                if first > block:
                    continue
                first = position = _skip(data, classes, position, end, SPACE)
            last = _token_end(data, classes, first, position, start, end)
            position = _skip(data, classes, last, end, SPACE)
            if data[last - 1] == _PERIOD and last - first > 1 and data[last - 2] != _PERIOD:
                following = classes[decode(data, position)[0]] if position < end else 0
                if not _keeps_period(data, classes, first, last - 1, following, known):
                    starts[count], ends[count] = first, last - 1
                    count, first = count + 1, last - 1
            starts[count], ends[count] = first, last
            count += 1
        offsets[row + 1] = count
    return count


@kernel
def _whitespace_spans(texts: Strings, classes: Array, tokens: Strings, offsets: Array) -> int:
    _, starts, ends = tokens
    count = 0
    for text, end in enumerate(texts.ends):
        position, inside = texts.starts[text], False
        while position < end:
            code, width = decode(texts.data, position)
            was_inside, inside = inside, not classes[code] & SPACE
            if inside and not was_inside:
                starts[count] = position
                count += 1
            position += width
            if inside:
                ends[count - 1] = position
        offsets[text + 1] = count
    return count
