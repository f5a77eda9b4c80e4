"""The stages that choose between similar words by the words around them."""

from sts_spark.analysis.aligner.board import (
    Board,
    Reason,
    add_candidate,
    add_unscored_candidate,
    is_contested,
    is_free,
    link,
    rank_candidates,
    take_candidates,
    unpack,
)
from sts_spark.analysis.aligner.occurrences import BLOCK, Occurrences, Span, search_similar
from sts_spark.analysis.aligner.similarity import same_stem, similarity
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, step
from sts_spark.kernels.ragged import Ragged

_WINDOW = 3


@inline
def candidate_score(word_similarity: float, evidence: float) -> int:
    """The paper's 0.9 x similarity + 0.1 x evidence, in ten-thousandths."""
    return round(9000 * word_similarity + 1000 * evidence)


@step
def _textual_evidence(
    tokens: Array, paraphrases: Ragged, a: Span, b: Span, i: int, j: int
) -> float:
    """The summed similarity of the content words near `i` to those near `j`."""
    evidence = 0.0
    for p in range(max(i - _WINDOW, a.start), min(i + _WINDOW + 1, a.end)):
        if p != i and tokens[p].is_content:
            for q in range(max(j - _WINDOW, b.start), min(j + _WINDOW + 1, b.end)):
                if q != j and tokens[q].is_content:
                    evidence += similarity(paraphrases, tokens[p], tokens[q])
    return evidence


@step
def _place_evidence(tokens: Array, a: Span, b: Span, i: int, j: int) -> float:
    """Positive when `i` and `j` stand in matching places among the links made so far.

    The nearest link on each side counts, the right one double as a function word leans on what
    follows it. Lying at different fractions of the two texts counts against. The weights are
    rounded from a logistic regression on the Edinburgh++ training and MSR development sets.
    """
    left = right = 0.0
    for p in range(max(i - _WINDOW - 1, a.start), min(i + _WINDOW + 2, a.end)):
        q = tokens[p].partner
        if q >= 0 and (p - i) * (q - j) > 0 and abs(q - j) <= _WINDOW + 1:
            nearness = 1 / ((p - i) * (q - j))
            if p < i:
                left = max(left, nearness)
            else:
                right = max(right, nearness)
    apart = abs((i - a.start) / (a.end - a.start) - (j - b.start) / (b.end - b.start))
    return 0.5 * left + right - 1.35 * apart


@step
def link_content_words(
    board: Board, index: Occurrences, paraphrases: Ragged, a: Span, b: Span
) -> None:
    """Similar content words, one to one, best supported first. No support is needed."""
    tokens = board.tokens
    for block in range(a.start, a.end, BLOCK):
        for i in range(block, min(block + BLOCK, a.end)):
            if tokens[i].is_content and tokens[i].partner < 0:
                for j in index.found[: search_similar(tokens, index, paraphrases, i, b)]:
                    add_unscored_candidate(board, a, b, i, j)
        for candidate in board.candidates[: take_candidates(board)]:
            i, j, score = unpack(candidate, a, b)
            if is_contested(tokens, i, j):
                evidence = _textual_evidence(tokens, paraphrases, a, b, i, j)
                evidence += _place_evidence(tokens, a, b, i, j)
                score = candidate_score(similarity(paraphrases, tokens[i], tokens[j]), evidence)
            add_candidate(board, a, b, i, j, score)
        for candidate in board.candidates[: rank_candidates(board)]:
            i, j, _ = unpack(candidate, a, b)
            if tokens[i].partner < 0 and tokens[j].partner < 0:
                is_same = same_stem(tokens[i], tokens[j])
                link(board, i, j, Reason.SAME_STEM if is_same else Reason.PARAPHRASE)


@inline
def _linked_share(tokens: Array, text: Span) -> float:
    linked = 0
    for i in range(text.start, text.end):
        linked += tokens[i].partner >= 0
    return linked / (text.end - text.start)


@step
def link_stop_words(
    board: Board, index: Occurrences, paraphrases: Ragged, a: Span, b: Span
) -> None:
    """Similar stop words and punctuation that stand in matching places.

    The more of the texts is linked already, the less evidence that takes.
    """
    tokens = board.tokens
    prior = 0.9 * min(_linked_share(tokens, a), _linked_share(tokens, b)) - 0.35
    for block in range(a.start, a.end, BLOCK):
        for i in range(block, min(block + BLOCK, a.end)):
            if not tokens[i].is_content and tokens[i].partner < 0:
                for j in index.found[: search_similar(tokens, index, paraphrases, i, b)]:
                    evidence = _place_evidence(tokens, a, b, i, j) + prior
                    evidence -= 0.3 * (tokens[i].form != tokens[j].form)
                    if evidence > 0:
                        alike = similarity(paraphrases, tokens[i], tokens[j])
                        add_candidate(board, a, b, i, j, candidate_score(alike, evidence))
        link_candidates(board, a, b, Reason.NEIGHBOURS)


@step
def link_gaps(board: Board, a: Span, b: Span) -> None:
    """Unlike stop words of one class that fill the same gap between links, as "in" and "of"."""
    tokens = board.tokens
    for i in range(a.start + 1, a.end - 1):
        j = tokens[i - 1].partner + 1
        is_gap = j > 0 and tokens[i + 1].partner == j + 1
        if is_gap and is_free(tokens, a, i) and is_free(tokens, b, j):
            x, y = tokens[i], tokens[j]
            if not (x.is_content or y.is_content) and x.tag == y.tag:
                link(board, i, j, Reason.NEIGHBOURS)


@step
def link_candidates(board: Board, a: Span, b: Span, reason: Reason) -> None:
    for candidate in board.candidates[: rank_candidates(board)]:
        i, j, _ = unpack(candidate, a, b)
        if board.tokens[i].partner < 0 and board.tokens[j].partner < 0:
            link(board, i, j, reason)
