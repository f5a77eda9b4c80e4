"""The conflicts between two texts: what one states where the other states something else."""

from enum import IntEnum
from typing import Any

import numpy as np

from sts_spark.analysis.aligner.board import Reason, are_linked
from sts_spark.analysis.aligner.occurrences import Span
from sts_spark.analysis.aligner.stages import in_fixed_order
from sts_spark.analysis.facts import clauses, likeness
from sts_spark.analysis.facts.clues import Clues, Kind, clues_of
from sts_spark.analysis.facts.leftovers import Relinked, band, link, relinked
from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import cached_per_batch
from sts_spark.analysis.words import LONGEST_NAME
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel, step
from sts_spark.lexicon.function_words import THAN, Function
from sts_spark.lexicon.tagger import Tag


class Conflict(IntEnum):
    """The surest come first."""

    QUANTITY = 0
    CODE = 1
    NEGATION = 2
    OPPOSITE = 3
    NAME = 4
    ROLE = 5
    SIBLING = 6
    SUBSTITUTION = 7
    STRAY_NEGATION = 8


SURE = int(Conflict.SIBLING)
"""How many kinds are conflicts. The others are only signs of one."""
FINDING = record_type(int32="count first second")
"""How often a pair has a conflict of one kind, and the places of the first one's words."""

_NONE = len(Conflict)
_FEW_LEFTOVERS = 2
_FOCUS = 2
"""A negator is about one of the next this many content words."""
_LONGEST_SCOPE = 12
_REMEMBERED = 8
_VERB = int(Tag.VERB)


@cached_per_batch
def findings(pairs: PairBatch) -> Array:
    """For each pair of canonical texts and each `Conflict`. It links opposites that cancel out."""
    found, types = np.zeros((pairs.size, len(Conflict)), FINDING), pairs.texts.types
    moved = np.empty(_REMEMBERED, np.int64)
    _find(relinked(pairs), clues_of(types), types.derived.keys, moved, found)
    return found


@inline
def _record(findings: Array, conflict: int, first: int, second: int) -> None:
    finding = findings[conflict]
    if not finding.count:
        finding.first = min(first, second)
        finding.second = max(first, second)
    finding.count += 1


@inline
def _correspond(tokens: Array, i: int, j: int) -> bool:
    """Of anchors, where -1 is the edge of the text."""
    return i == j if min(i, j) < 0 else are_linked(tokens, i, j)


@inline
def _is_name(token: Any, clue: Any, note: Any) -> bool:
    """A short first word may be another language's article."""
    if token.is_acronym:
        return bool(clue.length <= LONGEST_NAME)
    is_doubtful = note.left < 0 and clue.length < 3 + (note.kind == Kind.UNKNOWN_WORD.value)
    return bool(token.is_capitalised and (token.is_proper or token.name_type) and not is_doubtful)


@inline
def _has_meaning(token: Any, note: Any) -> bool:
    return bool(token.is_content and note.function in (0, Function.WEAK_NEGATOR.value))


@inline
def _conflict(found: Relinked, clues: Clues, i: int, j: int, are_few: bool) -> int:
    """Between two leftovers. Most kinds need them to stand in the same place."""
    tokens, p, q = found.sides.values, found.notes[i], found.notes[j]
    x, y = tokens[i], tokens[j]
    neighbours = _correspond(tokens, p.left, q.left) + _correspond(tokens, p.right, q.right)
    low, high = min(p.kind, q.kind), max(p.kind, q.kind)
    if low == Kind.QUANTITY.value:
        is_comparable = likeness.dimension(clues, x.type) == likeness.dimension(clues, y.type)
        return Conflict.QUANTITY.value if is_comparable or neighbours or are_few else _NONE
    if low == high == Kind.CODE.value:
        return Conflict.CODE.value
    if not (neighbours or are_few):
        return _NONE
    if high <= Kind.UNKNOWN_WORD.value:
        are_full = _has_meaning(x, p) and _has_meaning(y, q)
        is_placed = are_full or (neighbours == 2 and not (x.is_content and y.is_content))
        if is_placed and likeness.are_opposite(clues, x.type, y.type):
            return Conflict.OPPOSITE.value
        if not are_full:
            return _NONE
        names = _is_name(x, clues.types[x.type], p) + _is_name(y, clues.types[y.type], q)
        are_titles = x.is_capitalised and y.is_capitalised and min(p.left, q.left) >= 0
        if names + (are_titles and neighbours == 2) >= 2:
            return Conflict.NAME.value
        parent = clues.types[x.type].parent
        if parent >= 0 and parent == clues.types[y.type].parent and x.tag != _VERB:
            return Conflict.SIBLING.value
    elif low >= Kind.COUNTING_WORD.value:
        return Conflict.QUANTITY.value if neighbours else _NONE
    elif low >= Kind.LETTER.value and neighbours and Kind.COUNTING_WORD.value not in (low, high):
        return Conflict.CODE.value
    is_swapped = neighbours == 2 and _has_meaning(x, p) and _has_meaning(y, q)
    return Conflict.SUBSTITUTION.value if is_swapped else _NONE


