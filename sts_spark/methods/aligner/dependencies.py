"""The stages that choose between similar words by their parents and children in a parse."""

from itertools import product

import numpy as np

from sts_spark.compiled import inline, step
from sts_spark.lexicon.parser import label_id
from sts_spark.lexicon.tagger import Tag
from sts_spark.methods.aligner.board import (
    BLOCK,
    Board,
    Reason,
    Span,
    are_linked,
    is_free,
    link,
    propose,
    rank,
    search_similar,
    unpack,
)
from sts_spark.methods.aligner.neighbours import candidate_score, link_proposed
from sts_spark.methods.aligner.words import Words, similarity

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


@inline
def _word_class(words: Words, i: int) -> int:
    return _NOUN if words.tokens[i].tag == _NAME else int(words.tokens[i].tag)


@step
def _support(words: Words, word_class: int, first: int, second: int) -> float:
    """The similarity of the far ends of two edges, if their relations are equivalent."""
    p, q = words.edges.values[first], words.edges.values[second]
    alike = similarity(words, p.token, q.token)
    if not alike or p.label == q.label:
        return alike
    for row in range(len(_EQUIVALENT)):
        rule = _EQUIVALENT[row]
        if (rule[0], rule[1], rule[3]) == (word_class, p.is_parent, q.is_parent):  # noqa: SIM102
            if rule[2] == p.label and rule[4] == q.label:
                return alike
    return 0.0


@inline
def _edges(words: Words, i: int) -> range:
    """A parent comes first. No real parse gives a word more than a block of children."""
    return range(
        words.edges.offsets[i], min(words.edges.offsets[i + 1], words.edges.offsets[i] + BLOCK)
    )


@inline
def _is_root(words: Words, i: int) -> bool:
    first = words.edges.offsets[i]
    return bool(first == words.edges.offsets[i + 1] or not words.edges.values[first].is_parent)


@step
def _link_class(words: Words, board: Board, a: Span, b: Span, block: int, word_class: int) -> None:
    for i in range(block, min(block + BLOCK, a.end)):
        if (
            _word_class(words, i) == word_class
            and words.tokens[i].is_content
            and is_free(board, a, i)
        ):
            for j in board.found[: search_similar(words, board, i, b)]:
                evidence = 1.0 * (_is_root(words, i) and _is_root(words, j))
                for first in _edges(words, i):
                    for second in _edges(words, j):
                        evidence += _support(words, word_class, first, second)
                if evidence and _word_class(words, j) == word_class:
                    propose(board, a, b, i, j, candidate_score(similarity(words, i, j), evidence))
    for proposal in board.proposals[: rank(board)]:
        i, j, _ = unpack(proposal, a, b)
        if not (is_free(board, a, i) and is_free(board, b, j)):
            continue
        link(board, i, j, Reason.DEPENDENCY)
        for first in _edges(words, i):
            for second in _edges(words, j):
                p, q = words.edges.values[first].token, words.edges.values[second].token
                both_free = is_free(board, a, p) and is_free(board, b, q)
                if (
                    both_free
                    and words.tokens[p].is_content
                    and _support(words, word_class, first, second)
                ):
                    link(board, p, q, Reason.DEPENDENCY)


@step
def link_content_by_dependency(words: Words, board: Board, a: Span, b: Span) -> None:
    """Verbs, nouns, adjectives, then adverbs, each with the content words that support it."""
    for word_class in _PASSES:
        for block in range(a.start, a.end, BLOCK):
            _link_class(words, board, a, b, block, word_class)


@step
def link_stop_words_by_dependency(words: Words, board: Board, a: Span, b: Span) -> None:
    """Equal stop words whose parents, or whose children, are linked."""
    for block in range(a.start, a.end, BLOCK):
        for i in range(block, min(block + BLOCK, a.end)):
            if words.tokens[i].is_content or not is_free(board, a, i):
                continue
            for j in board.found[: search_similar(words, board, i, b)]:
                evidence = 0
                for first in _edges(words, i):
                    for second in _edges(words, j):
                        p, q = words.edges.values[first], words.edges.values[second]
                        evidence += p.is_parent == q.is_parent and are_linked(
                            board, p.token, q.token
                        )
                is_word = words.tokens[i].tag != _PUNCTUATION
                if evidence and is_word and words.tokens[i].form == words.tokens[j].form:
                    propose(board, a, b, i, j, candidate_score(similarity(words, i, j), evidence))
        link_proposed(board, a, b, Reason.DEPENDENCY)
