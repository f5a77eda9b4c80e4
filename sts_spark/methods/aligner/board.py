"""The aligner's working state: links made, links proposed, and where each word occurs.

Time and memory stay linear because tokens find their partners through lists of occurrences, and
because proposals are weighed against each other a block of tokens at a time. A text of up to
`BLOCK` tokens is one block, and is aligned exactly as the paper's greedy search would.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, allocating, inline
from sts_spark.methods.aligner.words import LONGEST_NAME, Words, similarity

BLOCK = 128
"""Also the most partners that one token is offered, which is enough for a whole block."""

_BITS = 21
_LAST = (1 << _BITS) - 1
_KEYS = 2
_MANY = -2
_LINKS, _PROPOSALS = 0, 1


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


class Span(NamedTuple):
    """One text of a pair, as positions in the batch."""

    start: int
    end: int
    side: int


class Board(NamedTuple):
    partners: Array
    """Each token's first partner, or -1 while it is free."""
    links: Array
    """Rows of two positions and a `Reason`."""
    proposals: Array
    counts: Array
    found: Array
    """The result of the last search."""
    heads: Array
    """By side and stem: the first node of its occurrences. Node `n` is token `n // 2`."""
    following: Array
    suitors: Array
    """The token that each has been proposed to, or -1 for none, or `_MANY`."""


@allocating
def new_board(words: Words, linked: int) -> Board:
    """With room for the links of that many tokens."""
    size = len(words.tokens)
    return Board(
        np.full(size, -1, np.int32),
        np.empty((LONGEST_NAME * linked, 3), np.int32),
        np.empty(BLOCK * BLOCK, np.int64),
        np.zeros(2, np.int64),
        np.empty(BLOCK, np.int32),
        np.full((2, len(words.keys)), -1, np.int32),
        np.empty(_KEYS * size, np.int32),
        np.full(size, -1, np.int32),
    )


@inline
def link_count(board: Board) -> int:
    return int(board.counts[_LINKS])


@inline
def forget_links(board: Board) -> None:
    board.counts[_LINKS] = 0


@inline
def is_free(board: Board, text: Span, i: int) -> bool:
    return bool(text.start <= i < text.end and board.partners[i] < 0)


@inline
def are_linked(board: Board, i: int, j: int) -> bool:
    return bool(board.partners[i] == j or board.partners[j] == i)


@inline
def link(board: Board, i: int, j: int, reason: Reason) -> None:
    row = board.counts[_LINKS]
    board.links[row, 0], board.links[row, 1] = min(i, j), max(i, j)
    board.links[row, 2] = reason.value
    board.counts[_LINKS] += 1
    if board.partners[i] < 0:
        board.partners[i] = j
    if board.partners[j] < 0:
        board.partners[j] = i


@inline
def propose(board: Board, a: Span, b: Span, i: int, j: int, score: int) -> None:
    """Packed so that sorting puts high scores first, and then early positions."""
    packed = ((_LAST - min(score, _LAST)) << _BITS | i - a.start) << _BITS | j - b.start
    board.proposals[board.counts[_PROPOSALS]] = packed
    board.counts[_PROPOSALS] += 1


@inline
def court(board: Board, a: Span, b: Span, i: int, j: int) -> None:
    """Propose a link with no score, as it needs one only if it turns out to have a rival."""
    if board.suitors[i] != j:
        propose(board, a, b, i, j, 0)
        board.suitors[i] = j if board.suitors[i] == -1 else _MANY
        board.suitors[j] = i if board.suitors[j] in (-1, i) else _MANY


@inline
def has_rival(board: Board, i: int, j: int) -> bool:
    return bool(board.suitors[i] == _MANY or board.suitors[j] == _MANY)


@inline
def withdraw(board: Board) -> int:
    """Say how many proposals there are. The next one starts a new list, in their place."""
    count, board.counts[_PROPOSALS] = board.counts[_PROPOSALS], 0
    return int(count)


@inline
def unpack(proposal: int, a: Span, b: Span) -> tuple[int, int, int]:
    i, j = a.start + (proposal >> _BITS & _LAST), b.start + (proposal & _LAST)
    return i, j, _LAST - (proposal >> 2 * _BITS)


@inline
def rank(board: Board) -> int:
    """As `withdraw`, with the best first. This is Shell's sort, because NumPy's would allocate."""
    proposals = board.proposals[: withdraw(board)]
    gap = len(proposals)
    while gap > 1:
        gap = gap // 3 | 1
        for k in range(gap, len(proposals)):
            proposal, at = proposals[k], k
            while at >= gap and proposals[at - gap] > proposal:
                proposals[at] = proposals[at - gap]
                at -= gap
            proposals[at] = proposal
    return len(proposals)


@inline
def post(words: Words, board: Board, text: Span) -> None:
    """List each token under the stems of its form and its lemma."""
    heads = board.heads[text.side]
    for i in range(text.end - 1, text.start - 1, -1):
        token, node = words.tokens[np.uint64(i)], np.uint64(_KEYS * i)
        board.following[node], heads[token.form_stem] = heads[token.form_stem], node
        if token.lemma_stem != token.form_stem:
            board.following[_KEYS * i + 1], heads[token.lemma_stem] = (
                heads[token.lemma_stem],
                _KEYS * i + 1,
            )


@inline
def unpost(words: Words, board: Board, text: Span) -> None:
    heads = board.heads[text.side]
    for token in words.tokens[text.start : text.end]:
        heads[token.form_stem] = heads[token.lemma_stem] = -1


@inline
def search(board: Board, text: Span, stem: int, count: int = 0) -> int:
    """Add the free tokens under a stem to the `count` in `board.found`, and unlist linked ones."""
    previous, node = -1, board.heads[np.uint64(text.side), np.uint32(stem)]
    while node >= 0 and count < BLOCK:
        if board.partners[node // _KEYS] < 0:
            board.found[count] = node // _KEYS
            previous, count = node, count + 1
        elif previous < 0:
            board.heads[text.side, stem] = board.following[node]
        else:
            board.following[previous] = board.following[node]
        node = board.following[node]
    return count


@inline
def search_similar(words: Words, board: Board, i: int, text: Span) -> int:
    """Find the free tokens of the text that are similar to token `i`, some perhaps twice."""
    token, paraphrases = words.tokens[i], words.paraphrases
    count = search(board, text, token.form_stem)
    if token.lemma_stem != token.form_stem:
        count = search(board, text, token.lemma_stem, count)
    stemmed = count
    for which, word in enumerate((token.form, token.lemma)):
        if which == 0 or word != token.form:
            for other in paraphrases.values[
                paraphrases.offsets[word] : paraphrases.offsets[word + 1]
            ]:
                count = search(board, text, words.stems[np.uint32(other)], count)
    kept = 0
    for k in range(count):
        j = board.found[kept] = board.found[k]
        is_like = words.tokens[j].is_content == token.is_content
        kept += is_like and (k < stemmed or similarity(words, i, j) > 0)
    return kept
