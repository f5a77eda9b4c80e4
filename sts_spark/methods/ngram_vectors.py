"""ASOBEK's three runs (section 4.3), for n-grams of any length."""

import numpy as np

from sts_spark.compiled import Array
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.methods.bags import Bags, bags_of, overlap_cosine
from sts_spark.methods.batch import Batch, shared
from sts_spark.methods.vector_sums import paired_cosines
from sts_spark.model.vectors import Vectors
from sts_spark.text import ngrams
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings


def char_sum(batch: Batch, n: int) -> Array:
    """Run 1: the cosine of vectors summed over n-gram tokens."""
    return _summed_cosines(batch, n)[f"char{n}_sum"]


def char_concat(batch: Batch, n: int) -> Array:
    """Run 2: the cosine of vocabulary-long concatenations, to which only shared types add."""
    bags = _bags(batch, n)
    return overlap_cosine(bags.members, bags.peaks, _vectors(batch, n).squared_norms)


def char_set(batch: Batch, n: int) -> Array:
    """Run 3: the cosine of vectors summed over n-gram types."""
    return _summed_cosines(batch, n)[f"char{n}_set"]


@shared
def dashed(batch: Batch) -> Strings:
    return ngrams.dashed(batch.texts)


def informativeness(batch: Batch, grams: Strings) -> Array:
    """An n-gram is as informative as the words that its letters come from."""
    dictionary, words = builtin(Dictionary), ngrams.words(dashed(batch))
    return ngrams.mean_over_letters(
        grams, words, dictionary.informativeness[dictionary.index.find(words)]
    )


@shared
def _summed_cosines(batch: Batch, n: int) -> dict[str, Array]:
    """Runs 1 and 3 add up the same rows, so where both are wanted they go together."""
    bags = _bags(batch, n)
    weights = {f"char{n}_sum": bags.totals, f"char{n}_set": bags.peaks}
    wanted = [method for method in weights if method in batch.methods]
    weightings = np.stack([weights[method] for method in wanted])
    return dict(
        zip(wanted, paired_cosines(bags.members, weightings, _vectors(batch, n).table), strict=True)
    )


@shared
def _bags(batch: Batch, n: int) -> Bags:
    vectors, (grams, offsets) = _vectors(batch, n), ngrams.ngrams(dashed(batch), n)
    weights = informativeness(batch, grams) if batch.options.weights == "idf" else None
    return bags_of(Ragged(vectors.index.find(grams), offsets), len(vectors.table), weights)


def _vectors(batch: Batch, n: int) -> Vectors:
    return batch.parts[f"char{n}_vectors"]
