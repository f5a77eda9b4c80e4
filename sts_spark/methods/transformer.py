"""The cosine of a sentence transformer's embeddings."""

from collections.abc import Collection

import numpy as np

from sts_spark.compiled import Array
from sts_spark.methods.batch import Batch, shared
from sts_spark.model.sentence_model import SentenceModel, SentenceSource, fetch
from sts_spark.options import MINILM, Options
from sts_spark.text.characters import SPACE, classes_in
from sts_spark.text.index import intern


def transformer(batch: Batch) -> Array:
    return sentence_cosine(batch, batch.options.transformer)


@shared
def sentence_cosine(batch: Batch, name: str) -> Array:
    """Repeated texts are encoded once."""
    source = batch.parts.sources.get(name) or fetch(name)
    texts, ids = intern(batch.texts)
    vectors = source.record(SentenceModel).embed(texts.to_list())
    vectors[(texts.lengths == 0) | (classes_in(texts) == SPACE)] = np.nan
    first, second = batch.sides(ids)
    return np.einsum("ij,ij->i", vectors[first], vectors[second])


def sentence_sources(methods: Collection[str], options: Options) -> dict[str, SentenceSource]:
    """The models that these methods run. `blend_neural` keeps to the one it was fitted on."""
    names = {"transformer": options.transformer, "blend_neural": MINILM}
    return {name: fetch(name) for method, name in names.items() if method in methods}
