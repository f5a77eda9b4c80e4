"""The stages that choose between similar words by their parents and children in a parse."""

from itertools import product
from typing import Any

import numpy as np

from sts_spark.analysis.aligner.board import (
    Board,
    Reason,
    add_candidate,
    are_linked,
    is_free,
    link,
    rank_candidates,
    unpack,
)
from sts_spark.analysis.aligner.neighbours import candidate_score, link_candidates
from sts_spark.analysis.aligner.occurrences import BLOCK, Occurrences, Span, search_similar
from sts_spark.analysis.aligner.similarity import Token, similarity
from sts_spark.analysis.pairs import PairBatch
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, step
from sts_spark.kernels.ragged import Ragged
from sts_spark.lexicon.parser import label_id
from sts_spark.lexicon.tagger import Tag

_EDGE = record_type(int32="token", uint32="label", bool="is_parent")

_SUBJECTS, _OBJECTS = "agent nsubj xsubj", "ccomp dobj nsubjpass rel partmod"
_TIMES, _RECIPIENTS = "tmod prep_in prep_at prep_on", "iobj prep_to"
_OWNERS, _CLAUSES = "poss nn prep_of prep_in prep_at prep_for", "infmod partmod rcmod"
_PURPOSES, _MODIFIERS = "purpcl xcomp", "amod rcmod"

_TO_CHILDREN = {
    Tag.VERB: [_SUBJECTS, _OBJECTS, _TIMES, _RECIPIENTS, _PURPOSES],
    Tag.NOUN: [_OWNERS, _CLAUSES, _MODIFIERS],
}
_TO_PARENTS = {
    Tag.VERB: [_CLAUSES, _PURPOSES],
    Tag.NOUN: [_OWNERS, _SUBJECTS, _OBJECTS, _TIMES, _RECIPIENTS],
    Tag.ADJECTIVE: [_MODIFIERS],
}
_PARENT_FOR_CHILD = {
    Tag.VERB: [("cop csubj", "acomp"), ("csubj", "csubjpass")],
    Tag.NOUN: [("nsubj", _MODIFIERS), (_OBJECTS, _CLAUSES)],
    Tag.ADJECTIVE: [(_MODIFIERS, "nsubj"), ("acomp", "cop csubj")],
}


def _equivalences() -> list[tuple[int, ...]]:
    """Rows of a word class and two edges, each as whether it leads to the parent, and its label."""
    groups = [
        *((tag, 0, same, 0, same) for tag, sets in _TO_CHILDREN.items() for same in sets),
        *((tag, 1, same, 1, same) for tag, sets in _TO_PARENTS.items() for same in sets),
        *((tag, 1, up, 0, down) for tag, sets in _PARENT_FOR_CHILD.items() for up, down in sets),
        *((tag, 0, down, 1, up) for tag, sets in _PARENT_FOR_CHILD.items() for up, down in sets),
    ]
    return [
        (tag, first_up, label_id(first), second_up, label_id(second))
        for tag, first_up, firsts, second_up, seconds in groups
        for first, second in product(firsts.split(), seconds.split())
    ]


_EQUIVALENT = np.array(_equivalences(), np.int64)
_PASSES = tuple(map(int, (Tag.VERB, Tag.NOUN, Tag.ADJECTIVE, Tag.ADVERB)))
_NAME, _NOUN, _PUNCTUATION = int(Tag.NAME), int(Tag.NOUN), int(Tag.PUNCTUATION)


def edges_of(pairs: PairBatch) -> Ragged:
    """For each token of each side, its parent and then its children."""
    parse = pairs.texts.parse
    heads, labels = pairs.by_side(parse.heads).values, pairs.by_side(parse.labels).values
    children = np.flatnonzero(heads)
    parents = children + heads[children]
    edges = np.zeros(2 * len(children), _EDGE)
    edges["token"] = np.concatenate([parents, children])
    edges["label"] = np.tile(labels[children], 2)
    edges["is_parent"][: len(children)] = True
    return Ragged.grouping(edges, np.concatenate([children, parents]), len(heads))


@inline
def _word_class(token: Token) -> int:
    return _NOUN if token.tag == _NAME else token.tag


