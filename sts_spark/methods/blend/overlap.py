"""The features that tell how much two texts share, and how much they miss."""

import math
from typing import Any

import numpy as np

from sts_spark.analysis.pairs import PairBatch
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.methods.blend.alignment_stats import alignment_stats, vector_cosines

LONG_SENTENCE = 25
_MIDDLING_COSINE = 0.3

OVERLAP = record_type(
    float64="""
        cosine leftover_cosine length specificity aligned_weight aligned_mass displacement
        missed_weight missed_mass missed_share credited_share stop_word_share
        stray_numbers_least stray_numbers_most stray_names negation antonyms
    """
)


def overlap_features(pairs: PairBatch) -> Array:
    features = np.empty(pairs.size, OVERLAP)
    cosines = vector_cosines(pairs)
    _overlap(alignment_stats(pairs), cosines.whole, cosines.leftover, features)
    return features[:, None].view(np.float64)


@inline
def ratio(part: float, whole: float) -> float:
    return np.float64(part) / whole if whole > 0 else 0.0


@inline
def _both(first: float, second: float) -> float:
    return np.float64(first) + second


@inline
def _set_levels(f: Any, a: Any, b: Any) -> None:
    """The fit saw only sentences, so a long text's amounts are scaled down to one's."""
    scale = 1 / max(_both(a.words, b.words) / (2 * LONG_SENTENCE), 1.0)
    f.length = (math.log1p(scale * a.words) + math.log1p(scale * b.words)) / 2
    f.aligned_weight = math.log1p(scale * _both(a.aligned_weight, b.aligned_weight))
    f.aligned_mass = math.log1p(scale * _both(a.aligned_mass, b.aligned_mass))
    f.missed_weight = math.log1p(scale * max(a.missed_weight, b.missed_weight))
    f.missed_mass = (math.log1p(scale * a.missed_mass) + math.log1p(scale * b.missed_mass)) / 2
    f.stray_numbers_least = math.log1p(scale * min(a.stray_numbers, b.stray_numbers))
    f.stray_numbers_most = math.log1p(scale * max(a.stray_numbers, b.stray_numbers))
    f.stray_names = math.log1p(scale * max(a.stray_names, b.stray_names))
    f.negation = scale * ((a.negations > 0) != (b.negations > 0))
    # Scaled twice, as antonyms that meet by chance grow with the product of the lengths.
    f.antonyms = math.log1p(min(scale**2 * max(a.antonyms, b.antonyms), 1.0))


@inline
def _set_shares(f: Any, a: Any, b: Any) -> None:
    f.specificity = max(ratio(a.mass, a.words), ratio(b.mass, b.words))
    f.displacement = ratio(
        _both(a.displacement, b.displacement), _both(a.aligned_weight, b.aligned_weight)
    )
    f.missed_share = math.sqrt(
        max(
            ratio(a.squared_missed_mass, a.squared_mass),
            ratio(b.squared_missed_mass, b.squared_mass),
        )
    )
    f.credited_share = max(
        ratio(a.credited_squared_mass, a.squared_mass),
        ratio(b.credited_squared_mass, b.squared_mass),
    )
    f.stop_word_share = ratio(
        _both(a.stop_word_credit, b.stop_word_credit), _both(a.stop_words, b.stop_words)
    )


@kernel
def _overlap(stats: Array, cosines: Array, leftover_cosines: Array, features: Array) -> None:
    for pair, f in enumerate(features):
        cosine, leftover = cosines[pair], leftover_cosines[pair]
        f.cosine = 0.0 if math.isnan(cosine) else cosine
        f.leftover_cosine = _MIDDLING_COSINE if math.isnan(leftover) else leftover
        _set_levels(f, stats[2 * pair], stats[2 * pair + 1])
        _set_shares(f, stats[2 * pair], stats[2 * pair + 1])
