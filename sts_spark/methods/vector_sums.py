"""Sums of rows of an embedding table, and their cosines."""

from collections.abc import Callable

import numpy as np

from sts_spark.compiled import Array, Writable, aligned_zeros, inline, kernel
from sts_spark.lanes import as_floats, load, load_padded, prefetch, store, total, zeros
from sts_spark.model.vectors import Embedding
from sts_spark.text.ragged import Ragged

_WIDE, _NARROW = 256, 64
"""Columns that are summed at once."""
_AHEAD = 12
"""Rows that are on their way from memory while one is added."""
_FEW = 8


def summed_cosine(texts: Ragged, weights: Array, terms: Embedding) -> Array:
    """As `paired_cosines`, for lists of terms."""
    rows, offsets, scales = _pieces_of_texts(texts, weights, terms)
    return paired_cosines(Ragged(rows, offsets), scales[None], terms.table)[0]


def paired_cosines(texts: Ragged, weightings: Array, table: Array) -> Array:
    """Of the sum of the rows in list `i` and that in list `size / 2 + i`, or NaN if one is zero.

    Each row of weights gives a row of cosines. The table is read from memory once for them all.
    """
    return _paired_cosines(texts, weightings, table, scratch(2, table))


def squared_norms(terms: Embedding) -> Array:
    return _squared_norms(terms, scratch(1, terms.table))


def scratch(count: int, table: Array) -> Writable:
    """Room for vectors of a table, padded with zeros to suit `dot`."""
    return Writable(aligned_zeros((count, -(-table.shape[1] // _NARROW) * _NARROW), np.float32))


@inline
def dot(vectors: Array, i: int, j: int) -> np.float32:
    sums, width = zeros(_NARROW), vectors.shape[1]
    for k in range(0, width, _NARROW):
        sums += load(vectors, i * width + k, _NARROW) * load(vectors, j * width + k, _NARROW)
    return np.float32(total(sums))


def _column_summer(count: int) -> Callable[..., None]:
    @inline
    def sum_columns(
        out: Array, at: int, terms: Embedding, term: int, scale: np.float32, column: int
    ) -> None:
        (rows, offsets), width, sums = terms.pieces, terms.table.shape[1], zeros(count)
        for piece in range(offsets[term], offsets[term + 1]):
            coming = rows[np.uint64(min(piece + _AHEAD, len(rows) - 1))]
            prefetch(terms.table, coming * width + column, count)
            row = as_floats(load(terms.table, rows[np.uint64(piece)] * width + column, count))
            sums += row * (terms.scales[np.uint64(piece)] * scale)
        store(out, at * out.shape[1] + column, sums)

    return sum_columns


_sum_wide, _sum_narrow = _column_summer(_WIDE), _column_summer(_NARROW)


@inline
def write_vector(out: Array, at: int, terms: Embedding, term: int, scale: np.float32) -> None:
    """Set row `at` of some scratch to a multiple of a term's vector."""
    width = terms.table.shape[1]
    if width < _NARROW:
        out[at] = 0
        for piece in range(terms.pieces.offsets[term], terms.pieces.offsets[term + 1]):
            for k, value in enumerate(terms.table[terms.pieces.values[piece]]):
                out[at, k] += value * terms.scales[piece] * scale
        return
    for column in range(0, width - _WIDE + 1, _WIDE):
        _sum_wide(out, at, terms, term, scale, column)
    for column in range(width - width % _WIDE, width, _NARROW):
        _sum_narrow(out, at, terms, term, scale, min(column, width - _NARROW))


@inline
def _cosine(sums: Array, texts: Embedding, first: int, second: int) -> float:
    for side, text in enumerate((first, second)):
        write_vector(sums, side, texts, text, np.float32(1))
    return float(dot(sums, 0, 1) / np.sqrt(np.float64(dot(sums, 0, 0)) * dot(sums, 1, 1)))


@kernel
def _pieces_of_texts(texts: Ragged, weights: Array, terms: Embedding) -> tuple[Array, Array, Array]:
    starts, most = terms.pieces.offsets, _FEW
    for term in texts.values:
        most += starts[np.uint64(term + 1)] - starts[np.uint64(term)]
    rows, scales = np.empty(most, np.int32), np.empty(most, np.float32)
    offsets, count = np.zeros(len(texts.offsets), np.int64), 0
    for text in range(len(offsets) - 1):
        for i in range(np.uint64(texts.offsets[text]), np.uint64(texts.offsets[text + 1])):
            first, end = starts[np.uint64(texts.values[i])], starts[np.uint64(texts.values[i] + 1)]
            for k in range(0, end - first, _FEW):
                store(rows, count + k, load_padded(terms.pieces.values, first + k, _FEW))
                store(scales, count + k, load_padded(terms.scales, first + k, _FEW) * weights[i])
            count += (end - first) * (weights[i] != 0)
        offsets[text + 1] = count
    return rows[:count], offsets, scales[:count]


@kernel
def _paired_cosines(texts: Ragged, weightings: Array, table: Array, room: Writable) -> Array:
    pairs, sums = (len(texts.offsets) - 1) // 2, room.array
    cosines = np.empty((len(weightings), pairs))
    for pair in range(pairs):
        for k in range(len(weightings)):
            cosines[k, pair] = _cosine(
                sums, Embedding(texts, weightings[k], table), pair, pairs + pair
            )
    return cosines


@kernel
def _squared_norms(terms: Embedding, room: Writable) -> Array:
    squares = np.empty(len(terms.pieces.offsets) - 1, np.float32)
    for term in range(len(squares)):
        write_vector(room.array, 0, terms, term, np.float32(1))
        squares[term] = dot(room.array, 0, 0)
    return squares
