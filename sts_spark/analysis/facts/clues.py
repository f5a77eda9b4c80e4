"""What the comparison of facts needs to know of each canonical type."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.index import Index
from sts_spark.kernels.lazy import loaded_once
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon import function_words, quantities
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary, type_forms
from sts_spark.lexicon.relations import Contrasts
from sts_spark.text.characters import DIGIT, LETTER, LOWER, UPPER, decode
from sts_spark.text.tokens import lower_keys, lower_types, type_shapes


class Kind(IntEnum):
    WORD = 0
    UNKNOWN_WORD = 1
    LETTER = 2
    """A capital on its own."""
    CODE = 3
    COUNTING_WORD = 4
    QUANTITY = 5


CLUE = record_type(
    # A bit for each pair of neighbouring characters, and for each axis. Some share a bit.
    uint64="bigrams axes",
    int32="form parent",
    uint8="kind function role length",
    bool="ends_in_ing is_particle is_numeral",
)
READING = record_type(float64="value written", uint8="dimension")

_LONGEST = 255
_COMMON = 100
_INFLECTED = 64
_SYMBOLS = tuple(b"+#@")
_MINUS = ord("\N{MINUS SIGN}")
_I, _N, _G, _SPACE = b"ing "


class Clues(NamedTuple):
    """All but the poles are by type."""

    types: Array
    readings: Ragged
    lower: Strings
    poles: Ragged


def clues_of(types: StringTable) -> Clues:
    return Clues(_clues(types), _readings(types), lower_types(types), builtin(Contrasts).poles)


@column
def _readings(types: StringTable, new: slice) -> Ragged:
    rows = (type_shapes(types)["classes"][new] & DIGIT).nonzero()[0]
    counting = _counting_words().find_keys(lower_keys(types)[new])
    rows = np.append(rows, (counting >= 0).nonzero()[0])
    rows.sort()
    found = list(map(quantities.readings, types.strings.take(new).take(rows).to_list()))
    lengths = np.zeros(len(counting), np.int64)
    lengths[rows] = list(map(len, found))
    return Ragged.of_lengths(np.array([r for some in found for r in some], READING), lengths)


@loaded_once
def _counting_words() -> Index:
    return Index.of(Strings.of(quantities.COUNTING_WORDS))


@column
def _clues(types: StringTable, new: slice) -> Array:
    forms, dictionary, contrasts = type_forms(types)[new], builtin(Dictionary), builtin(Contrasts)
    clues, functions = np.zeros(len(forms), CLUE), function_words.entries(lower_keys(types)[new])
    offsets = _readings(types).offsets[new.start :]
    known = dictionary.counts, dictionary.profiles, contrasts.parents
    shapes, lower = type_shapes(types)[new], lower_types(types).take(new)
    _describe(lower, shapes, forms, functions, offsets, known, contrasts.poles, clues)
    return clues


@inline
def _bit(number: int) -> np.uint64:
    return np.uint64(1) << ((np.uint64(number) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(58))


@inline
def _is_emoji(code: int) -> bool:
    return 0x2600 <= code < 0x27C0 or 0x1F000 <= code < 0x20000


@kernel
def _describe(
    lower: Strings,
    shapes: Array,
    forms: Array,
    functions: Array,
    reading_offsets: Array,
    by_form: tuple[Array, Array, Array],
    poles: Ragged,
    clues: Array,
) -> None:
    counts, profiles, parents = by_form
    for i, clue in enumerate(clues):
        at, end, classes = lower.starts[i], lower.ends[i], shapes[i].classes
        clue.form = form = forms[i] if forms[i] >= 0 else len(parents) - 1
        clue.parent = parents[form]
        clue.function = functions[i].function
        clue.role = functions[i].role
        clue.length = min(end - at, _LONGEST)
        for k in span(poles.offsets, form):
            clue.axes |= _bit(poles.values[k] >> 1)
        first = second = third = 0
        has_symbol = has_space = False
        while at < end:
            code, width = decode(lower.data, at)
            first, second, third = second, third, code
            has_symbol |= code in _SYMBOLS or code == _MINUS
            has_space |= code == _SPACE
            clue.bigrams |= _bit((second << 21) | third)
            at += width
        clue.bigrams |= _bit(third << 21)
        clue.ends_in_ing = (first == _I) & (second == _N) & (third == _G)

        # The dictionary has every inflection that a rule can make, and some are only typos.
        is_known = counts[form] > 0 or (profiles[form] > 0 and not profiles[form] & _INFLECTED)
        clue.is_numeral = (classes & DIGIT) > 0 and (has_space or not shapes[i].first & LETTER)
        is_short = clue.length <= 3 - is_known and third < 0x80 and classes & LOWER
        clue.is_particle = is_short and not classes & DIGIT and counts[form] < _COMMON
        if reading_offsets[i + 1] > reading_offsets[i]:
            clue.kind = Kind.QUANTITY.value if classes & DIGIT else Kind.COUNTING_WORD.value
        elif classes & DIGIT or (has_symbol and classes & LETTER) or _is_emoji(third):
            clue.kind = Kind.CODE.value
        elif clue.length == 1 and classes & UPPER and third != _I:
            clue.kind = Kind.LETTER.value
        elif not is_known:
            clue.kind = Kind.UNKNOWN_WORD.value
