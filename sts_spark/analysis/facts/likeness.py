"""Whether two types stand for one thing, or for opposites."""

from typing import Any

import numpy as np

from sts_spark.analysis.facts.clues import Clues, Kind
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, step
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.kernels.simd import bit_count
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.quantities import MONTH, YEAR
from sts_spark.lexicon.units import DATE, NUMBER

LONGEST_RESPELT = 30

_CONVERSION_ERROR = 0.01
_SHORTEST_FOR_ONE_EDIT, _SHORTEST_FOR_TWO = 4, 8
LONGEST_ABBREVIATION = 4
_VOWELS = tuple(b"aeiou")
_ANY_WORDS_PREFIXES = tuple(int.from_bytes(p) for p in (b"un", b"non"))
_RARE_WORDS_PREFIXES = tuple(int.from_bytes(p) for p in b"in im il ir de dis anti".split())
"""In common words these are seldom negative: income, display."""


@inline
def _same_date(first: int, second: int) -> bool:
    """In the parts that both state."""
    for unit, limit in ((YEAR, YEAR), (MONTH, MONTH), (1, MONTH)):
        x, y = first // unit % limit, second // unit % limit
        if x and y and x != y:
            return False
    return True


@step
def same_quantity(clues: Clues, first: int, second: int) -> bool:
    """By any of their readings. A bare number agrees with that number of any unit."""
    readings, offsets = clues.readings
    for p in span(offsets, first):
        for q in span(offsets, second):
            x, y = readings[p], readings[q]
            if x.dimension != y.dimension:
                agree = x.written == y.written and min(x.dimension, y.dimension) == NUMBER
            elif x.dimension == DATE:
                agree = _same_date(int(x.value), int(y.value))
            else:
                is_converted = abs(x.written - y.written) > 0.1 * abs(x.written)
                agree = abs(x.value - y.value) <= is_converted * _CONVERSION_ERROR * abs(x.value)
            if agree:
                return True
    return False


@inline
def dimension(clues: Clues, of: int) -> int:
    return int(clues.readings.values[clues.readings.offsets[of]].dimension)


@inline
def shared_bigrams(x: Any, y: Any) -> np.float32:
    """Dice's coefficient, roughly."""
    both = np.float32(2 * bit_count(x.bigrams & y.bigrams))
    return both / np.float32(bit_count(x.bigrams) + bit_count(y.bigrams))


@step
def is_misspelling(words: Strings, first: int, second: int, rows: Array) -> bool:
    """By Damerau's distance. `rows` is room for three of its table's."""
    text, p, q = words.data, words.starts[first] - 1, words.starts[second] - 1
    m, n = words.ends[first] - p - 1, words.ends[second] - q - 1
    allowed = (max(m, n) >= _SHORTEST_FOR_ONE_EDIT) + (max(m, n) >= _SHORTEST_FOR_TWO)
    if abs(m - n) > allowed or max(m, n) > LONGEST_RESPELT:
        return False
    for i in range(m + 1):
        here, above, before = i % 3, (i + 2) % 3, (i + 1) % 3
        for j in range(n + 1):
            cost = i + j
            if i and j:
                cost = rows[above, j - 1] + (text[p + i] != text[q + j])
                cost = min(cost, min(rows[above, j], rows[here, j - 1]) + 1)
            if min(i, j) > 1 and text[p + i] == text[q + j - 1] and text[p + i - 1] == text[q + j]:
                cost = min(cost, rows[before, j - 2] + 1)
            rows[here, j] = cost
    return bool(rows[m % 3, n] <= allowed)


@step
def is_abbreviation(words: Strings, short: int, full: int) -> bool:
    """Its start, or its first letter and some later consonants: Prof, Ltd."""
    text, at, start = words.data, words.starts[short], words.starts[full]
    length = words.ends[short] - at
    if not 2 <= length <= LONGEST_ABBREVIATION or words.ends[full] - start < length + 2:
        return False
    has_skipped = has_vowel = False
    for k in range(start, words.ends[full]):
        if at < words.ends[short] and text[at] == text[k]:
            has_vowel |= k > start and text[k] in _VOWELS
            at += 1
        elif at < words.ends[short]:
            has_skipped = True
    is_spelt = at == words.ends[short] and text[words.starts[short]] == text[start]
    return bool(is_spelt and not (has_skipped and has_vowel))


@step
def holds_at(words: Strings, whole: int, offset: int, part: int) -> bool:
    start, length = words.starts[whole] + offset, words.ends[part] - words.starts[part]
    if start + length > words.ends[whole]:
        return False
    for k in range(length):  # noqa: SIM110
        if words.data[start + k] != words.data[words.starts[part] + k]:
            return False
    return True


@step
def _is_negative_of(clues: Clues, longer: int, shorter: int) -> bool:
    extra = np.int64(clues.types[longer].length) - clues.types[shorter].length
    if clues.types[shorter].length < 3 or not holds_at(clues.lower, longer, extra, shorter):
        return False
    prefix = 0
    for k in range(extra):
        prefix = (prefix << 8) | clues.lower.data[clues.lower.starts[longer] + k]
    is_rare = clues.types[longer].kind == Kind.UNKNOWN_WORD.value
    return bool(prefix in _ANY_WORDS_PREFIXES or (is_rare and prefix in _RARE_WORDS_PREFIXES))


@step
def _have_opposite_poles(poles: Ragged, first: int, second: int) -> bool:
    for p in span(poles.offsets, first):
        for q in span(poles.offsets, second):
            if poles.values[p] ^ poles.values[q] == 1:
                return True
    return False


@inline
def are_opposite(clues: Clues, first: int, second: int) -> bool:
    x, y = clues.types[first], clues.types[second]
    if x.axes & y.axes and _have_opposite_poles(clues.poles, x.form, y.form):
        return True
    longer, shorter = (first, second) if x.length > y.length else (second, first)
    extra = abs(np.int64(x.length) - y.length)
    return bool(
        2 <= extra <= 4 and shared_bigrams(x, y) > 0.5 and _is_negative_of(clues, longer, shorter)
    )
