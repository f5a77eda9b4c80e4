"""Sums of rows of an embedding table, and their cosines.

Text `i` is paired with text `size / 2 + i`. A cosine is NaN where one side is empty.
"""

from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, allocating, inline, kernel
from sts_spark.model.vectors import Embedding
from sts_spark.text.ragged import Ragged

_HELD = 512
"""Rows are gathered up to this many at a time, and then added in one go."""


class Basket(NamedTuple):
    """Scratch space for `sum_terms`."""

    rows: Array
    weights: Array


@allocating
def new_basket() -> Basket:
    return Basket(np.zeros(_HELD + 4, np.uint32), np.zeros(_HELD + 4, np.float32))


@inline
def dot(a: Array, b: Array) -> np.float32:
    total = np.float32(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@inline
def _add_rows(total: Array, table: Array, basket: Basket, count: int) -> None:
    """Four at a time, which keeps more reads in flight and writes the total less often."""
    rows, weights = basket
    whole = count // 4 * 4
    for i in range(0, whole, 4):
        a, b, c, d = table[rows[i]], table[rows[i + 1]], table[rows[i + 2]], table[rows[i + 3]]
        u, v, w, x = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        for k in range(len(total)):
            total[k] += u * a[k] + v * b[k] + w * c[k] + x * d[k]
    for i in range(whole, count):
        a, u = table[rows[i]], weights[i]
        for k in range(len(total)):
            total[k] += u * a[k]


@inline
def sum_terms(
    total: Array, embedding: Embedding, terms: Array, weights: Array, basket: Basket
) -> None:
    """Set `total` to the weighted sum of the terms' vectors."""
    pieces, count = embedding.pieces, 0
    for k in range(len(total)):
        total[k] = 0
    for i in range(len(terms)):
        term = np.uint32(terms[i])
        for piece in range(np.uint64(pieces.offsets[term]), np.uint64(pieces.offsets[term + 1])):
            basket.rows[count] = pieces.values[piece]
            basket.weights[count] = weights[i] * embedding.scales[piece]
            count += weights[i] != 0
            if count == _HELD:
                _add_rows(total, embedding.table, basket, count)
                count = 0
    _add_rows(total, embedding.table, basket, count)


@kernel
def summed_cosine(texts: Ragged, weights: Array, embedding: Embedding) -> Array:
    """The cosine of two weighted sums of vectors."""
    pairs = (len(texts.offsets) - 1) // 2
    cosines, basket = np.empty(pairs), new_basket()
    sums = np.empty((2, embedding.table.shape[1]), np.float32)
    for pair in range(pairs):
        for side in range(2):
            start, end = texts.offsets[side * pairs + pair], texts.offsets[side * pairs + pair + 1]
            sum_terms(sums[side], embedding, texts.values[start:end], weights[start:end], basket)
        a, b = sums[0], sums[1]
        cosines[pair] = dot(a, b) / np.sqrt(np.float64(dot(a, a)) * np.float64(dot(b, b)))
    return cosines


@kernel
def squared_norms(embedding: Embedding, row_squares: Array) -> Array:
    """Of each term's vector. `row_squares` has those of the single rows, scaled."""
    pieces, basket = embedding.pieces, new_basket()
    squares = np.zeros(len(pieces.offsets) - 1, np.float32)
    total = np.empty(embedding.table.shape[1], np.float32)
    terms, one = np.arange(len(squares)), np.ones(1, np.float32)
    for term in range(len(squares)):
        if pieces.offsets[term + 1] - pieces.offsets[term] == 1:
            squares[term] = row_squares[pieces.values[pieces.offsets[term]]]
        elif pieces.offsets[term + 1] > pieces.offsets[term]:
            sum_terms(total, embedding, terms[term : term + 1], one, basket)
            squares[term] = dot(total, total)
    return squares
