"""The cosine of a sentence transformer's embeddings."""

import numpy as np

from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import TextBatch, cached_per_batch
from sts_spark.kernels.arrays import Array
from sts_spark.text.characters import SPACE, shapes


@cached_per_batch
def sentence_cosine(pairs: PairBatch) -> Array:
    return np.einsum("ij,ij->i", *pairs.of_both(sentence_vectors(pairs.texts)), dtype=np.float64)


def sentence_vectors(texts: TextBatch) -> Array:
    if texts.given_vectors is not None:
        return texts.given_vectors
    if not texts.size:
        return np.empty((0, 1), np.float32)
    vectors = texts.parts["transformer"].embed(texts.strings.to_list())
    vectors[(shapes(texts.strings)["classes"] | SPACE) == SPACE] = np.nan
    return vectors
