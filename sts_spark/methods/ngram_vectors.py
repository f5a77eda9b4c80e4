"""ASOBEK's three runs (section 4.3), for n-grams of any length."""

from sts_spark.compiled import Array
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.methods.bags import Bags, bags_of, overlap_cosine
from sts_spark.methods.batch import Batch, shared
from sts_spark.methods.vector_sums import summed_cosine
from sts_spark.model.vectors import Vectors
from sts_spark.text import ngrams
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings


def char_sum(batch: Batch, n: int) -> Array:
    """Run 1: the cosine of vectors summed over n-gram tokens."""
    bags = _bags(batch, n)
    return summed_cosine(bags.members, bags.totals, _vectors(batch, n).embedding)


def char_concat(batch: Batch, n: int) -> Array:
    """Run 2: the cosine of vocabulary-long concatenations, to which only shared types add."""
    bags = _bags(batch, n)
    return overlap_cosine(bags.members, bags.peaks, _vectors(batch, n).squared_norms)


def char_set(batch: Batch, n: int) -> Array:
    """Run 3: the cosine of vectors summed over n-gram types."""
    bags = _bags(batch, n)
    return summed_cosine(bags.members, bags.peaks, _vectors(batch, n).embedding)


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
def _bags(batch: Batch, n: int) -> Bags:
    vectors, (grams, offsets) = _vectors(batch, n), ngrams.ngrams(dashed(batch), n)
    weights = informativeness(batch, grams) if batch.options.weights == "idf" else None
    return bags_of(Ragged(vectors.index.find(grams), offsets), len(vectors.table), weights)


def _vectors(batch: Batch, n: int) -> Vectors:
    return batch.parts[f"char{n}_vectors"]