@step
def _compare_leftovers(
    found: Relinked, clues: Clues, one: int, other: int, are_few: bool, findings: Array
) -> None:
    (tokens, _), notes, leftovers = found
    for p in range(leftovers.offsets[one], leftovers.offsets[one + 1]):
        i = leftovers.values[p].place
        if tokens[i].partner >= 0:
            continue
        best, rival = _NONE, -1
        for q in band(leftovers, one, p, other):
            j = leftovers.values[q].place
            if tokens[j].partner < 0 and not notes[j].is_answered:
                conflict = _conflict(found, clues, i, j, are_few)
                if conflict < best:
                    best, rival = conflict, j
        if best == _NONE:
            continue
        notes[i].is_answered = notes[rival].is_answered = True
        is_opposite, swap = best == Conflict.OPPOSITE.value, findings[Conflict.ROLE.value]
        if is_opposite and _cancels(found, i, rival):
            link(found, i, rival, Reason.NEGATED_OPPOSITE)
        elif (
            is_opposite and swap.count and THAN in (notes[swap.first].role, notes[swap.second].role)
        ):
            link(found, i, rival, Reason.CONVERSE)
            swap.count -= 1
        else:
            _record(findings, best, i, rival)


@inline
def _cancels(found: Relinked, i: int, j: int) -> bool:
    """Whether just one of two opposites is negated, by a word other than itself."""
    p, q = found.notes[i], found.notes[j]
    return bool(
        p.is_negated != q.is_negated and not (clauses.is_negator(p) or clauses.is_negator(q))
    )


@step
def _check_negators(found: Relinked, text: Span, findings: Array) -> None:
    """Each needs an answer in the other text: a negated clause, or an opposite."""
    tokens, notes = found.sides.values, found.notes
    for i in range(text.start, text.end):
        if not clauses.is_negator(notes[i]) or notes[i].is_answered:
            continue
        focus, seen, answer = -1, 0, -1
        for k in range(i + 1, min(i + _LONGEST_SCOPE, text.end)):
            if clauses.ends_scope(notes[k]) or seen > _FOCUS:
                break
            if notes[k].reason == Reason.NEGATED_OPPOSITE.value:
                answer = tokens[k].partner
            if focus < 0 and seen < _FOCUS and notes[k].is_anchor:
                focus = k
            seen += tokens[k].is_content
        is_firm = notes[i].function == Function.NEGATOR.value
        if not seen and is_firm and notes[i].left >= 0 and notes[notes[i].left].is_negated:
            focus = notes[i].left
        if answer >= 0:
            link(found, i, answer, Reason.NEGATED_OPPOSITE)
        elif tokens[i].partner >= 0 and tokens[i].is_content and not is_firm:
            continue
        elif focus >= 0 and not notes[tokens[focus].partner].is_negated:
            _record(findings, Conflict.NEGATION.value, i, tokens[focus].partner)
        elif focus < 0 and is_firm and tokens[i].partner < 0:
            _record(findings, Conflict.STRAY_NEGATION.value, i, i)


