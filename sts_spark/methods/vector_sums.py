"""Sums of rows of an embedding table, and their cosines.

Text `i` is paired with text `size / 2 + i`. A cosine is NaN where one side is empty.
"""

from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array, allocating, inline, kernel
from sts_spark.intrinsics import LANES, prefetch, sum_lanes
from sts_spark.model.vectors import Embedding
from sts_spark.text.ragged import Ragged

_HELD = 512
"""Rows are gathered up to this many at a time, and then added in one go."""


class Basket(NamedTuple):
    """Scratch space for `sum_terms`."""

    rows: Array
    weights: Array
    part: Array


@allocating
def new_basket(embedding: Embedding) -> Basket:
    part = np.empty(embedding.table.shape[1], np.float32)
    return Basket(np.zeros(_HELD, np.int64), np.zeros(_HELD, np.float32), part)


@allocating
def new_vectors(count: int, width: int) -> Array:
    """Starting on a cache line, as a read that straddles two takes twice as long."""
    room = np.empty(count * width + 16, np.float32)
    start = -np.int64(room.ctypes.data) % 64 // 4
    return room[start : start + count * width].reshape(count, width)


@inline
def dot(a: Array, b: Array) -> np.float32:
    total = np.float32(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@inline
def _sum_rows(out: Array, table: Array, rows: Array, weights: Array) -> None:
    if len(out) >= LANES:
        for column in range(0, len(out), LANES):
            sum_lanes(out, table, rows, weights, min(column, len(out) - LANES))
        return
    for k in range(len(out)):
        out[k] = 0
        for i, row in enumerate(rows):
            out[k] += weights[i] * table[row, k]


@inline
def sum_terms(
    total: Array, embedding: Embedding, terms: Array, weights: Array, basket: Basket
) -> None:
    """Set `total` to the weighted sum of the terms' vectors."""
    pieces, count, is_carried = embedding.pieces, 0, False
    for i in range(len(terms)):
        term = np.uint32(terms[i])
        for piece in range(np.uint64(pieces.offsets[term]), np.uint64(pieces.offsets[term + 1])):
            prefetch(embedding.table, pieces.values[piece])
            basket.rows[np.uint64(count)] = pieces.values[piece]
            basket.weights[np.uint64(count)] = weights[i] * embedding.scales[piece]
            count += weights[i] != 0
            if count == _HELD:
                _empty_into(total, is_carried, embedding.table, basket, count)
                count, is_carried = 0, True
    _empty_into(total, is_carried, embedding.table, basket, count)


@inline
def _empty_into(total: Array, adds: bool, table: Array, basket: Basket, count: int) -> None:
    _sum_rows(basket.part if adds else total, table, basket.rows[:count], basket.weights[:count])
    for k in range(len(total) if adds else 0):
        total[k] += basket.part[k]


@kernel
def summed_cosine(texts: Ragged, weights: Array, embedding: Embedding) -> Array:
    """The cosine of two weighted sums of vectors."""
    pairs = (len(texts.offsets) - 1) // 2
    cosines, basket = np.empty(pairs), new_basket(embedding)
    sums = new_vectors(2, embedding.table.shape[1])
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
    pieces, basket = embedding.pieces, new_basket(embedding)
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
