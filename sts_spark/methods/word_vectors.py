"""BIT's vector runs (sections 2.1, 2.2 and 4.1)."""

import numpy as np

from sts_spark.compiled import Array
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.lexicon.senses import Senses, lesk
from sts_spark.lexicon.tagger import Tag
from sts_spark.methods.batch import Batch, shared
from sts_spark.methods.vector_sums import squared_norms, summed_cosine
from sts_spark.model.vectors import Embedding


def word_sum(batch: Batch) -> Array:
    """Run 1, equation 1: the cosine of summed word vectors."""
    return weighted_cosine(batch, word_weights(batch, "word_sum"))


def word_ic(batch: Batch) -> Array:
    """Run 2: raw vectors weighted by information content."""
    return weighted_cosine(batch, word_weights(batch, "word_ic"))


def word_ic_unit(batch: Batch) -> Array:
    """Run 2': unit vectors weighted by information content."""
    return weighted_cosine(batch, word_weights(batch, "word_ic_unit") * inverse_norms(batch))


def word_weights(batch: Batch, method: str) -> Array:
    """Each token's weight under one of the three methods, and then under the user's options."""
    ids = batch.tokens.ids
    match method:
        case "word_ic":
            weights = _ic_weights(batch, modifiers=5, others=2)
        case "word_ic_unit":
            weights = _ic_weights(batch, modifiers=6, others=3)
        case _:
            weights = np.ones(len(ids), np.float32)
    if batch.options.weights == "idf":
        weights *= builtin(Dictionary).surprisals[batch.forms][ids]
    if batch.options.stop_words:
        weights *= ~batch.ignored[ids]
    return weights


def weighted_cosine(batch: Batch, weights: Array) -> Array:
    return summed_cosine(batch.tokens.by_text(batch.tokens.ids), weights, embedding(batch))


@shared
def embedding(batch: Batch) -> Embedding:
    return batch.parts["word_vectors"].embed(batch.tokens)


@shared
def inverse_norms(batch: Batch) -> Array:
    """For each token; 0 for one without a vector."""
    squares = squared_norms(embedding(batch), batch.parts["word_vectors"].squared_norms)
    inverse: Array = np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)
    return inverse.take(batch.tokens.ids)


def _ic_weights(batch: Batch, modifiers: float, others: float) -> Array:
    """Equation 2 for WordNet's nouns and verbs, and a constant for the other words."""
    constants = np.full(len(Tag), others, np.float32)
    constants[[Tag.ADJECTIVE, Tag.ADVERB]] = modifiers
    concepts = _concepts(batch)
    information_content = batch.parts["concepts"].information_content.take(concepts)
    return np.where(concepts >= 0, information_content, constants.take(batch.tags))


@shared
def _concepts(batch: Batch) -> Array:
    if batch.options.senses == "lesk":
        return lesk(batch.tokens.by_text(batch.entries))
    return builtin(Senses).first.take(batch.entries)
