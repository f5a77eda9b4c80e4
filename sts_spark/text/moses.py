"""The rules of Moses's English tokeniser, without escaping, as one pass over UTF-8 bytes."""

from importlib.resources import files
from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, inline, kernel, step
from sts_spark.intrinsics import load_word, lowest_bit
from sts_spark.text.characters import ALPHANUMERIC, CHARACTERS, DIGIT, LETTER, LOWER, SPACE, decode
from sts_spark.text.index import Index, fingerprint, locate
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens

_PERIOD, _COMMA, _APOSTROPHE, _HYPHEN, _BACKTICK, _S = b".,'-`s"
_BYTES = np.uint64(0x0101010101010101)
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
def _skip_letters(data: Array, position: int, end: int) -> int:
    """Past the ASCII letters here, eight bytes at a time, with no branch to guess for each."""
    while position + 8 <= len(data):
        word = load_word(data, position)
        folded = (word | _BYTES * np.uint64(0x20)) & _BYTES * np.uint64(0x7F)
        from_a, past_z = folded + _BYTES * np.uint64(0x1F), folded + _BYTES * np.uint64(0x05)
        letters = (
            int(np.int64(lowest_bit((~from_a | past_z | word) & _BYTES * np.uint64(0x80)))) >> 3
        )
        position += letters
        if letters < 8 or position >= end:
            break
    return min(position, end)


@inline
def _class_before(data: Array, classes: Array, position: int, start: int) -> int:
    if position == start:
        return _EDGE
    position -= 1
    while data[position] & 0xC0 == 0x80:
        position -= 1
    return int(classes[decode(data, position)[0]])


@step
def _cuts(data: Array, classes: Array, at: int, start: int, end: int) -> tuple[bool, bool, int]:
    """Whether a token ends before the punctuation here, whether one ends after, and its width."""
    code, width = decode(data, at)
    if code in (_HYPHEN, _BACKTICK):
        return False, False, 1
    if code == _PERIOD:
        while at + width < end and data[at + width] == _PERIOD:
            width += 1
        return width > 1, width > 1, width
    if code not in (_COMMA, _APOSTROPHE):
        return True, True, width
    before = _class_before(data, classes, at, start)
    after = classes[decode(data, at + 1)[0]] if at + 1 < end else _EDGE
    if code == _COMMA:
        alone = after == _EDGE or not (before & DIGIT and after & DIGIT)
        return alone, alone, 1
    if after == _EDGE:  # dogs' stays whole at the very end, but "said.'" does not
        alone = before != _EDGE and data[at - 1] == _PERIOD
        return alone, alone, 1
    if before == _EDGE:
        return False, False, 1
    if after & LETTER and before & ALPHANUMERIC:  # don 't, 1990 's, 5'a
        return bool(before & LETTER) or data[at + 1] == _S, False, 1
    return True, True, 1


@step
def _keeps_period(word: Array, following: int, classes: Array, known: _Abbreviations) -> bool:
    """Whether the period after `word` is part of it, given the next token's first class."""
    if following & LOWER:
        return True
    listed = locate(known.words, fingerprint(word, 0, len(word)))
    if listed >= 0:
        return bool(not known.needs_number[listed] or following & DIGIT)
    has_period = has_letter = False
    position = 0
    while position < len(word):
        code, width = decode(word, position)
        has_period |= code == _PERIOD
        has_letter |= bool(classes[code] & LETTER)
        position += width
    return has_period and has_letter


@kernel
def _moses_spans(
    texts: Strings, classes: Array, abbreviations: _Abbreviations
) -> tuple[Array, Array, Array]:
    data = texts.data
    most = (texts.ends - texts.starts).sum() + 1
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    offsets = np.zeros(len(texts.starts) + 1, np.int64)
    count = 0
    for text, end in enumerate(texts.ends):
        start = position = _skip(data, classes, texts.starts[text], end, SPACE)
        while end > start and _class_before(data, classes, end, start) & SPACE:
            end -= 1
            while data[end] & 0xC0 == 0x80:
                end -= 1
        while position < end:
            first, position = position, _skip_letters(data, position, end)
            if first < position < end and data[np.uint64(position)] == 32:  # The usual case.
                starts[np.uint64(count)], ends[np.uint64(count)] = first, position
                count, position = count + 1, position + 1
                if not 32 < data[np.uint64(position)] < 128:
                    position = _skip(data, classes, position, end, SPACE)
                continue
            while True:
                position = _skip(data, classes, position, end, ALPHANUMERIC)
                if position == end or data[position] == 32:
                    break
                cut_before, cut_after, width = _cuts(data, classes, position, start, end)
                if cut_before and position > first:
                    break
                position += width
                if cut_after:
                    break
            last = position
            position = _skip(data, classes, position, end, SPACE)
            if data[last - 1] == _PERIOD and last - first > 1 and data[last - 2] != _PERIOD:
                following = classes[decode(data, position)[0]] if position < end else 0
                if not _keeps_period(data[first : last - 1], following, classes, abbreviations):
                    starts[count], ends[count] = first, last - 1
                    count, first = count + 1, last - 1
            starts[count], ends[count] = first, last
            count += 1
        offsets[text + 1] = count
    return starts[:count], ends[:count], offsets


@kernel
def _space_spans(texts: Strings, classes: Array) -> tuple[Array, Array, Array]:
    most = (texts.ends - texts.starts).sum() + 1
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
