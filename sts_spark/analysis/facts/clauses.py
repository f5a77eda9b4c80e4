"""One pass over a text in place of a parser: anchors, negated clauses and roles."""

from typing import Any

import numpy as np

from sts_spark.analysis.facts.clues import Kind
from sts_spark.analysis.facts.leftovers import Relinked
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, step
from sts_spark.kernels.simd import select
from sts_spark.lexicon.function_words import AGENT, BY, PATIENT, Function
from sts_spark.lexicon.tagger import Tag

_VERB, _ADVERB = int(Tag.VERB), int(Tag.ADVERB)


@inline
def is_negator(note: Any) -> bool:
    return bool(Function.NEGATOR.value <= note.function <= Function.WEAK_NEGATOR.value)


@inline
def ends_scope(note: Any) -> bool:
    return bool(note.function >= Function.COORDINATOR.value)


@step
def find_anchors(found: Relinked, start: int, end: int) -> int:
    """Returns how many negators there are."""
    tokens, notes = found.sides.values, found.notes
    left = right = -1
    negators = 0
    for i in range(np.uint64(start), np.uint64(end)):
        token, note = tokens[i], notes[i]
        negators += is_negator(note)
        is_full = (token.is_content | (note.kind >= Kind.LETTER.value)) & (note.function == 0)
        note.is_anchor = is_full & (token.partner >= 0)
        note.left = left
        left = select(note.is_anchor, np.int64(i), left)
    for k in range(end - 1, start - 1, -1):
        notes[np.uint64(k)].right = right
        right = select(notes[np.uint64(k)].is_anchor, k, right)
    return negators


@step
def mark_negated_clauses(notes: Array, start: int, end: int) -> None:
    first, is_negated = start, False
    for i in range(start, end):
        is_negated |= is_negator(notes[i])
        if ends_scope(notes[i]) or i + 1 == end:
            for k in range(first, (i + 1) * is_negated):
                notes[k].is_negated = True
            first, is_negated = i + 1, False


@step
def assign_roles(found: Relinked, clues: Array, start: int, end: int) -> None:
    """A passive's subject is its patient. Both sides of "is" and all of a list have one role."""
    tokens, notes = found.sides.values, found.notes
    role, subject = AGENT, start
    follows_copula = follows_verb = follows_content = False
    for i in range(start, end):
        token, note = tokens[np.uint64(i)], notes[np.uint64(i)]
        function, is_verb = note.function, token.tag == _VERB
        if function == Function.PREPOSITION.value:
            role = AGENT if note.role == BY and follows_verb else note.role
        elif function == Function.COPULA.value:
            role = AGENT
        elif function == Function.BOUNDARY.value:
            role, subject = AGENT, i
        elif is_verb or (
            function == Function.ARTICLE.value and follows_content and i > subject + 1
        ):
            role = PATIENT
            has_agent = i + 1 < end and notes[i + 1].role == BY
            if is_verb and (follows_copula or has_agent) and not clues[token.type].ends_in_ing:
                for k in range(subject, i):
                    notes[k].role = PATIENT if notes[k].role == AGENT else notes[k].role
                subject = i
        note.role = role
        if token.tag != _ADVERB:
            follows_copula = function == Function.COPULA.value
            follows_verb = is_verb
            follows_content = token.is_content
