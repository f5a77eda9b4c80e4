"""Unicode for the kernels: character classes, lower case and canonical form.

The tables come from `scripts/compile_characters.py`, so that every host classes a character alike
whatever its Python.
"""

import unicodedata
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, inline, kernel
from sts_spark.lanes import between, choose, load_padded, lowest_bit, store
from sts_spark.text.strings import Strings

SPACE, LETTER, DIGIT, LOWER, UPPER = 1, 2, 4, 8, 16
UNSTABLE = 32
"""A control character, or one that Unicode's composed form (NFC) may alter or join to another."""
ALPHANUMERIC = LETTER | DIGIT

CURLY_APOSTROPHE = 0x2019
BLOCK = 64
"""Text is looked at this many bytes at a time, with one bit of an integer for each."""

_SHORT = 16
_LEAD_OF_FIRST_ACCENT = 0xCC
_CONTROLS = dict.fromkeys(code for code in range(32) if not chr(code).isspace())


class Characters(NamedTuple):
    """Both arrays are indexed by code point."""

    classes: Array
    to_lower: Array
    """What to add to an `UPPER` code point."""


with (files("sts_spark.text") / "characters.npz").open("rb") as _file:
    CHARACTERS = Characters(**np.load(_file))


def normalise(texts: Strings) -> Strings:
    """Compose accents and drop ASCII control characters. Few texts need it, and only they pay."""
    rows = np.flatnonzero(_are_unstable(texts, CHARACTERS.classes))
    if not len(rows):
        return texts
    mended = Strings.of(
        unicodedata.normalize("NFC", text.translate(_CONTROLS))
        for text in texts.take(rows).to_list()
    )
    order = np.arange(texts.size)
    order[rows] = texts.size + np.arange(len(rows))
    return Strings.join(texts, mended).take(order)


def lower(strings: Strings) -> Strings:
    """Lower case, one character for one, with straight apostrophes."""
    return Strings.of_offsets(*_lower(strings, CHARACTERS))


def classes_in(strings: Strings) -> Array:
    """For each string, the union of its characters' classes."""
    return _classes_in(strings, CHARACTERS.classes)


def first_classes(strings: Strings) -> Array:
    """The classes of each string's first character."""
    return _first_classes(strings, CHARACTERS.classes)


@inline
def decode(data: Array, position: int) -> tuple[int, int]:
    """The code point that starts at `position` of valid UTF-8, and its width in bytes."""
    lead = np.int64(data[np.uint64(position)])
    if lead < 0x80:
        return int(lead), 1
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0x7F >> width)
    for k in range(1, width):
        code = code << 6 | data[position + k] & 0x3F
    return int(code), width


@inline
def first_bits(count: int) -> int:
    return -1 if count >= BLOCK else (1 << count) - 1


@inline
def write_lower(characters: Characters, code: int, out: Array, position: int) -> int:
    """Write a code point in lower case, as UTF-8 at most half as long again. Returns its end."""
    if code < 0x80:
        out[np.uint64(position)] = code + 32 * (ord("A") <= code <= ord("Z"))
        return position + 1
    if characters.classes[code] & UPPER:
        code += characters.to_lower[code]
    elif code == CURLY_APOSTROPHE:
        code = ord("'")
    width = 1 if code < 0x80 else 2 if code < 0x800 else 3 if code < 0x10000 else 4
    for k in range(width - 1, 0, -1):
        out[position + k] = 0x80 | code & 0x3F
        code >>= 6
    out[position] = code if width == 1 else (0xF00 >> width) & 0xFF | code
    return position + width


@kernel
def _lower(strings: Strings, characters: Characters) -> tuple[Array, Array]:
    out = np.empty(2 * (strings.ends - strings.starts).sum() + _SHORT, np.uint8)
    offsets = np.zeros(len(strings.starts) + 1, np.int64)
    written = 0
    for i, position in enumerate(strings.starts):
        text = load_padded(strings.data, position, _SHORT)
        store(out, written, choose(between(text, ord("A"), ord("Z")), text + 32, text))
        done = min(lowest_bit(~between(text, 0, 0x7F)), strings.ends[i] - position)
        position, written = position + done, written + done
        while position < strings.ends[i]:
            code, width = decode(strings.data, position)
            written = write_lower(characters, code, out, written)
            position += width
        offsets[i + 1] = written
    return out[:written], offsets


@kernel
def _are_unstable(texts: Strings, classes: Array) -> Array:
    unions = np.zeros(len(texts.starts), np.uint8)
    for i, end in enumerate(texts.ends):
        for start in range(texts.starts[i], end, BLOCK):
            text = load_padded(texts.data, start, BLOCK)
            suspects = ~between(text, ord(" "), _LEAD_OF_FIRST_ACCENT - 1) & first_bits(end - start)
            while suspects:
                unions[i] |= classes[decode(texts.data, start + lowest_bit(suspects))[0]]
                suspects &= suspects - 1
    return unions & UNSTABLE


@kernel
def _classes_in(strings: Strings, classes: Array) -> Array:
    unions = np.zeros(len(strings.starts), np.uint8)
    for i, position in enumerate(strings.starts):
        text, end = load_padded(strings.data, position, _SHORT), strings.ends[i]
        small, capital = between(text, ord("a"), ord("z")), between(text, ord("A"), ord("Z"))
        done = min(lowest_bit(~(small | capital)), end - position)
        union = (LETTER | LOWER) * (small & first_bits(done) > 0)
        union |= (LETTER | UPPER) * (capital & first_bits(done) > 0)
        position += done
        while position < end:
            code, width = decode(strings.data, position)
            union |= classes[np.uint32(code)]
            position += width
        unions[i] = union
    return unions


@kernel
def _first_classes(strings: Strings, classes: Array) -> Array:
    firsts = np.zeros(len(strings.starts), np.uint8)
    for i, start in enumerate(strings.starts):
        if start < strings.ends[i]:
            firsts[i] = classes[decode(strings.data, start)[0]]
    return firsts
