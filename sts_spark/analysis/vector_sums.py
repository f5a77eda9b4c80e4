"""Sums of rows of an embedding table, and their cosines."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sts_spark.kernels.arrays import Array, aligned_zeros
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.ragged import Ragged, ahead, span
from sts_spark.kernels.simd import (
    as_floats,
    lane_sum,
    load,
    load_padded,
    prefetch,
    spread,
    store,
    zeros,
)
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.model.vectors import Embedding

_WIDE, _NARROW = 256, 64
"""Columns that are summed at once."""
_AHEAD = 24
"""Rows that are on their way from memory while one is added."""
_FEW = 8


def in_rows(texts: Ragged, weights: Array, terms: Embedding) -> tuple[Embedding, Array]:
    """From lists of weighted terms to lists of rows of the table, and the weight of each."""
    offsets = np.zeros(len(texts.offsets), np.int64)
    count = 2 * len(weights)
    while True:  # Words of many pieces need a second try.
        rows, row_weights = np.empty(count + _FEW, np.int32), np.empty(count + _FEW, np.float32)
        count = list_rows(texts, weights, terms.pieces, Ragged(rows, offsets), row_weights)
        if count + _FEW <= len(rows):
            listed = Ragged(rows[:count], offsets)
            return Embedding(listed, terms.scales, terms.table), row_weights[:count]


def paired_cosines(texts: Embedding, weightings: Array, sides: Array) -> Array:
    """Of weighted sums of rows, or NaN if one is zero.

    Each row of weights gives a row of cosines. The table is read from memory once for them all.
    """
    cosines = np.empty((len(weightings), len(sides) // 2))
    write_cosines(texts, weightings, sides, scratch(2 * len(weightings), texts.table), cosines)
    return cosines


def unit_vectors(texts: Embedding, weights: Array) -> Array:
    """The weighted sums of rows, scaled to a length of 1. NaN where a sum is zero."""
    vectors = np.empty((texts.pieces.size, texts.table.shape[1]), np.float32)
    write_unit_vectors(texts, weights, scratch(1, texts.table), vectors)
    return vectors


@column
def inverse_norms(types: StringTable, new: slice, vectors: Any) -> Array:
    """For each type; 0 for one without a vector."""
    terms = vectors.embed(types)
    inverses = np.empty(new.stop - new.start, np.float32)
    _inverse_norms(terms, new.start, scratch(1, terms.table), inverses)
    return inverses


def scratch(count: int, table: Array) -> Array:
    """Room for vectors of a table, padded with zeros to suit `dot`."""
    return aligned_zeros((count, -(-table.shape[1] // _NARROW) * _NARROW), np.float32)


@inline
def dot(vectors: Array, i: int, j: int) -> np.float32:
    sums, width = zeros(_NARROW), vectors.shape[1]
    for k in range(0, width, _NARROW):
        sums += load(vectors, i * width + k, _NARROW) * load(vectors, j * width + k, _NARROW)
    return lane_sum(sums)


@inline
def _weight(terms: Embedding, weights: Array | None, piece: int) -> np.float32:
    scale = terms.scales[np.uint32(terms.pieces.values[piece])]
    return scale if weights is None else scale * weights[piece]


def _column_summer(count: int) -> Callable[..., None]:
    @inline
    def sum_columns(
        out: Array, at: int, terms: Embedding, term: int, weights: Any, scale: Any, first: int
    ) -> None:
        (rows, offsets), width, sums = terms.pieces, terms.table.shape[1], zeros(count)
        for piece in span(offsets, term):
            coming = ahead(rows, piece, _AHEAD)
            prefetch(terms.table, coming * width + first, count)
            row = as_floats(load(terms.table, rows[piece] * width + first, count))
            sums += row * (_weight(terms, weights, piece) * scale)
        store(out, at * out.shape[1] + first, sums)

    return sum_columns


_sum_wide, _sum_narrow = _column_summer(_WIDE), _column_summer(_NARROW)


@inline
def write_vector(
    out: Array, at: int, terms: Embedding, term: int, weights: Array | None, scale: np.float32
) -> None:
    """Set row `at` of some scratch to a multiple of the sum of a term's weighted pieces."""
    width = terms.table.shape[1]
    if width < _NARROW:
        store(out, at * _NARROW, zeros(_NARROW))
        for piece in span(terms.pieces.offsets, term):
            weight = _weight(terms, weights, piece) * scale
            for k in range(width):
                out[at, k] += terms.table[terms.pieces.values[piece], k] * weight
        return
    for first in range(0, width - _WIDE + 1, _WIDE):
        _sum_wide(out, at, terms, term, weights, scale, first)
    for first in range(width - width % _WIDE, width, _NARROW):
        _sum_narrow(out, at, terms, term, weights, scale, min(first, width - _NARROW))


@kernel
def list_rows(texts: Ragged, weights: Array, pieces: Ragged, rows: Ragged, scaled: Array) -> int:
    """Returns how many rows there are, even if there was no room to write them."""
    count, last = 0, len(scaled) - _FEW
    for text in range(len(texts.offsets) - 1):
        for i in span(texts.offsets, text):
            prefetch(pieces.offsets, ahead(texts.values, i, 4 * _AHEAD), 1)
            prefetch(pieces.values, pieces.offsets[ahead(texts.values, i, 2 * _AHEAD)], 1)
            first, end = pieces.offsets[texts.values[i]], pieces.offsets[texts.values[i] + 1]
            for k in range(0, end - first, _FEW):
                at = min(count + k, last)
                store(rows.values, at, load_padded(pieces.values, first + k, _FEW))
                store(scaled, at, spread(weights[i], _FEW))
            count += (end - first) * (weights[i] != 0)
        rows.offsets[text + 1] = count
    return count


@kernel
def write_cosines(
    texts: Embedding, weightings: Array, sides: Array, sums: Array, cosines: Array
) -> None:
    for pair in range(len(sides) // 2):
        for k in range(len(weightings)):
            a, b = 2 * k, 2 * k + 1
            for side in range(2):
                text = sides[2 * pair + side]
                if pair == 0 or text != sides[2 * pair + side - 2]:
                    write_vector(sums, a + side, texts, text, weightings[k], np.float32(1))
            lengths = np.sqrt(np.float64(dot(sums, a, a)) * dot(sums, b, b))
            cosines[k, pair] = dot(sums, a, b) / lengths


@kernel
def write_unit_vectors(texts: Embedding, weights: Array, sums: Array, vectors: Array) -> None:
    for text in range(len(vectors)):
        write_vector(sums, 0, texts, text, weights, np.float32(1))
        inverse = np.float32(1) / np.sqrt(dot(sums, 0, 0))
        for k in range(vectors.shape[1]):
            vectors[text, k] = sums[0, k] * inverse


@kernel
def _inverse_norms(terms: Embedding, first: int, sums: Array, inverses: Array) -> None:
    for k in range(len(inverses)):
        write_vector(sums, 0, terms, first + k, None, np.float32(1))
        square = dot(sums, 0, 0)
        inverses[k] = np.float32(1) / np.sqrt(square) if square > 0 else np.float32(0)