@step
def _support(tokens: Array, paraphrases: Ragged, word_class: int, p: Any, q: Any) -> float:
    """The similarity of the far ends of two edges, if their relations are equivalent."""
    alike = similarity(paraphrases, tokens[p.token], tokens[q.token])
    if not alike or p.label == q.label:
        return alike
    for row in range(len(_EQUIVALENT)):
        rule = _EQUIVALENT[row]
        is_alike = rule[0] == word_class and rule[1] == p.is_parent and rule[3] == q.is_parent
        if is_alike and rule[2] == p.label and rule[4] == q.label:
            return alike
    return 0.0


@inline
def _edges(edges: Ragged, i: int) -> slice:
    """A parent comes first. No real parse gives a word more than a block of children."""
    return slice(edges.offsets[i], min(edges.offsets[i + 1], edges.offsets[i] + BLOCK))


@inline
def _is_root(edges: Ragged, i: int) -> bool:
    own = edges.values[_edges(edges, i)]
    return len(own) == 0 or not own[0].is_parent


@step
def _link_supported(
    board: Board, paraphrases: Ragged, edges: Ragged, a: Span, b: Span, word_class: int
) -> None:
    """Link the candidates, each with the content words that support it."""
    tokens = board.tokens
    for candidate in board.candidates[: rank_candidates(board)]:
        i, j, _ = unpack(candidate, a, b)
        if not (is_free(tokens, a, i) and is_free(tokens, b, j)):
            continue
        link(board, i, j, Reason.DEPENDENCY)
        for p in edges.values[_edges(edges, i)]:
            for q in edges.values[_edges(edges, j)]:
                if (
                    is_free(tokens, a, p.token)
                    and is_free(tokens, b, q.token)
                    and tokens[p.token].is_content
                    and _support(tokens, paraphrases, word_class, p, q)
                ):
                    link(board, p.token, q.token, Reason.DEPENDENCY)


@step
def link_content_words(
    board: Board, index: Occurrences, paraphrases: Ragged, edges: Ragged, a: Span, b: Span
) -> None:
    """Verbs, nouns, adjectives, then adverbs."""
    tokens = board.tokens
    for word_class in _PASSES:
        for block in range(a.start, a.end, BLOCK):
            for i in range(block, min(block + BLOCK, a.end)):
                token = tokens[i]
                if _word_class(token) != word_class or not token.is_content or token.partner >= 0:
                    continue
                for j in index.found[: search_similar(tokens, index, paraphrases, i, b)]:
                    evidence = 1.0 * (_is_root(edges, i) and _is_root(edges, j))
                    for p in edges.values[_edges(edges, i)]:
                        for q in edges.values[_edges(edges, j)]:
                            evidence += _support(tokens, paraphrases, word_class, p, q)
                    if evidence and _word_class(tokens[j]) == word_class:
                        alike = similarity(paraphrases, token, tokens[j])
                        add_candidate(board, a, b, i, j, candidate_score(alike, evidence))
            _link_supported(board, paraphrases, edges, a, b, word_class)


@step
def link_stop_words(
    board: Board, index: Occurrences, paraphrases: Ragged, edges: Ragged, a: Span, b: Span
) -> None:
    """Equal stop words whose parents, or whose children, are linked."""
    tokens = board.tokens
    for block in range(a.start, a.end, BLOCK):
        for i in range(block, min(block + BLOCK, a.end)):
            if tokens[i].is_content or tokens[i].partner >= 0 or tokens[i].tag == _PUNCTUATION:
                continue
            for j in index.found[: search_similar(tokens, index, paraphrases, i, b)]:
                evidence = 0
                for p in edges.values[_edges(edges, i)]:
                    for q in edges.values[_edges(edges, j)]:
                        is_alike = p.is_parent == q.is_parent
                        evidence += is_alike and are_linked(tokens, p.token, q.token)
                if evidence and tokens[i].form == tokens[j].form:
                    add_candidate(board, a, b, i, j, candidate_score(1.0, evidence))
        link_candidates(board, a, b, Reason.DEPENDENCY)
