"""The rules of Moses's English tokeniser, without escaping, as one pass over UTF-8 bytes.

A curly apostrophe counts as a straight one, as it would after Moses's punctuation normaliser.
"""

from importlib.resources import files
from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, inline, kernel
from sts_spark.lanes import Lanes, between, bit_count, either, highest_bit, load_padded, lowest_bit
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
    first_bits,
)
from sts_spark.text.index import Index, fingerprint, locate
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens

_SPACE, _PERIOD, _COMMA, _APOSTROPHE, _HYPHEN, _BACKTICK, _S = b" .,'-`s"
_AT_ONCE = 12
"""Token positions that are written in one go."""
_EDGE = -1
"""The class of what lies beyond either end of a text."""


class _Abbreviations(NamedTuple):
    words: Index
    needs_number: Array
    """True for those that keep their period only before a digit, as in "No. 5"."""


def _read_abbreviations() -> _Abbreviations:
    lines = (files("sts_spark.text") / "abbreviations.txt").read_text().splitlines()
    needs_number = {line.removesuffix(" 0"): line.endswith(" 0") for line in lines}
    return _Abbreviations(Index.of(Strings.of(needs_number)), np.array([*needs_number.values()]))


_ABBREVIATIONS = _read_abbreviations()


def tokenise(texts: Strings) -> Tokens:
    """Split texts that have been through `normalise`."""
    starts, ends, offsets = _moses_spans(texts, CHARACTERS.classes, _ABBREVIATIONS)
    return Tokens.of_spans(Strings(texts.data, starts, ends), offsets)


def split_at_spaces(texts: Strings) -> Tokens:
    """Split as `str.split` does."""
    starts, ends, offsets = _space_spans(texts, CHARACTERS.classes)
    return Tokens.of_spans(Strings(texts.data, starts, ends), offsets)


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
def _never_cut(text: Lanes) -> int:
    """A bit for each byte of the commonest characters that no rule applies to."""
    signs = (between(text, 0x97, 0x97) | between(text, 0xB7, 0xB7)) >> 1  # Times, and divided by.
    latin: int = between(text, 0xC3, 0xC9) & ~signs | between(text, 0x80, 0xBF)
    letters: int = between(text, ord("a"), ord("z")) | between(text, ord("A"), ord("Z"))
    return letters | latin | between(text, ord("0"), ord("9")) | between(text, _HYPHEN, _HYPHEN)


@inline
def _always_alone(text: Lanes) -> int:
    """A bit for each of the commonest marks that are tokens whatever comes before them."""
    commas = between(text, _COMMA, _COMMA) & between(text, _SPACE, _SPACE) >> 1
    marks: int = between(text, ord("!"), ord("&")) | between(text, ord("("), ord("+"))
    return commas | marks | between(text, ord(":"), ord("@")) | between(text, ord("/"), ord("/"))


@inline
def _class_before(data: Array, classes: Array, position: int, start: int) -> int:
    if position == start:
        return _EDGE
    position -= 1
    while data[position] & 0xC0 == 0x80:
        position -= 1
    return int(classes[decode(data, position)[0]])


@inline
def _cuts(data: Array, classes: Array, at: int, start: int, end: int) -> tuple[bool, bool, int]:
    """Whether a token ends before the punctuation here, whether one ends after, and its width."""
    code, width = decode(data, at)
    if code in (_HYPHEN, _BACKTICK):
        return False, False, 1
    if code == _PERIOD:
        while at + width < end and data[at + width] == _PERIOD:
            width += 1
        return width > 1, width > 1, width
    if code not in (_COMMA, _APOSTROPHE, CURLY_APOSTROPHE):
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
        return bool(before & LETTER) or data[at + width] == _S, False, width
    return True, True, width


@inline
def _keeps_period(
    data: Array, classes: Array, first: int, at: int, following: int, known: _Abbreviations
) -> bool:
    """Whether the period here is part of the word before it, given the next token's first class."""
    if following & LOWER:
        return True
    listed = locate(known.words, fingerprint(data, first, at))
    if listed >= 0:
        return bool(not known.needs_number[listed] or following & DIGIT)
    periods = between(load_padded(data, first, BLOCK), _PERIOD, _PERIOD)
    if lowest_bit(periods) == at - first < BLOCK:
        return False
    has_period = has_letter = False
    while first < at:
        code, width = decode(data, first)
        has_period |= code == _PERIOD
        has_letter |= bool(classes[code] & LETTER)
        first += width
    return has_period and has_letter


@inline
def _most_tokens(texts: Strings) -> int:
    most = len(texts.starts) + _AT_ONCE
    for row, end in enumerate(texts.ends):
        for position in range(texts.starts[row], end, BLOCK):
            text, inside = load_padded(texts.data, position, BLOCK), first_bits(end - position)
            breaks = ~_never_cut(text) & inside
            most += bit_count(breaks) + bit_count(breaks & ~between(text, _SPACE, _SPACE))
    return most


@inline
def _write_positions(bits: int, first: int, out: Array, count: int) -> None:
    """Writing some too many leaves no branch to guess."""
    for done in range(count, count + bit_count(bits), _AT_ONCE):
        for k in range(_AT_ONCE):
            out[np.uint64(done + k)], bits = first + lowest_bit(bits), bits & bits - 1


@inline
def _easy_tokens(tokens: Strings, count: int, position: int, end: int) -> tuple[int, int, int]:
    """Write a block's tokens, up to the first that needs a closer look.

    Returns the new count, where that token starts, and how far it has been read.
    """
    text = load_padded(tokens.data, position, BLOCK)
    words, spaces, marks = _never_cut(text), between(text, _SPACE, _SPACE), _always_alone(text)
    easy = min(lowest_bit(~(words | spaces | marks)), end - position, BLOCK - 1)
    inside = first_bits(easy)
    words, spaces, marks = words & inside, spaces & inside, marks & inside
    starts, ends = words & ~(words << 1) | marks, words << 1 & (spaces | marks) | marks << 1
    _write_positions(starts, position, tokens.starts, count)
    _write_positions(ends, position, tokens.ends, count)
    first = position + either(bit_count(starts) > bit_count(ends), highest_bit(starts), easy)
    return count + bit_count(ends), first, either(easy < BLOCK - 1, position + easy, first)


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
def _moses_spans(
    texts: Strings, classes: Array, abbreviations: _Abbreviations
) -> tuple[Array, Array, Array]:
    data, most = texts.data, _most_tokens(texts)
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    tokens, offsets = Strings(data, starts, ends), np.zeros(len(texts.starts) + 1, np.int64)
    count = 0
    for row, end in enumerate(texts.ends):
        start = position = _skip(data, classes, texts.starts[row], end, SPACE)
        while end > start and _class_before(data, classes, end, start) & SPACE:
            end -= 1
            while data[end] & 0xC0 == 0x80:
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
                if not _keeps_period(data, classes, first, last - 1, following, abbreviations):
                    starts[count], ends[count] = first, last - 1
                    count, first = count + 1, last - 1
            starts[count], ends[count] = first, last
            count += 1
        offsets[row + 1] = count
    return starts[:count], ends[:count], offsets


@kernel
def _space_spans(texts: Strings, classes: Array) -> tuple[Array, Array, Array]:
    most = _most_tokens(texts)
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    offsets = np.zeros(len(texts.starts) + 1, np.int64)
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
    return starts[:count], ends[:count], offsets
