"""The stages that choose between similar words by the words around them."""

from sts_spark.compiled import inline
from sts_spark.methods.aligner.board import (
    BLOCK,
    Board,
    Reason,
    Span,
    court,
    has_rival,
    is_free,
    link,
    propose,
    rank,
    search_similar,
    unpack,
    withdraw,
)
from sts_spark.methods.aligner.words import Words, same_stem, similarity

_WINDOW = 3


@inline
def candidate_score(word_similarity: float, evidence: float) -> int:
    """The paper's 0.9 x similarity + 0.1 x evidence, in ten-thousandths."""
    return round(9000 * word_similarity + 1000 * evidence)


@inline
def _textual_evidence(words: Words, a: Span, b: Span, i: int, j: int) -> float:
    """The summed similarity of the content words near `i` to those near `j`."""
    evidence = 0.0
    for p in range(max(i - _WINDOW, a.start), min(i + _WINDOW + 1, a.end)):
        if p != i and words.tokens[p].is_content:
            for q in range(max(j - _WINDOW, b.start), min(j + _WINDOW + 1, b.end)):
                if q != j and words.tokens[q].is_content:
                    evidence += similarity(words, p, q)
    return evidence


@inline
def _place_evidence(board: Board, a: Span, b: Span, i: int, j: int) -> float:
    """Positive when `i` and `j` stand in matching places among the links made so far.

    The nearest link on each side counts, the right one double as a function word leans on what
    follows it. Lying at different fractions of the two texts counts against. The weights are
    rounded from a logistic regression on the Edinburgh++ training and MSR development sets.
    """
    left = right = 0.0
    for p in range(max(i - _WINDOW - 1, a.start), min(i + _WINDOW + 2, a.end)):
        q = board.partners[p]
        if q >= 0 and (p - i) * (q - j) > 0 and abs(q - j) <= _WINDOW + 1:
            nearness = 1 / ((p - i) * (q - j))
            left, right = (max(left, nearness), right) if p < i else (left, max(right, nearness))
    apart = abs((i - a.start) / (a.end - a.start) - (j - b.start) / (b.end - b.start))
    return 0.5 * left + right - 1.35 * apart


@inline
def link_content_words(words: Words, board: Board, a: Span, b: Span) -> None:
    """Similar content words, one to one, best supported first. No support is needed."""
    for block in range(a.start, a.end, BLOCK):
        for i in range(block, min(block + BLOCK, a.end)):
            if words.tokens[i].is_content and is_free(board, a, i):
                for j in board.found[: search_similar(words, board, i, b)]:
                    court(board, a, b, i, j)
        for proposal in board.proposals[: withdraw(board)]:
            i, j, score = unpack(proposal, a, b)
            if has_rival(board, i, j):
                evidence = _textual_evidence(words, a, b, i, j) + _place_evidence(board, a, b, i, j)
                score = candidate_score(similarity(words, i, j), evidence)
            propose(board, a, b, i, j, score)
        for proposal in board.proposals[: rank(board)]:
            i, j, _ = unpack(proposal, a, b)
            if is_free(board, a, i) and is_free(board, b, j):
                link(board, i, j, Reason.SAME_STEM if same_stem(words, i, j) else Reason.PARAPHRASE)


@inline
def _linked_share(board: Board, text: Span) -> float:
    linked = 0
    for partner in board.partners[text.start : text.end]:
        linked += partner >= 0
    return linked / (text.end - text.start)


@inline
def link_stop_words(words: Words, board: Board, a: Span, b: Span) -> None:
    """Similar stop words and punctuation that stand in matching places.

    The more of the texts is linked already, the less evidence that takes.
    """
    prior = 0.9 * min(_linked_share(board, a), _linked_share(board, b)) - 0.35
    for block in range(a.start, a.end, BLOCK):
        for i in range(block, min(block + BLOCK, a.end)):
            if not words.tokens[i].is_content and is_free(board, a, i):
                for j in board.found[: search_similar(words, board, i, b)]:
                    evidence = _place_evidence(board, a, b, i, j) + prior
                    evidence -= 0.3 * (words.tokens[i].form != words.tokens[j].form)
                    if evidence > 0:
                        propose(
                            board, a, b, i, j, candidate_score(similarity(words, i, j), evidence)
                        )
        link_proposed(board, a, b, Reason.NEIGHBOURS)


@inline
def link_gaps(words: Words, board: Board, a: Span, b: Span) -> None:
    """Unlike stop words of one class that fill the same gap between links, as "in" and "of"."""
    for i in range(a.start + 1, a.end - 1):
        j = board.partners[i - 1] + 1
        if (
            j > 0
            and is_free(board, a, i)
            and is_free(board, b, j)
            and board.partners[i + 1] == j + 1
        ):
            x, y = words.tokens[i], words.tokens[j]
            if not (x.is_content or y.is_content) and x.tag == y.tag:
                link(board, i, j, Reason.NEIGHBOURS)


@inline
def link_proposed(board: Board, a: Span, b: Span, reason: Reason) -> None:
    for proposal in board.proposals[: rank(board)]:
        i, j, _ = unpack(proposal, a, b)
        if is_free(board, a, i) and is_free(board, b, j):
            link(board, i, j, reason)
