"""Folded texts cut into *phrases*: single tokens, and the runs that must be read together."""

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.index import Index
from sts_spark.kernels.lazy import loaded_once
from sts_spark.kernels.ragged import Ragged, ahead
from sts_spark.kernels.simd import first_bits, load_padded, lowest_bit, range_mask
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon import rewriting
from sts_spark.lexicon.rewriting import (
    CLOSES,
    HAS_DIGITS,
    HEAD,
    IS_REWRITTEN,
    JOINS,
    OPENS,
    STARTS,
    TAIL,
    TAKES_LEFT,
    TAKES_RIGHT,
)
from sts_spark.text.characters import BLOCK, CHARACTERS, LETTER
from sts_spark.text.folding import fold
from sts_spark.text.moses import moses_spans
from sts_spark.text.tokens import Tokens, lower_types, remembered_types

_MOST_TOKENS = 16
_LONGEST_REWRITTEN = 2000
_ZERO, _NINE, _A, _Z, _PERIOD, _HYPHEN, _SPACE = b"09az.- "
_FREE = tuple(b"free")
_THAI_AND_KIN = (0xE0, 0xE1)
"""The first bytes of the scripts without spaces that folding leaves whole."""


def find_phrases(texts: Strings) -> Tokens:
    table, folded = remembered_types("canonical"), fold(texts)
    _split_at_hyphens(folded, CHARACTERS.classes)
    spans, offsets = moses_spans(folded)
    ids = table.add(spans)
    starts, ends, places = np.empty((3, len(ids)), np.int64)
    runs = Strings(spans.data, starts, ends)
    if count := _gather_phrases(Ragged(ids, offsets), spans, phrase_parts(table), runs, places):
        ids[places[:count]] = table.add(runs.take(slice(count)))
    return Tokens(table, ids[: offsets[-1]], offsets)


@loaded_once
def _listed_parts() -> tuple[Index, Array]:
    parts = rewriting.parts_in_phrases()
    return Index.of(Strings.of(parts)), np.array([*parts.values(), 0], np.uint16)


@column
def phrase_parts(phrases: StringTable, new: slice) -> Array:
    index, listed = _listed_parts()
    data, starts, ends = lower_types(phrases).take(new)
    is_abbreviation = (ends - starts > 1) & (data.take(ends - 1, mode="clip") == _PERIOD)
    parts = listed.take(index.find(Strings(data, starts, ends - is_abbreviation)))
    _add_parts_by_spelling(phrases.strings.take(new), parts)
    return parts


@kernel
def _split_at_hyphens(texts: Strings, classes: Array) -> None:
    """In place, between letters. One before "free" stays, as it negates."""
    data = texts.data
    for row, start in enumerate(texts.starts):
        for block in range(start + 1, texts.ends[row] - 1, BLOCK):
            hyphens = range_mask(load_padded(data, block, BLOCK), _HYPHEN, _HYPHEN)
            hyphens &= first_bits(texts.ends[row] - 1 - block)
            while hyphens:
                at = block + lowest_bit(hyphens)
                hyphens &= hyphens - np.uint64(1)
                is_free = at + len(_FREE) < texts.ends[row]
                for k, letter in enumerate(_FREE):
                    is_free = is_free and data[at + 1 + k] == letter
                if classes[data[at - 1]] & classes[data[at + 1]] & LETTER and not is_free:
                    data[at] = _SPACE


@kernel
def _add_parts_by_spelling(phrases: Strings, parts: Array) -> None:
    for i, start in enumerate(phrases.starts):
        digits = others = 0
        for at in range(start, phrases.ends[i]):
            byte = phrases.data[np.uint64(at)]
            if byte == _SPACE:  # Most runs are amounts.
                parts[i] |= STARTS
            digits += _ZERO <= byte <= _NINE
            others += (byte < 0x80 and not _A <= (byte | 32) <= _Z) or byte in _THAI_AND_KIN
        length = phrases.ends[i] - start
        if digits:
            parts[i] |= STARTS | HAS_DIGITS
        is_plain_code = others == digits and not _ZERO <= phrases.data[start] <= _NINE
        if others and digits < length and 1 < length <= _LONGEST_REWRITTEN and not is_plain_code:
            parts[i] |= IS_REWRITTEN


@inline
def _are_bound(before: int, after: int) -> bool:
    is_set_phrase = ((before & HEAD) > 0) & ((after & TAIL) > 0)
    return is_set_phrase | (((before & TAKES_RIGHT) | (after & TAKES_LEFT)) > 0)


@inline
def _phrase_end(ids: Array, parts: Array, first: int, end: int) -> int:
    """One more than the last token of the phrase that starts here."""
    last, has_reason = first, (parts[ids[first]] & STARTS) > 0
    may_open = (parts[ids[first]] & OPENS) > 0
    for i in range(first + 1, min(end, first + _MOST_TOKENS)):
        part, before = parts[ids[i]], parts[ids[i - 1]]
        is_taken = last == i - 1 and _are_bound(before, part)
        if is_taken or (has_reason and part & (STARTS | CLOSES)) or (may_open and part & STARTS):
            last = i
            has_reason |= (part & STARTS) > 0
        elif not (has_reason or may_open) or not part & (JOINS | OPENS):
            break
    return last + 1


@kernel
def _gather_phrases(
    texts: Ragged, spans: Strings, parts: Array, runs: Strings, places: Array
) -> int:
    """In place, leave one id for each phrase. List the spans and places of those that are runs."""
    ids, offsets = texts
    kept = count = i = 0
    for text in range(len(offsets) - 1):
        end = offsets[text + 1]
        while i < end:
            part, following = parts[ids[np.uint64(i)]], parts[ahead(ids, i, 1)]
            after = i + 1
            may_go_on = ((part & (STARTS | OPENS)) > 0) & (following > 0)
            if may_go_on | _are_bound(part, following):
                after = _phrase_end(ids, parts, i, end)
            if after > i + 1:
                runs.starts[count], runs.ends[count] = spans.starts[i], spans.ends[after - 1]
                places[count] = kept
                count += 1
            ids[kept] = ids[i]
            kept += 1
            i = after
        offsets[text + 1] = kept
    return count
