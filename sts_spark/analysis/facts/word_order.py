"""How far the linked words of two texts have kept their company."""

import numpy as np

from sts_spark.analysis.facts.conflicts import findings
from sts_spark.analysis.facts.leftovers import Relinked, relinked
from sts_spark.analysis.pairs import PairBatch
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.lexicon.function_words import Function
from sts_spark.lexicon.tagger import Tag

MOVES = record_type(
    float32="new_left new_right new_both crossings takeovers new_roles moved_names moved_verbs"
)
"""Counts of anchors. One that *takes over* stands where another did, between the same words."""

_EDGE = -1
_VERB = int(Tag.VERB)


def moves(pairs: PairBatch) -> Array:
    """For each pair of canonical texts: those of the words outside lists, and of those in them."""
    findings(pairs)
    counts = np.zeros((pairs.size, 2), MOVES)
    _count(relinked(pairs), counts)
    return counts


@inline
def _beside(found: Relinked, side: int, i: int, step: int) -> int:
    """The next word in one direction, articles and quotes aside."""
    tokens, offsets = found.sides
    at = i + step
    while offsets[side] <= at < offsets[side + 1]:
        function = found.notes[at].function
        if function != Function.ARTICLE.value and (
            tokens[at].is_word or function == Function.COORDINATOR.value
        ):
            return at
        at += step
    return _EDGE


@inline
def _differ(tokens: Array, i: int, j: int) -> bool:
    if i == _EDGE or j == _EDGE:
        return i != j
    return bool(tokens[i].lemma != tokens[j].lemma and tokens[i].partner != j)


@inline
def _is_in_list(found: Relinked, i: int) -> bool:
    return i != _EDGE and found.notes[i].function == Function.COORDINATOR.value


@kernel
def _count(found: Relinked, counts: Array) -> None:
    (tokens, offsets), notes = found.sides, found.notes
    for side in range(len(offsets) - 1):
        for i in range(offsets[side], offsets[side + 1]):
            if not notes[i].is_anchor:
                continue
            j = tokens[i].partner
            left, right = _beside(found, side, i, -1), _beside(found, side, i, 1)
            other_left, other_right = (
                _beside(found, side ^ 1, j, -1),
                _beside(found, side ^ 1, j, 1),
            )
            has_new_left = _differ(tokens, left, other_left)
            has_new_right = _differ(tokens, right, other_right)
            is_listed = _is_in_list(found, left) or _is_in_list(found, right)
            is_listed &= _is_in_list(found, other_left) or _is_in_list(found, other_right)
            own = counts[side >> 1, np.int64(is_listed)]
            own.new_roles += notes[i].role != notes[j].role
            if not (has_new_left or has_new_right):
                continue
            own.new_left += has_new_left
            own.new_right += has_new_right
            own.new_both += has_new_left & has_new_right
            own.crossings += notes[i].right >= 0 and tokens[notes[i].right].partner < j
            own.moved_names += tokens[i].is_capitalised & has_new_left & has_new_right
            own.moved_verbs += (tokens[i].tag == _VERB) & has_new_left & has_new_right
            for near, step, is_new in ((left, 1, has_new_left), (right, -1, has_new_right)):
                if is_new and near != _EDGE and tokens[near].partner >= 0:
                    rival = _beside(found, side ^ 1, tokens[near].partner, step)
                    own.takeovers += rival != _EDGE and notes[rival].is_anchor
