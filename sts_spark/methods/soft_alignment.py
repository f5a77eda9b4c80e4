"""For each word, the cosine of the nearest word vector in the other text."""

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.methods.bags import add_rows, dot
from sts_spark.methods.batch import Batch
from sts_spark.methods.word_vectors import pieces
from sts_spark.text.ragged import Ragged

_SPAN = 128
"""Longer texts are cut into equally many spans of at most this many words, to keep time linear."""


def nearest_cosines(batch: Batch, words: Ragged) -> Array:
    """`words` lists the types of some tokens of each text. A cosine below 0 counts as 0."""
    return _nearest_cosines(words, pieces(batch), batch.parts["word_vectors"].table)


@kernel
def _nearest_cosines(words: Ragged, rows: Ragged, table: Array) -> Array:
    nearest = np.zeros(len(words.values), np.float32)
    vectors = np.empty((2, _SPAN, table.shape[1]), np.float32)
    inverse_norms = np.empty((2, _SPAN), np.float32)
    ones = np.ones(len(rows.values), np.float32)
    first, count = np.empty(2, np.int64), np.empty(2, np.int64)
    pairs, lengths = (len(words.offsets) - 1) // 2, np.diff(words.offsets)
    for pair in range(pairs):
        spans = -(-max(lengths[pair], lengths[pairs + pair]) // _SPAN)
        for span in range(spans):
            for side, text in enumerate((pair, pairs + pair)):
                first[side] = words.offsets[text] + lengths[text] * span // spans
                count[side] = (
                    words.offsets[text] + lengths[text] * (span + 1) // spans - first[side]
                )
                for k in range(count[side]):
                    word, vector = words.values[first[side] + k], vectors[side, k]
                    add_rows(
                        vector,
                        table,
                        rows.values[rows.offsets[word] : rows.offsets[word + 1]],
                        ones,
                    )
                    inverse_norms[side, k] = 1 / np.sqrt(max(dot(vector, vector), 1e-20))
            for i in range(count[0]):
                for j in range(count[1]):
                    scale = inverse_norms[0, i] * inverse_norms[1, j]
                    cosine = dot(vectors[0, i], vectors[1, j]) * scale
                    nearest[first[0] + i] = max(nearest[first[0] + i], cosine)
                    nearest[first[1] + j] = max(nearest[first[1] + j], cosine)
    return nearest
