"""A second chance for the words that the aligner left: links by value and by spelling."""

from typing import Any, NamedTuple

import numpy as np

from sts_spark.analysis.aligner.board import Reason
from sts_spark.analysis.aligner.occurrences import Span
from sts_spark.analysis.aligner.stages import aligned, in_fixed_order
from sts_spark.analysis.facts import likeness
from sts_spark.analysis.facts.clues import Clues, Kind, clues_of
from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import cached_per_batch
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel, step
from sts_spark.kernels.ragged import Ragged, ahead, span
from sts_spark.kernels.simd import bit_count, prefetch, select
from sts_spark.lexicon.function_words import Function

NOTE = record_type(
    int32="left right",
    float32="spelling",
    uint8="kind function role reason",
    bool="is_anchor is_negated is_answered",
)
"""Beside each token. An *anchor* is a linked content word, and `left` and `right` are the nearest
ones. `spelling` is its greatest likeness to a leftover, where one of them is an unknown word."""

_LEFTOVER = record_type(
    int64="place",
    uint64="bigrams",
    float32="spelling",
    uint8="bigram_count kind initial classes",
    bool="may_be_short",
)
"""What the first look at two leftovers needs. `classes` has a bit each for negators and amounts."""

_AHEAD = 24
_BAND = 24
_NEAR_SPELLING = 0.4
_MOST_PARTS = 4
_PARTICLE_WEIGHT = 0.2
_NEGATOR = int(Function.NEGATOR)


class Relinked(NamedTuple):
    sides: Ragged
    notes: Array
    leftovers: Ragged
    """For each side, the words that the aligner left, and that may matter."""


@cached_per_batch
def relinked(pairs: PairBatch) -> Relinked:
    """Of canonical texts. It adds to the partners in `aligned`."""
    sides, types = aligned(pairs), pairs.texts.types
    size = len(sides.values)
    leftovers = Ragged(np.empty(size + 1, _LEFTOVER), np.zeros(len(sides.offsets), np.int64))
    found = Relinked(sides, np.zeros(size, NOTE), leftovers)
    rows = np.empty((3, likeness.LONGEST_RESPELT + 1), np.int64)
    _relink(found, clues_of(types), types.derived.keys, rows)
    return found


@inline
def band(leftovers: Ragged, one: int, place: int, other: int) -> range:
    """The other side's leftovers that lie about as far along, so that time stays linear."""
    first, end = leftovers.offsets[other], leftovers.offsets[other + 1]
    if end - first <= 2 * _BAND:
        return range(np.uint64(first), np.uint64(end))
    start = leftovers.offsets[one]
    middle = first + (np.int64(place) - start) * (end - first) // (
        leftovers.offsets[one + 1] - start
    )
    return range(np.uint64(max(first, middle - _BAND)), np.uint64(min(end, middle + _BAND)))


@inline
def link(found: Relinked, i: int, j: int, reason: Reason) -> None:
    for own, other in ((np.int64(i), np.int64(j)), (np.int64(j), np.int64(i))):
        if found.sides.values[own].partner < 0:
            found.sides.values[own].partner = other
            found.notes[own].reason = reason.value


@inline
def _link_as_one(found: Relinked, i: int, j: int, reason: Reason) -> None:
    """They are two spellings of one thing, so both get the vector of the better known."""
    link(found, i, j, reason)
    is_unknown = found.notes[i].kind == Kind.UNKNOWN_WORD.value
    better, other = (j, i) if is_unknown else (i, j)
    x, y = found.sides.values[better], found.sides.values[other]
    y.type = x.type
    y.informativeness = x.informativeness
    y.dictionary_lemma = x.dictionary_lemma
    y.is_content = x.is_content


@inline
def _list_leftovers(found: Relinked, clues: Clues, side: int) -> None:
    """Opposites that are synonyms in some other sense, as pass and fail are, lose their link."""
    (tokens, offsets), count = found.sides, found.leftovers.offsets[side]
    for i in range(np.uint64(offsets[side]), np.uint64(offsets[side + 1])):
        token, note = tokens[i], found.notes[i]
        prefetch(clues.types, ahead(tokens, i, _AHEAD).type, 1)
        clue = clues.types[token.type]
        other = tokens[np.uint64(select(token.partner < 0, np.int64(i), np.int64(token.partner)))]
        if other.lemma_stem != token.lemma_stem and likeness.are_opposite(
            clues, token.type, other.type
        ):
            token.partner = -1
        is_article = (clue.function == Function.ARTICLE.value) & (i + 1 < offsets[side + 1])
        is_article &= (clue.kind != Kind.LETTER.value) | (i == offsets[side])
        note.kind = clue.kind * (not is_article)
        note.function = clue.function * (note.kind != Kind.LETTER.value)
        note.role = clue.role
        token.informativeness *= select(clue.is_particle, _PARTICLE_WEIGHT, 1.0)
        token.is_content &= ~clue.is_particle
        token.numeral |= clue.is_numeral
        matters = token.is_content | (note.kind >= Kind.LETTER.value) | (clue.axes > 0)
        matters |= clue.function == _NEGATOR
        left = found.leftovers.values[np.uint64(count)]
        left.place = i
        left.bigrams = clue.bigrams
        left.spelling = 0
        left.bigram_count = bit_count(clue.bigrams)
        left.kind = note.kind
        left.initial = token.initial
        left.classes = (note.function == _NEGATOR) + 2 * (note.kind >= Kind.COUNTING_WORD.value)
        is_odd = (note.kind == Kind.UNKNOWN_WORD.value) | token.is_capitalised
        left.may_be_short = token.is_acronym | (
            is_odd & (clue.length <= likeness.LONGEST_ABBREVIATION)
        )
        count += matters & (token.partner < 0)
    found.leftovers.offsets[side + 1] = count


