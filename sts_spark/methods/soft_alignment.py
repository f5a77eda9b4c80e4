"""For each word, the cosine of the nearest word vector in the other text."""

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.methods.vector_sums import dot, new_basket, new_vectors, sum_terms
from sts_spark.model.vectors import Embedding
from sts_spark.text.ragged import Ragged

_SPAN = 128
"""Longer texts are cut into equally many spans of at most this many words, to keep time linear."""


@kernel
def nearest_cosines(words: Ragged, inverse_norms: Array, embedding: Embedding) -> Array:
    """`words` lists terms for each text, and `inverse_norms` goes with them. The least is 0."""
    nearest = np.zeros(len(words.values), np.float32)
    units, basket = (
        new_vectors(2 * _SPAN, embedding.table.shape[1]).reshape(2, _SPAN, -1),
        new_basket(embedding),
    )
    first, end = np.empty(2, np.int64), np.empty(2, np.int64)
    pairs, lengths = (len(words.offsets) - 1) // 2, np.diff(words.offsets)
    for pair in range(pairs):
        spans = -(-max(lengths[pair], lengths[pairs + pair]) // _SPAN)
        for span in range(spans):
            for side, text in enumerate((pair, pairs + pair)):
                first[side] = words.offsets[text] + lengths[text] * span // spans
                end[side] = words.offsets[text] + lengths[text] * (span + 1) // spans
                for i in range(first[side], end[side]):
                    word, scale = words.values[i : i + 1], inverse_norms[i : i + 1]
                    sum_terms(units[side, i - first[side]], embedding, word, scale, basket)
            for i in range(first[0], end[0]):
                for j in range(first[1], end[1]):
                    cosine = dot(units[0, i - first[0]], units[1, j - first[1]])
                    nearest[i], nearest[j] = max(nearest[i], cosine), max(nearest[j], cosine)
    return nearest
