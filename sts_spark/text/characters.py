"""Unicode for the kernels: character classes, lower case and canonical form.

The tables come from `scripts/compile_characters.py`, so that every host classes a character alike
whatever its Python.
"""

import re
import unicodedata
from importlib.resources import files
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.simd import (
    first_bits,
    load_padded,
    lowest_bit,
    range_mask,
    select_lanes,
    store,
)
from sts_spark.kernels.strings import Strings

SPACE, LETTER, DIGIT, LOWER, UPPER = 1, 2, 4, 8, 16
UNSTABLE = 32
"""A control character, or one that Unicode's composed form (NFC) may alter or join to another."""
ALPHANUMERIC = LETTER | DIGIT

CURLY_APOSTROPHE = 0x2019
BLOCK = 64
"""Text is looked at this many bytes at a time, with one bit of an integer for each."""

SHAPE = record_type(uint8="classes first")
"""The union of the classes of a string's characters, and those of its first character."""

_SPACE, _APOSTROPHE, _CAPITAL_A, _CAPITAL_Z, _A, _Z = b" 'AZaz"
_SHORT = 16
_MANY_MARKS = re.compile(r"[^\x00-\u02ff\w]{64,}")
_FIRST_ACCENT = 0xCC
"""The byte that starts U+0300."""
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
    rows = np.empty(texts.size, np.int64)
    rows = rows[: find_unstable(texts, CHARACTERS.classes, rows)]
    if not len(rows):
        return texts
    return texts.replaced(rows, Strings.of(map(_composed, texts.take(rows).to_list())))


def lower(strings: Strings) -> Strings:
    """Lower case, one character for one, with straight apostrophes."""
    return Strings.of_offsets(*lower_bytes(strings))


def lower_bytes(strings: Strings) -> Ragged:
    room = np.empty(2 * np.add.reduce(strings.lengths) + _SHORT, np.uint8)
    offsets = np.zeros(strings.size + 1, np.int64)
    return Ragged(room[: write_lower_case(strings, CHARACTERS, room, offsets)], offsets)


def shapes(strings: Strings) -> Array:
    found = np.zeros(strings.size, SHAPE)
    _shapes(strings, CHARACTERS.classes, found)
    return found


def _composed(text: str) -> str:
    ordered = _MANY_MARKS.sub(lambda run: _in_canonical_order(run[0]), text.translate(_CONTROLS))
    return unicodedata.normalize("NFC", ordered)


def _in_canonical_order(run: str) -> str:
    """Python sorts a letter's accents by insertion, which is quadratic unless they are sorted."""
    parts = "".join(unicodedata.normalize("NFD", character) for character in run)
    groups = groupby(parts, lambda part: unicodedata.combining(part) > 0)
    return "".join(part for _, group in groups for part in sorted(group, key=unicodedata.combining))


@inline
def decode(data: Array, position: int) -> tuple[int, int]:
    """The code point that starts at `position` of valid UTF-8, and its width in bytes."""
    lead: Any = np.int64(data[np.uint64(position)])
    if lead < 0x80:
        return lead, 1
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0x7F >> width)
    for k in range(1, width):
        code = (code << 6) | (data[position + k] & 0x3F)
    return code, width


@inline
def write_lower(characters: Characters, code: int, out: Array, position: int) -> int:
    """Write a code point in lower case, as UTF-8 at most half as long again. Returns its end."""
    if code < 0x80:
        out[np.uint64(position)] = code + 32 * (_CAPITAL_A <= code <= _CAPITAL_Z)
        return position + 1
    if characters.classes[code] & UPPER:
        code += characters.to_lower[code]
    elif code == CURLY_APOSTROPHE:
        code = _APOSTROPHE
    width = 1 if code < 0x80 else 2 if code < 0x800 else 3 if code < 0x10000 else 4
    for k in range(width - 1, 0, -1):
        out[position + k] = 0x80 | (code & 0x3F)
        code >>= 6
    out[position] = code if width == 1 else ((0xF00 >> width) & 0xFF) | code
    return position + width


@kernel
def write_lower_case(strings: Strings, characters: Characters, out: Array, offsets: Array) -> int:
    written = 0
    for i, position in enumerate(strings.starts):
        text = load_padded(strings.data, position, _SHORT)
        store(out, written, select_lanes(range_mask(text, _CAPITAL_A, _CAPITAL_Z), text + 32, text))
        done = min(lowest_bit(~range_mask(text, 0, 0x7F)), strings.ends[i] - position)
        position += done
        written += done
        while position < strings.ends[i]:
            code, width = decode(strings.data, position)
            written = write_lower(characters, code, out, written)
            position += width
        offsets[i + 1] = written
    return written


@kernel
def find_unstable(texts: Strings, classes: Array, rows: Array) -> int:
    count = 0
    for row, end in enumerate(texts.ends):
        union = 0
        for start in range(texts.starts[row], end, BLOCK):
            stable = range_mask(load_padded(texts.data, start, BLOCK), _SPACE, _FIRST_ACCENT - 1)
            suspects = ~stable & first_bits(end - start)
            while suspects:
                union |= classes[decode(texts.data, start + lowest_bit(suspects))[0]]
                suspects &= suspects - 1
        rows[count] = row
        count += (union & UNSTABLE) > 0
    return count


@kernel
def _shapes(strings: Strings, classes: Array, found: Array) -> None:
    for i, position in enumerate(strings.starts):
        text, end = load_padded(strings.data, position, _SHORT), strings.ends[i]
        if position < end:
            found[i].first = classes[decode(strings.data, position)[0]]
        small, capital = range_mask(text, _A, _Z), range_mask(text, _CAPITAL_A, _CAPITAL_Z)
        done = min(lowest_bit(~(small | capital)), end - position)
        union = (LETTER | LOWER) * ((small & first_bits(done)) > 0)
        union |= (LETTER | UPPER) * ((capital & first_bits(done)) > 0)
        position += done
        while position < end:
            code, width = decode(strings.data, position)
            union |= classes[np.uint32(code)]
            position += width
        found[i].classes = union
