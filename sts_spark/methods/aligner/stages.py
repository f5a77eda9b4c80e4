"""The stages in their order, over every pair of a batch."""

from typing import NamedTuple

from sts_spark.compiled import Array, inline, kernel, step
from sts_spark.methods.aligner import dependencies, neighbours, sequences
from sts_spark.methods.aligner.board import Board, Span, link_count, new_board, post, unpost
from sts_spark.methods.aligner.words import Words, describe
from sts_spark.methods.batch import Batch, shared


class Alignment(NamedTuple):
    partners: Array
    """For each token of the batch, the position of its first partner, or -1."""
    links: Array
    """Rows of a position in a first text, one in a second text, and a `Reason`."""


@shared
def alignment(batch: Batch) -> Alignment:
    return Alignment(*_align_pairs(describe(batch)))


@inline
def _align(words: Words, board: Board, a: Span, b: Span) -> None:
    is_parsed = len(words.edges.offsets) > 1
    sequences.link_endings(words, board, a, b)
    sequences.link_identical_runs(words, board, a, b)
    for one, other in ((a, b), (b, a)):
        sequences.link_hyphenated(words, board, one, other, 2)
        sequences.link_acronyms(words, board, one, other)
    if is_parsed:
        dependencies.link_content_by_dependency(words, board, a, b)
    neighbours.link_content_words(words, board, a, b)
    for one, other in ((a, b), (b, a)):
        sequences.link_fuller_names(words, board, one, other)
        sequences.link_hyphenated(words, board, one, other, 1)
    if is_parsed:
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
def _align_pairs(words: Words) -> tuple[Array, Array]:
    board = new_board(words)
    pairs = (len(words.offsets) - 1) // 2
    for pair in range(pairs):
        a = Span(words.offsets[pair], words.offsets[pair + 1], 0)
        b = Span(words.offsets[pairs + pair], words.offsets[pairs + pair + 1], 1)
        if not _comes_first(words, a, b):
            a, b = b, a
        for text in (a, b):
            post(words, board, text)
        _align(words, board, a, b)
        for text in (a, b):
            unpost(words, board, text)
    return board.partners, board.links[: link_count(board)]