@step
def _link_parts(found: Relinked, clues: Clues, whole: int, first: int, end: int) -> bool:
    """A word to a row of others that spell it, or whose initials do: log in, United States."""
    tokens, words = found.sides.values, clues.lower
    own = tokens[whole].type
    spelt = letters = initials = 0
    for j in range(first, min(first + _MOST_PARTS, end)):
        part = tokens[j]
        if letters >= 0 and likeness.holds_at(words, own, letters, part.type):
            letters += clues.types[part.type].length
            spelt = (j + 1 - first) * (letters == clues.types[own].length)
        else:
            letters = -1
        is_initial = initials == j - first < clues.types[own].length and part.is_capitalised
        if is_initial and part.partner < 0:
            initials += part.initial == words.data[words.starts[own] + initials]
    is_acronym = tokens[whole].is_acronym and initials >= max(2, clues.types[own].length - 1)
    for j in range(first, first + (spelt or initials * is_acronym)):
        link(found, whole, j, Reason.COMPOUND if spelt else Reason.ACRONYM)
    return bool(spelt or is_acronym)


@step
def _link_spellings(found: Relinked, clues: Clues, i: int, j: int, a: Span, b: Span) -> None:
    """Of two words with one initial."""
    tokens = found.sides.values
    if clues.types[tokens[i].type].length < clues.types[tokens[j].type].length:
        i, j, a, b = j, i, b, a
    full, short = tokens[i], tokens[j]
    if _link_parts(found, clues, i, j, b.end):
        return
    if short.is_acronym and _link_parts(found, clues, j, i, a.end):
        return
    is_words = max(found.notes[i].kind, found.notes[j].kind) <= Kind.UNKNOWN_WORD.value
    is_title = short.is_capitalised and clues.types[short.type].length < 4
    may_be_short = found.notes[j].kind == Kind.UNKNOWN_WORD.value or is_title
    if is_words and may_be_short and likeness.is_abbreviation(clues.lower, short.type, full.type):
        _link_as_one(found, i, j, Reason.ABBREVIATION)


@step
def _try_link(found: Relinked, clues: Clues, i: int, j: int, a: Span, b: Span, rows: Array) -> None:
    tokens, p, q = found.sides.values, found.notes[i], found.notes[j]
    x, y = tokens[i], tokens[j]
    if x.form == y.form or p.function == q.function == _NEGATOR:
        _link_as_one(found, i, j, Reason.SAME_MEANING)
    elif min(p.kind, q.kind) >= Kind.COUNTING_WORD.value:
        if likeness.same_quantity(clues, x.type, y.type):
            _link_as_one(found, i, j, Reason.SAME_VALUE)
    elif x.initial == y.initial:
        _link_spellings(found, clues, i, j, a, b)
    if (
        max(x.partner, y.partner) < 0
        and max(p.kind, q.kind) == Kind.UNKNOWN_WORD.value
        and likeness.shared_bigrams(clues.types[x.type], clues.types[y.type]) >= _NEAR_SPELLING
        and likeness.is_misspelling(clues.lower, x.type, y.type, rows)
        and not likeness.are_opposite(clues, x.type, y.type)
    ):
        _link_as_one(found, i, j, Reason.NEAR_SPELLING)


@inline
def _is_worth_trying(x: Any, y: Any) -> bool:
    """Of two leftovers. It rules out most with no branch, and notes how alike they are spelt."""
    shared = bit_count(x.bigrams & y.bigrams)
    has_unknown = max(x.kind, y.kind) == Kind.UNKNOWN_WORD.value
    alike = np.float32(2 * shared * has_unknown) / np.float32(x.bigram_count + y.bigram_count)
    x.spelling = max(x.spelling, alike)
    y.spelling = max(y.spelling, alike)
    is_within = shared + 1 >= min(x.bigram_count, y.bigram_count)
    may_be_part = (x.initial == y.initial) & (is_within | x.may_be_short | y.may_be_short)
    return bool((alike >= _NEAR_SPELLING) | may_be_part | ((x.classes & y.classes) > 0))


@kernel
def _relink(found: Relinked, clues: Clues, keys: Array, rows: Array) -> None:
    (tokens, offsets), notes, leftovers = found
    for side in range(0, len(offsets) - 1, 2):
        for own in range(side, side + 2):
            _list_leftovers(found, clues, own)
        a, b = in_fixed_order(tokens, keys, offsets, side)
        for p in span(leftovers.offsets, side + a.side):
            x = leftovers.values[p]
            for q in band(leftovers, side + a.side, p, side + b.side):
                y = leftovers.values[q]
                if (
                    _is_worth_trying(x, y)
                    and max(tokens[x.place].partner, tokens[y.place].partner) < 0
                ):
                    _try_link(found, clues, x.place, y.place, a, b, rows)
        for p in range(leftovers.offsets[side], leftovers.offsets[side + 2]):
            x = leftovers.values[np.uint64(p)]
            notes[np.uint64(x.place)].spelling = x.spelling
