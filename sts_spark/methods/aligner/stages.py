"""The stages in their order, over every pair of a batch."""

from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, inline, kernel, step
from sts_spark.methods.aligner import dependencies, neighbours, sequences
from sts_spark.methods.aligner.board import (
    Board,
    Span,
    forget_links,
    link_count,
    new_board,
    post,
    unpost,
)
from sts_spark.methods.aligner.describing import describe
from sts_spark.methods.aligner.words import Words
from sts_spark.methods.batch import Batch, shared


@shared
def partners(batch: Batch) -> Array:
    """For each token, the position of its first partner, or -1.

    The last stages link only stop words and punctuation. No score needs them, so they do not run.
    """
    return _align_pairs(describe(batch), False)[0]


def links(batch: Batch) -> Array:
    """Rows of a position in a first text, one in a second text, and a `Reason`."""
    return _align_pairs(describe(batch), True)[1]


class _Way(NamedTuple):
    """The stages that are not symmetric run both ways, but only where they have work."""

    one: Span
    other: Span
    has_hyphens: bool
    has_acronyms: bool


@inline
def _way(words: Words, one: Span, other: Span) -> _Way:
    has_hyphens = has_acronyms = False
    for token in words.tokens[one.start : one.end]:
        has_hyphens |= token.is_hyphenated
    for token in words.tokens[other.start : other.end]:
        has_acronyms |= token.is_acronym
    return _Way(one, other, has_hyphens, has_acronyms)


@inline
def _align_content(words: Words, board: Board, ways: tuple[_Way, _Way]) -> None:
    a, b = ways[0].one, ways[0].other
    sequences.link_endings(words, board, a, b)
    sequences.link_identical_runs(words, board, a, b)
    for way in ways:
        if way.has_hyphens:
            sequences.link_hyphenated(words, board, way.one, way.other, 2)
        if way.has_acronyms:
            sequences.link_acronyms(words, board, way.one, way.other)
    if len(words.edges.offsets) > 1:
        dependencies.link_content_by_dependency(words, board, a, b)
    neighbours.link_content_words(words, board, a, b)
    for way in ways:
        sequences.link_fuller_names(words, board, way.one, way.other)
        if way.has_hyphens:
            sequences.link_hyphenated(words, board, way.one, way.other, 1)


@inline
def _align_stop_words(words: Words, board: Board, a: Span, b: Span) -> None:
    if len(words.edges.offsets) > 1:
        dependencies.link_stop_words_by_dependency(words, board, a, b)
    neighbours.link_stop_words(words, board, a, b)
    neighbours.link_gaps(words, board, a, b)


@step
def _comes_first(words: Words, a: Span, b: Span) -> bool:
    """A fixed order for the two texts, so that swapping them cannot change how ties fall."""
    if a.end - a.start != b.end - b.start:
        return a.end - a.start < b.end - b.start
    for k in range(a.end - a.start):
        first, second = words.tokens[a.start + k], words.tokens[b.start + k]
        for x, y in ((first.form, second.form), (first.lemma, second.lemma)):
            if x != y:
                return bool(words.keys[x] < words.keys[y])
    return True


@kernel
def _align_pairs(words: Words, in_full: bool) -> tuple[Array, Array]:
    board = new_board(words, len(words.tokens) if in_full else 2 * np.diff(words.offsets).max())
    pairs = (len(words.offsets) - 1) // 2
    for pair in range(pairs):
        a = Span(words.offsets[pair], words.offsets[pair + 1], 0)
        b = Span(words.offsets[pairs + pair], words.offsets[pairs + pair + 1], 1)
        if not _comes_first(words, a, b):
            a, b = b, a
        ways = _way(words, a, b), _way(words, b, a)
        searched = 1 + (ways[1].has_hyphens | ways[1].has_acronyms)
        for k in range(searched):
            post(words, board, ways[k].other)
        _align_content(words, board, ways)
        if in_full:
            _align_stop_words(words, board, a, b)
        else:
            forget_links(board)
        for k in range(searched):
            unpost(words, board, ways[k].other)
    return board.partners, board.links[: link_count(board)]
