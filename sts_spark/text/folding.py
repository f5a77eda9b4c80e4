"""Folding away what does not change a text's meaning, one character at a time.

Compatibility forms and ligatures are spelt out; accents, soft hyphens and zero-width characters go;
and each Chinese, Japanese or Korean character becomes a word. Letter case stays. The table comes
from `scripts/compile_characters.py`.
"""

from importlib.resources import files
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.lazy import loaded_once
from sts_spark.kernels.ragged import Ragged, copy
from sts_spark.kernels.simd import load_padded, lowest_bit, range_mask, store
from sts_spark.kernels.strings import Strings
from sts_spark.text.characters import BLOCK, decode

KEPT, SET_APART, FIRST_REPLACEMENT = 0, 1, 2
MOST_GROWTH = 3
"""No replacement has more than this many times the bytes of its character."""
_SPACE = ord(" ")


class _Table(NamedTuple):
    rules: Array
    """By code point."""
    data: Array
    offsets: Array
    """By rule."""


def fold(texts: Strings) -> Strings:
    """Of texts that have been through `normalise`."""
    room = np.empty(MOST_GROWTH * np.add.reduce(texts.lengths) + BLOCK, np.uint8)
    offsets = np.zeros(texts.size + 1, np.int64)
    return Strings.of_offsets(room[: _fold(texts, _table(), Ragged(room, offsets))], offsets)


@loaded_once
def _table() -> _Table:
    with (files("sts_spark.text") / "folding.npz").open("rb") as file:
        return _Table(**np.load(file))


@kernel
def _fold(texts: Strings, table: _Table, out: Ragged) -> int:
    written = 0
    for row, position in enumerate(texts.starts):
        while position < texts.ends[row]:
            text = load_padded(texts.data, position, BLOCK)
            store(out.values, written, text)
            plain = min(lowest_bit(range_mask(text, 0x80, 0xFF)), texts.ends[row] - position)
            position += plain
            written += plain
            if plain == BLOCK or position == texts.ends[row]:
                continue
            code, width = decode(texts.data, position)
            rule = table.rules[code]
            if rule >= FIRST_REPLACEMENT:
                length = table.offsets[rule + 1] - table.offsets[rule]
                copy(table.data, table.offsets[rule], length, out.values, written)
                written += length
            else:
                out.values[written] = _SPACE
                written += rule == SET_APART
                copy(texts.data, position, width, out.values, written)
                out.values[written + width] = _SPACE
                written += width + (rule == SET_APART)
            position += width
        out.offsets[row + 1] = written
    return written
