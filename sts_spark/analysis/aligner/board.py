"""The aligner's working state: the links made, and the candidates for the next ones.

Time and memory stay linear because candidates are weighed against each other a block of tokens at
a time. A text of up to `BLOCK` tokens is one block, and is aligned exactly as the paper's greedy
search would.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sts_spark.analysis.aligner.occurrences import BLOCK, Span
from sts_spark.analysis.words import LONGEST_NAME
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, step

_BITS = 21
_LAST = (1 << _BITS) - 1
_MANY = -2
_LINK = record_type(int32="first second reason")
_COUNTS = record_type(int64="links candidates")


class Reason(IntEnum):
    ENDING = 0
    IDENTICAL_RUN = 1
    HYPHENATION = 2
    ACRONYM = 3
    NAME = 4
    DEPENDENCY = 5
    SAME_STEM = 6
    PARAPHRASE = 7
    NEIGHBOURS = 8
    # The blends and `same` go on to these.
    SAME_MEANING = 9
    SAME_VALUE = 10
    NEAR_SPELLING = 11
    COMPOUND = 12
    ABBREVIATION = 13
    NEGATED_OPPOSITE = 14
    CONVERSE = 15


class Board(NamedTuple):
    tokens: Array
    """A token's `partner` is its first, or -1 while it is free. Its `competitor` is the token that
    it has been a candidate for, or -1 for none, or `_MANY`."""
    links: Array
    candidates: Array
    counts: Array

    @staticmethod
    def of(tokens: Array, linked: int) -> "Board":
        """With room for the links of that many tokens."""
        links = np.empty(LONGEST_NAME * linked, _LINK)
        return Board(tokens, links, np.empty(BLOCK * BLOCK, np.int64), np.zeros(1, _COUNTS))


@inline
def is_free(tokens: Array, text: Span, i: int) -> bool:
    return text.start <= i < text.end and tokens[np.uint64(i)].partner < 0


@inline
def are_linked(tokens: Array, i: int, j: int) -> bool:
    return tokens[i].partner == j or tokens[j].partner == i


@inline
def link(board: Board, i: int, j: int, reason: Reason) -> None:
    made = board.links[board.counts[0].links]
    made.first = min(i, j)
    made.second = max(i, j)
    made.reason = reason.value
    board.counts[0].links += 1
    if board.tokens[i].partner < 0:
        board.tokens[i].partner = j
    if board.tokens[j].partner < 0:
        board.tokens[j].partner = i


@inline
def add_candidate(board: Board, a: Span, b: Span, i: int, j: int, score: int) -> None:
    """Packed so that sorting puts high scores first, and then early positions."""
    places = ((i - a.start) << _BITS) | (j - b.start)
    board.candidates[board.counts[0].candidates] = (
        (_LAST - min(score, _LAST)) << 2 * _BITS
    ) | places
    board.counts[0].candidates += 1


@inline
def add_unscored_candidate(board: Board, a: Span, b: Span, i: int, j: int) -> None:
    """It needs a score only if it turns out to be contested."""
    first, second = board.tokens[i], board.tokens[j]
    if first.competitor != j:
        add_candidate(board, a, b, i, j, 0)
        first.competitor = j if first.competitor == -1 else _MANY
        second.competitor = i if second.competitor == -1 or second.competitor == i else _MANY


@inline
def is_contested(tokens: Array, i: int, j: int) -> bool:
    return tokens[i].competitor == _MANY or tokens[j].competitor == _MANY


@inline
def take_candidates(board: Board) -> int:
    """Say how many there are. The next one added starts a new list, in their place."""
    count = board.counts[0].candidates
    board.counts[0].candidates = 0
    return count


@inline
def unpack(candidate: int, a: Span, b: Span) -> tuple[int, int, int]:
    i, j = a.start + ((candidate >> _BITS) & _LAST), b.start + (candidate & _LAST)
    return i, j, _LAST - (candidate >> 2 * _BITS)


@step
def rank_candidates(board: Board) -> int:
    """As `take_candidates`, best first. This is Shell's sort, because NumPy's would allocate."""
    candidates = board.candidates[: take_candidates(board)]
    gap = len(candidates)
    while gap > 1:
        gap = (gap // 3) | 1
        for k in range(gap, len(candidates)):
            candidate, at = candidates[k], k
            while at >= gap and candidates[at - gap] > candidate:
                candidates[at] = candidates[at - gap]
                at -= gap
            candidates[at] = candidate
    return len(candidates)
