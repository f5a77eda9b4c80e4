"""The stages in their order, over every pair of a batch."""

from typing import NamedTuple

import numpy as np

from sts_spark.analysis.aligner import dependencies, neighbours, sequences
from sts_spark.analysis.aligner.board import Board
from sts_spark.analysis.aligner.occurrences import (
    Occurrences,
    Span,
    clear,
    index_tokens,
    prefetch_paraphrases,
    room_for_occurrences,
)
from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import cached_per_batch
from sts_spark.analysis.words import describe, hyphen_parts
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel, step
from sts_spark.kernels.ragged import Ragged


@cached_per_batch
def aligned(pairs: PairBatch) -> Ragged:
    """The tokens of each side, with their `partner`s.

    The last stages link only stop words and punctuation. No score needs them, so they do not run.
    """
    sides = describe(pairs)
    _align(pairs, sides, None)
    return sides


def links(pairs: PairBatch) -> Array:
    """Records of a position on a `first` side, one on a `second`, and a `reason`."""
    return _align(pairs, describe(pairs), True)


def _align(pairs: PairBatch, sides: Ragged, in_full: bool | None) -> Array:
    """Numba compiles no code for what an argument of None rules out."""
    texts, longest = pairs.texts, np.maximum.reduce(sides.lengths, initial=0)
    paraphrases = texts.parts["paraphrases"].partners
    board = Board.of(sides.values, len(sides.values) if in_full else 2 * longest)
    _align_pairs(
        board,
        room_for_occurrences(int(longest), paraphrases),
        sides.offsets,
        texts.types.derived.keys,
        paraphrases,
        hyphen_parts(texts.types.derived),
        dependencies.edges_of(pairs) if texts.options.parse else None,
        in_full,
    )
    return board.links[: board.counts["links"][0]]


class _Way(NamedTuple):
    """The stages that are not symmetric run both ways, but only where they have work."""

    one: Span
    other: Span
    has_hyphens: bool
    has_acronyms: bool


@inline
def _way(tokens: Array, one: Span, other: Span) -> _Way:
    has_hyphens = has_acronyms = False
    for i in range(one.start, one.end):
        has_hyphens |= tokens[np.uint64(i)].is_hyphenated
    for j in range(other.start, other.end):
        has_acronyms |= tokens[np.uint64(j)].is_acronym
    return _Way(one, other, has_hyphens, has_acronyms)


@step
def _comes_first(tokens: Array, keys: Array, a: Span, b: Span) -> bool:
    if a.end - a.start != b.end - b.start:
        return a.end - a.start < b.end - b.start
    for k in range(a.end - a.start):
        first, second = tokens[a.start + k], tokens[b.start + k]
        if first.form != second.form:
            return keys[first.form] < keys[second.form]
        if first.lemma != second.lemma:
            return keys[first.lemma] < keys[second.lemma]
    return True


@inline
def in_fixed_order(tokens: Array, keys: Array, offsets: Array, side: int) -> tuple[Span, Span]:
    """The pair that starts at this side, so that swapping its texts cannot change how ties fall."""
    a = Span(offsets[side], offsets[side + 1], 0)
    b = Span(offsets[side + 1], offsets[side + 2], 1)
    return (a, b) if _comes_first(tokens, keys, a, b) else (b, a)


@kernel
def _align_pairs(
    board: Board,
    index: Occurrences,
    offsets: Array,
    keys: Array,
    paraphrases: Ragged,
    parts: Ragged,
    edges: Ragged | None,
    in_full: bool | None,
) -> None:
    tokens = board.tokens
    for side in range(0, len(offsets) - 1, 2):
        a, b = in_fixed_order(tokens, keys, offsets, side)
        prefetch_paraphrases(tokens, paraphrases, Span(offsets[side], offsets[side + 2], 0))
        ways = _way(tokens, a, b), _way(tokens, b, a)
        nodes = 0
        for k in range(1 + (ways[1].has_hyphens | ways[1].has_acronyms)):
            nodes = index_tokens(tokens, index, ways[k].other, k == 0, nodes)

        sequences.link_endings(board, a, b)
        sequences.link_identical_runs(board, index, a, b)
        for way in ways:
            if way.has_hyphens:
                sequences.link_hyphenated(board, index, parts, way.one, way.other, 2)
            if way.has_acronyms:
                sequences.link_acronyms(board, index, way.one, way.other)
        if edges is not None:
            dependencies.link_content_words(board, index, paraphrases, edges, a, b)
        neighbours.link_content_words(board, index, paraphrases, a, b)
        for way in ways:
            sequences.link_fuller_names(board, way.one)
            if way.has_hyphens:
                sequences.link_hyphenated(board, index, parts, way.one, way.other, 1)

        if in_full is None:
            board.counts[0].links = 0
        else:
            if edges is not None:
                dependencies.link_stop_words(board, index, paraphrases, edges, a, b)
            neighbours.link_stop_words(board, index, paraphrases, a, b)
            neighbours.link_gaps(board, a, b)
        clear(tokens, index, b, nodes)