@step
def _check_spare_negator(found: Relinked, text: Span, other: Span, findings: Array) -> None:
    """Of texts with the same content. In a clause that is negated already, one more counts too."""
    tokens, notes = found.sides.values, found.notes
    for j in range(other.start, other.end):
        may_answer = clauses.is_negator(notes[j]) or clauses.ends_scope(notes[j])
        if may_answer and tokens[j].partner < 0 and tokens[j].is_word:
            return
    for i in range(text.start, text.end):
        is_spare = tokens[i].partner < 0 and not notes[i].is_answered and notes[i].right >= 0
        if is_spare and notes[i].function == Function.NEGATOR.value:
            _record(findings, Conflict.NEGATION.value, i, tokens[notes[i].right].partner)
            return


@step
def _check_roles(found: Relinked, text: Span, moved: Array, findings: Array) -> None:
    """Two anchors conflict if they have taken each other's roles, or each other's nouns."""
    tokens, notes = found.sides.values, found.notes
    count = 0
    for i in range(text.start, text.end):
        is_foreign = notes[i].kind == Kind.UNKNOWN_WORD.value and not tokens[i].is_capitalised
        if is_foreign or not notes[i].is_anchor:
            continue
        j = tokens[i].partner
        if notes[i].role != notes[j].role and tokens[i].tag != _VERB:
            for k in moved[: min(count, _REMEMBERED)]:
                if (
                    notes[k].role == notes[j].role
                    and notes[tokens[k].partner].role == notes[i].role
                ):
                    _record(findings, Conflict.ROLE.value, k, i)
                    count = -1
                    break
            moved[count % _REMEMBERED] = i
            count += 1
        if notes[i].right == i + 1 and (
            j + 1 == len(tokens) or not are_linked(tokens, i + 1, j + 1)
        ):
            k = _rival_modifier(found, i, j)
            if k > i and tokens[k].form != tokens[i].form:
                _record(findings, Conflict.ROLE.value, i, k)


@inline
def _rival_modifier(found: Relinked, i: int, j: int) -> int:
    """The word that has taken the next word from `i`, and given it its own. Or -1."""
    tokens, notes = found.sides.values, found.notes
    if notes[j].right != j + 1:
        is_mirrored = notes[i + 1].right == i + 2 and tokens[i + 1].partner == j - 1
        return i + 2 if is_mirrored and tokens[i + 2].partner == j - 2 else -1
    k: int = tokens[j + 1].partner - 1
    is_exchanged = k > i and notes[k].is_anchor and tokens[k].partner + 1 == tokens[i + 1].partner
    return k if is_exchanged and tokens[k + 1].form != tokens[i + 1].form else -1


@inline
def _content_counts(tokens: Array, text: Span) -> tuple[int, int]:
    """Of the linked and the free."""
    linked = free = 0
    for i in range(np.uint64(text.start), np.uint64(text.end)):
        linked += tokens[i].is_content & (tokens[i].partner >= 0)
        free += tokens[i].is_content & (tokens[i].partner < 0)
    return linked, free


@kernel
def _find(found: Relinked, clues: Clues, keys: Array, moved: Array, findings: Array) -> None:
    tokens, offsets = found.sides
    for pair in range(len(findings)):
        a, b = in_fixed_order(tokens, keys, offsets, 2 * pair)
        (linked, free_in_a), (_, free_in_b) = _content_counts(tokens, a), _content_counts(tokens, b)
        if min(free_in_a, free_in_b) > _FEW_LEFTOVERS + linked:
            continue  # They are about different things, and so cannot conflict.
        negators = 0
        for text in (a, b):
            if clauses.find_anchors(found, text.start, text.end):
                clauses.mark_negated_clauses(found.notes, text.start, text.end)
                negators += 1
            clauses.assign_roles(found, clues.types, text.start, text.end)
        _check_roles(found, a, moved, findings[pair])
        one, are_few = 2 * pair + a.side, max(free_in_a, free_in_b) <= _FEW_LEFTOVERS
        _compare_leftovers(found, clues, one, one ^ 1, are_few, findings[pair])
        for text in (a, b):
            if negators:
                _check_negators(found, text, findings[pair])
        is_same_content = negators and free_in_a + free_in_b <= 1
        for text, other in ((a, b), (b, a)):
            if is_same_content and not findings[pair, Conflict.NEGATION.value].count:
                _check_spare_negator(found, text, other, findings[pair])
