"""BIT's vector runs (sections 2.1, 2.2 and 4.1)."""

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.lanes import either
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.lexicon.senses import Senses, lesk
from sts_spark.lexicon.tagger import TAGS, Tag
from sts_spark.methods.batch import Batch, shared
from sts_spark.methods.vector_sums import squared_norms, summed_cosine
from sts_spark.model.vectors import Embedding
from sts_spark.text.ragged import look_up


@shared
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
    squares = squared_norms(embedding(batch))
    inverse: Array = np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)
    return look_up(inverse, batch.tokens.ids)


def _ic_weights(batch: Batch, modifiers: float, others: float) -> Array:
    """Equation 2 for WordNet's nouns and verbs, and a constant for the other words."""
    constants = np.full(TAGS, others, np.float32)
    constants[[Tag.ADJECTIVE, Tag.ADVERB]] = modifiers
    weights = np.concatenate(
        [constants, batch.parts["concepts"].information_content], dtype=np.float32
    )
    return _by_concept_or_tag(weights, _concepts(batch), batch.tags)


@kernel
def _by_concept_or_tag(table: Array, concepts: Array, tags: Array) -> Array:
    """The table has a value for each tag, and then for each concept."""
    values = np.empty(len(tags), table.dtype)
    for i, concept in enumerate(concepts):
        values[i] = table[np.uint64(either(concept >= 0, TAGS + concept, tags[i]))]
    return values


@shared
def _concepts(batch: Batch) -> Array:
    if batch.options.senses == "lesk":
        return lesk(batch.tokens.by_text(batch.entries))
    return look_up(builtin(Senses).first, batch.entries)
