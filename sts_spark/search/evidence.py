"""What two texts' terms have in common. It is quick enough for every candidate."""

import numpy as np

from sts_spark.analysis.bags import Bags, bags_of
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary, type_forms
from sts_spark.search import sketches
from sts_spark.search.terms import Terms
from sts_spark.text.characters import DIGIT
from sts_spark.text.tokens import Tokens, type_shapes

_OVERLAP = record_type(float32="cosine contained shared missed")
"""`contained` is of the lighter text. `shared` is a sum, and `missed` the lesser of two."""
_BAGS = ("trigram", "word", "code", "lead", "bigram")
"""A *code* is a word with a digit. In `lead`, words weigh less the later they come."""
NAMES = (*(f"{bag}_{name}" for bag in _BAGS for name in _OVERLAP.names or ()), "meaning", "length")
_KINDS = 1 << 18


def evidence(terms: Terms, first: Array, second: Array) -> Array:
    """For pairs of texts, given by their rows: a column for each of `NAMES`."""
    types, ids, offsets = terms.words
    weights, slots = np.abs(terms.signed_word_weights), terms.words.by_text(terms.word_slots)
    is_code = (type_shapes(types)["classes"].take(ids) & DIGIT) > 0
    lengths = np.diff(offsets)
    places = np.arange(len(ids)) - offsets[:-1].repeat(lengths)
    bigrams = slots.values * np.uint32(31) + np.roll(slots.values, 1) * (places > 0)
    columns = []
    for members, values in (
        terms.trigrams(),
        (slots, weights),
        (slots.where(is_code), weights[is_code]),
        (slots, (weights / (1 + places / 2)).astype(np.float32)),
        (Ragged(bigrams, offsets), (weights + np.roll(weights, 1) * (places > 0)) / 2),
    ):
        bags = bags_of(Ragged(members.values % np.uint32(_KINDS), members.offsets), _KINDS, values)
        columns.append(np.empty((len(first), 1), _OVERLAP))
        _overlaps(bags, first, second, np.zeros(_KINDS, np.float32), columns[-1][:, 0])
    cosines = dots(sketches.meanings(terms), first, second)

    length = np.log1p(np.minimum(lengths[first], lengths[second]))
    return np.column_stack([*(c.view(np.float32) for c in columns), np.nan_to_num(cosines), length])


def commonness(words: Tokens) -> Array:
    """For each word: near 1 for "the", and 0 for one that is rare in English."""
    return 1 - builtin(Dictionary).informativeness.take(type_forms(words.types).take(words.ids))


def dots(vectors: Array, first: Array, second: Array) -> Array:
    found = np.empty(len(first), np.float32)
    _dots(vectors, first, second, found)
    return found


@kernel
def _dots(vectors: Array, first: Array, second: Array, found: Array) -> None:
    for pair in range(len(found)):
        total = np.float32(0)
        for k in range(vectors.shape[1]):
            total += vectors[first[pair], k] * vectors[second[pair], k]
        found[pair] = total


@kernel
def _overlaps(bags: Bags, first: Array, second: Array, in_first: Array, found: Array) -> None:
    """A term counts once in a text, at its weight."""
    (members, offsets), weights = bags.members, bags.peaks
    total = squares = 0.0
    for pair, f in enumerate(found):
        if pair == 0 or first[pair] != first[pair - 1]:
            total = squares = 0.0
            for i in span(offsets, first[pair]):
                in_first[np.uint32(members[i])] = weights[i]
                total += weights[i]
                squares += weights[i] ** 2
        other_total = other_squares = shared = shared_squares = 0.0
        for i in span(offsets, second[pair]):
            there = in_first[np.uint32(members[i])]
            other_total += weights[i]
            other_squares += weights[i] ** 2
            shared += min(weights[i], there)
            shared_squares += weights[i] * there
        f.cosine = shared_squares / max(np.sqrt(squares * other_squares), 1e-9)
        f.contained = shared / max(min(total, other_total), 1e-9)
        f.shared = np.log1p(shared_squares)
        f.missed = np.log1p(max(min(squares, other_squares) - shared_squares, 0.0))
        if pair + 1 == len(found) or first[pair] != first[pair + 1]:
            for i in span(offsets, first[pair]):
                in_first[np.uint32(members[i])] = 0
