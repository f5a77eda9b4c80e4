"""ASOBEK's three runs (section 4.3), for n-grams of any length."""

import numpy as np

from sts_spark.analysis.bags import Bags, bags_of, overlap_cosines
from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import TextBatch, cached_per_batch
from sts_spark.analysis.vector_sums import paired_cosines, unit_vectors
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.model.vectors import Embedding, Vectors
from sts_spark.text import ngrams


def summed_cosine(pairs: PairBatch, n: int, run: str) -> Array:
    """The cosine of vectors summed over n-gram tokens (Run 1, `sum`) or types (Run 3, `set`)."""
    return _summed_cosines(pairs, n)[run]


def concatenated_cosine(pairs: PairBatch, n: int) -> Array:
    """Run 2: the cosine of vocabulary-long concatenations, to which only shared types add."""
    bags, vectors = _bags(pairs.texts, n), _vectors(pairs.texts, n)
    return overlap_cosines(bags.members, bags.peaks, vectors.squared_norms, pairs.sides)


def summed_vectors(texts: TextBatch, n: int, run: str) -> Array:
    return unit_vectors(_rows(texts, n), _weights(texts, n)[run])


@cached_per_batch
def _summed_cosines(pairs: PairBatch, n: int) -> dict[str, Array]:
    """Runs 1 and 3 add up the same rows, so where both are wanted they go together."""
    weights = _weights(pairs.texts, n)
    runs = [run for run in weights if f"char{n}_{run}" in pairs.methods]
    weightings = np.stack([weights[run] for run in runs])
    cosines = paired_cosines(_rows(pairs.texts, n), weightings, pairs.sides)
    return dict(zip(runs, cosines, strict=True))


def _weights(texts: TextBatch, n: int) -> dict[str, Array]:
    bags = _bags(texts, n)
    return {"sum": bags.totals, "set": bags.peaks}


def _rows(texts: TextBatch, n: int) -> Embedding:
    vectors = _vectors(texts, n)
    return Embedding(_bags(texts, n).members, vectors.scales, vectors.table)


@cached_per_batch
def _bags(texts: TextBatch, n: int) -> Bags:
    vectors = _vectors(texts, n)
    grams, offsets = ngrams.ngrams(_dashed(texts), n)
    weights = _informativeness(texts, grams) if texts.options.weights == "idf" else None
    return bags_of(Ragged(vectors.index.find(grams), offsets), len(vectors.table), weights)


@cached_per_batch
def _dashed(texts: TextBatch) -> Strings:
    return ngrams.dashed(texts.strings)


def _informativeness(texts: TextBatch, grams: Strings) -> Array:
    """An n-gram is as informative as the words that its letters come from."""
    dictionary, words = builtin(Dictionary), ngrams.words(_dashed(texts))
    values = dictionary.informativeness[dictionary.index.find(words)]
    return ngrams.mean_over_letters(grams, words, values)


def _vectors(texts: TextBatch, n: int) -> Vectors:
    return texts.parts[f"char{n}_vectors"]
