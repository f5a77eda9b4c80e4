"""What word vectors say of a pair: how alike its sums are, and each word's nearest opposite."""

from typing import NamedTuple

import numpy as np

from sts_spark.analysis.vector_sums import in_rows, paired_cosines, scratch, write_vector
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel, step
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.kernels.simd import Vector, lane_sum, load, select, zeros
from sts_spark.model.vectors import Embedding

_LEFTOVER, _OTHER = 1, 2
_LANES = 32
_STRETCH = 128
"""Longer texts are cut into equally many stretches of at most this many words, for linear time."""


class Cosines(NamedTuple):
    whole: Array
    leftover: Array
    """Of the sums of the words with no partner."""
    nearest: Array
    """For each content word, from 0 up."""


def cosines(sides: Ragged, inverse_norms: Array, types: Embedding) -> Cosines:
    """`inverse_norms` are those of the types. One of 0 is nearest to nothing."""
    size = len(sides.values)
    ids, codes = np.empty(size, np.uint32), np.empty(size, np.float32)
    _code_leftovers(sides.values, ids, codes)
    words, row_codes = in_rows(Ragged(ids, np.arange(size + 1)), codes, types)
    weightings = np.ones((2, len(row_codes)), np.float32)
    np.equal(row_codes, _LEFTOVER, out=weightings[1])
    rows = Ragged(words.pieces.values, words.pieces.offsets.take(sides.offsets))
    sums = Embedding(rows, types.scales, types.table)
    whole, leftover = paired_cosines(sums, weightings, np.arange(sides.size))

    nearest, units = np.zeros(size, np.float32), scratch(min(2 * _STRETCH, size), types.table)
    _nearest_cosines(sides, inverse_norms, words, ids, units, nearest)
    return Cosines(whole, leftover, nearest)


@kernel
def _code_leftovers(tokens: Array, ids: Array, codes: Array) -> None:
    for i, token in enumerate(tokens):
        ids[i] = token.type
        codes[i] = select(token.is_word & (token.partner < 0), _LEFTOVER, _OTHER)


@inline
def _lanes(units: Array, row: int, column: int) -> Vector:
    return load(units, row * units.shape[1] + column, _LANES)


@step
def _compare(units: Array, first: Array, second: Array, nearest: Array) -> None:
    """Each row is read once for two others. An odd one out is paired with itself."""
    for p in range(0, len(first), 2):
        r = min(p + 1, len(first) - 1)
        near_p = near_r = np.float32(0)
        for q in range(0, len(second), 2):
            s = min(q + 1, len(second) - 1)
            pq = ps = rq = rs = zeros(_LANES)
            for k in range(0, units.shape[1], _LANES):
                at_p, at_r = _lanes(units, p, k), _lanes(units, r, k)
                at_q, at_s = _lanes(units, len(first) + q, k), _lanes(units, len(first) + s, k)
                pq += at_p * at_q
                ps += at_p * at_s
                rq += at_r * at_q
                rs += at_r * at_s
            a, b, c, d = lane_sum(pq), lane_sum(ps), lane_sum(rq), lane_sum(rs)
            near_p, near_r = max(near_p, max(a, b)), max(near_r, max(c, d))
            nearest[second[q]] = max(nearest[second[q]], max(a, c))
            nearest[second[s]] = max(nearest[second[s]], max(b, d))
        nearest[first[p]] = near_p
        nearest[first[r]] = near_r


@inline
def _taking_part(sides: Ragged, side: int, inverse_norms: Array, places: Array) -> int:
    count = 0
    for i in span(sides.offsets, side):
        token = sides.values[i]
        places[np.uint64(count)] = i
        count += token.is_content & (inverse_norms[token.type] > 0)
    return count


@inline
def _stretch(length: int, number: int, count: int) -> slice:
    return slice(length * number // count, length * (number + 1) // count)


@kernel
def _nearest_cosines(
    sides: Ragged,
    inverse_norms: Array,
    words: Embedding,
    places: Array,
    units: Array,
    nearest: Array,
) -> None:
    for side in range(0, len(sides.offsets) - 1, 2):
        a = places[: _taking_part(sides, side, inverse_norms, places)]
        b = places[len(a) :]
        b = b[: _taking_part(sides, side + 1, inverse_norms, b)]
        stretches = -(-max(len(a), len(b)) // _STRETCH)
        for number in range(stretches):
            first = a[_stretch(len(a), number, stretches)]
            second = b[_stretch(len(b), number, stretches)]
            for k in range(len(first) + len(second)):
                i = first[k] if k < len(first) else second[k - len(first)]
                write_vector(units, k, words, i, None, inverse_norms[sides.values[i].type])
            _compare(units, first, second, nearest)
