"""For each word, the cosine of the nearest word vector in the other text."""

import numpy as np

from sts_spark.compiled import Array, Writable, inline, kernel
from sts_spark.lanes import Lanes, load, total, zeros
from sts_spark.methods.vector_sums import scratch, write_vector
from sts_spark.model.vectors import Embedding
from sts_spark.text.ragged import Ragged

_LANES = 32
_SPAN = 128
"""Longer texts are cut into equally many spans of at most this many words, to keep time linear."""


def nearest_cosines(texts: Ragged, inverse_norms: Array, terms: Embedding) -> Array:
    """The least is 0. A term whose inverse norm is given as 0 takes no part."""
    places = texts.places(inverse_norms > 0)
    return _nearest_cosines(
        places, texts.values, inverse_norms, terms, scratch(2 * _SPAN, terms.table)
    )


@inline
def _compare(units: Array, counts: Array, nearest: Array) -> None:
    """Each row is read once for two others. An odd one out is paired with itself."""
    nearest[1, : counts[1]] = 0
    for p in range(0, counts[0], 2):
        r, near_p, near_r = min(p + 1, counts[0] - 1), np.float32(0), np.float32(0)
        for q in range(0, counts[1], 2):
            s = min(q + 1, counts[1] - 1)
            pq = ps = rq = rs = zeros(_LANES)
            for k in range(0, units.shape[1], _LANES):
                at_p, at_r = _lanes(units, p, k), _lanes(units, r, k)
                at_q, at_s = _lanes(units, _SPAN + q, k), _lanes(units, _SPAN + s, k)
                pq, ps, rq, rs = (
                    pq + at_p * at_q,
                    ps + at_p * at_s,
                    rq + at_r * at_q,
                    rs + at_r * at_s,
                )
            a, b, c, d = total(pq), total(ps), total(rq), total(rs)
            near_p, near_r = max(near_p, a, b), max(near_r, c, d)
            nearest[1, np.uint64(q)] = max(nearest[1, np.uint64(q)], a, c)
            nearest[1, np.uint64(s)] = max(nearest[1, np.uint64(s)], b, d)
        nearest[0, p], nearest[0, r] = near_p, near_r


@inline
def _lanes(units: Array, row: int, column: int) -> Lanes:
    return load(units, row * units.shape[1] + column, _LANES)


@kernel
def _nearest_cosines(
    words: Ragged, ids: Array, inverse_norms: Array, terms: Embedding, room: Writable
) -> Array:
    nearest, units = np.zeros(len(ids), np.float32), room.array
    places, counts = np.empty((2, _SPAN), np.uint64), np.empty(2, np.int64)
    cosines = np.empty((2, _SPAN), np.float32)
    pairs, lengths = (len(words.offsets) - 1) // 2, np.diff(words.offsets)
    for pair in range(pairs):
        spans = -(-max(lengths[pair], lengths[pairs + pair]) // _SPAN)
        for span in range(spans):
            for side, text in enumerate((pair, pairs + pair)):
                first = lengths[text] * span // spans
                counts[side] = lengths[text] * (span + 1) // spans - first
                for k in range(counts[side]):
                    i = places[side, k] = words.values[words.offsets[text] + first + k]
                    write_vector(units, side * _SPAN + k, terms, ids[i], inverse_norms[i])
            _compare(units, counts, cosines)
            for side in range(2):
                for k in range(counts[side]):
                    nearest[places[side, k]] = cosines[side, k]
    return nearest
