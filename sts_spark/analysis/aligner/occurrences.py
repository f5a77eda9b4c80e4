"""Where each stem and each word with paraphrases occurs in a pair, so that searches are linear."""

from typing import NamedTuple

import numpy as np

from sts_spark.analysis.aligner.similarity import may_paraphrase
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, step
from sts_spark.kernels.int_map import EMPTY, int_map, slot_for
from sts_spark.kernels.ragged import Ragged, ahead, span
from sts_spark.kernels.simd import prefetch

BLOCK = 128
"""The most partners that one token is offered, and the most tokens that compete at once."""

_NODE = record_type(int32="token next slot")
_STEM, _PARAPHRASE = 0, 2
_AHEAD = 32


class Span(NamedTuple):
    """One text of a pair, as positions among the tokens."""

    start: int
    end: int
    side: int


class Occurrences(NamedTuple):
    heads: Array
    """From a key to the first node of its list."""
    nodes: Array
    is_present: Array
    """By row of the paraphrases: a quick way to rule most of them out."""
    found: Array
    """The result of the last search."""


def room_for_occurrences(longest_text: int, paraphrases: Ragged) -> Occurrences:
    most = 6 * longest_text
    is_present = np.zeros(paraphrases.size + 1, np.bool_)
    return Occurrences(int_map(most), np.empty(most, _NODE), is_present, np.empty(BLOCK, np.int32))


@inline
def _add_node(index: Occurrences, key: int, token: int, count: int) -> int:
    slot = slot_for(index.heads, key)
    head, node = index.heads[slot], index.nodes[np.uint64(count)]
    node.token = token
    node.next = head.value
    node.slot = slot
    head.key = key
    head.value = count
    return count + 1


@step
def index_tokens(
    tokens: Array, index: Occurrences, text: Span, with_paraphrases: bool, count: int
) -> int:
    """List each token under its form and its lemma. `count` is the number of nodes in use."""
    for i in range(text.end - 1, text.start - 1, -1):
        token = tokens[np.uint64(i)]
        count = _add_node(index, 4 * token.form_stem + _STEM + text.side, i, count)
        if token.lemma_stem != token.form_stem:
            count = _add_node(index, 4 * token.lemma_stem + _STEM + text.side, i, count)
        if with_paraphrases:
            index.is_present[token.form_paraphrases] = True
            index.is_present[token.lemma_paraphrases] = True
            if token.form_paraphrases >= 0:
                count = _add_node(index, 4 * token.form_paraphrases + _PARAPHRASE, i, count)
            if token.lemma != token.form and token.lemma_paraphrases >= 0:
                count = _add_node(index, 4 * token.lemma_paraphrases + _PARAPHRASE, i, count)
    return count


@inline
def prefetch_paraphrases(tokens: Array, paraphrases: Ragged, text: Span) -> None:
    """Of a text whose turn is coming, and the offsets of those of later tokens."""
    for i in range(text.start, text.end):
        prefetch(paraphrases.offsets, ahead(tokens, i, _AHEAD).form_paraphrases, 1)
        prefetch(paraphrases.offsets, ahead(tokens, i, _AHEAD).lemma_paraphrases, 1)
        prefetch(paraphrases.values, paraphrases.offsets[tokens[i].form_paraphrases], 1)
        prefetch(paraphrases.values, paraphrases.offsets[tokens[i].lemma_paraphrases], 1)


@inline
def clear(tokens: Array, index: Occurrences, text: Span, count: int) -> None:
    for token in tokens[text.start : text.end]:
        index.is_present[token.form_paraphrases] = index.is_present[token.lemma_paraphrases] = False
    for k in range(count):
        head = index.heads[np.uint32(index.nodes[k].slot)]
        head.key = head.value = EMPTY


@inline
def _collect(tokens: Array, index: Occurrences, key: int, count: int) -> int:
    """Add the free tokens under a key to the `count` in `index.found`, and unlist linked ones."""
    head = index.heads[slot_for(index.heads, key)]
    previous, number = -1, head.value
    while number >= 0 and count < BLOCK:
        node = index.nodes[np.uint64(number)]
        if tokens[np.uint32(node.token)].partner < 0:
            index.found[np.uint64(count)] = node.token
            previous = number
            count += 1
        elif previous < 0:
            head.value = node.next
        else:
            index.nodes[previous].next = node.next
        number = node.next
    return count


@inline
def search(tokens: Array, index: Occurrences, text: Span, stem: int) -> int:
    """Put a text's free tokens of this stem in `index.found`, in order, and say how many."""
    return _collect(tokens, index, 4 * stem + _STEM + text.side, 0)


@step
def search_similar(
    tokens: Array, index: Occurrences, paraphrases: Ragged, i: int, text: Span
) -> int:
    """As `search`, for the second text's tokens that are similar to token `i`, some twice."""
    token = tokens[i]
    count = _collect(tokens, index, 4 * token.form_stem + _STEM + text.side, 0)
    if token.lemma_stem != token.form_stem:
        count = _collect(tokens, index, 4 * token.lemma_stem + _STEM + text.side, count)
    stemmed = count
    for which in range(1 + (token.lemma != token.form)):
        row = token.lemma_paraphrases if which else token.form_paraphrases
        if row >= 0:
            for k in span(paraphrases.offsets, row):
                if index.is_present[np.uint32(paraphrases.values[k])]:
                    count = _collect(tokens, index, 4 * paraphrases.values[k] + _PARAPHRASE, count)
    kept = 0
    for k in range(count):
        index.found[kept] = index.found[k]
        other = tokens[index.found[k]]
        if k < stemmed:
            kept += other.is_content == token.is_content
        else:
            kept += may_paraphrase(token, other)
    return kept
