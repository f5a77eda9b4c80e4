"""Pearson and Spearman over resamples of one dataset."""

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel, step

RESAMPLES = 1000
_SEED = 2016


def resampled_correlations(gold: Array, scores: Array, resamples: int = RESAMPLES) -> Array:
    """By resample, method, and Pearson or Spearman. Resample 0 is the data as they are.

    `scores` has a row for each method, NaN where there is none. All methods see the same
    resamples, so that their differences are paired.
    """
    size, order = len(gold), np.lexsort([*scores, gold])  # No result depends on the rows' order.
    values = np.ascontiguousarray(np.vstack([gold, scores])[:, order])
    levels = np.stack([np.unique(row, return_inverse=True)[1] for row in values])
    figures, scratch = np.empty((1 + resamples, len(scores), 2)), np.empty((4, size))
    random, counts = np.random.default_rng(_SEED), np.ones(size, np.int64)
    for resample in figures:
        _correlations(values, levels, counts, scratch, resample)
        counts = np.bincount(random.integers(size, size=size), minlength=size)
    return figures


@step
def _pearson(x: Array, y: Array, weights: Array) -> float:
    total = sum_x = sum_y = 0.0
    for i in range(len(weights)):
        total += weights[i]
        sum_x += weights[i] * x[i] if weights[i] else 0.0
        sum_y += weights[i] * y[i] if weights[i] else 0.0
    mean_x, mean_y = sum_x / total, sum_y / total
    xx = yy = xy = 0.0
    for i in range(len(weights)):
        dx = x[i] - mean_x if weights[i] else 0.0
        dy = y[i] - mean_y if weights[i] else 0.0
        xx += weights[i] * dx * dx
        yy += weights[i] * dy * dy
        xy += weights[i] * dx * dy
    return xy / np.sqrt(xx * yy) if min(xx, yy) > 1e-20 else np.nan


@step
def _rank(levels: Array, weights: Array, ties: Array, ranks: Array) -> None:
    """Equal values share the mean of their ranks."""
    for level in range(len(ties)):
        ties[level] = 0
    for i in range(len(levels)):
        ties[np.uint64(levels[i])] += weights[i]
    below = 0.0
    for level in range(len(ties)):
        below += ties[level]
        ties[level] = below - ties[level] / 2
    for i in range(len(levels)):
        ranks[i] = ties[np.uint64(levels[i])]


@kernel
def _correlations(values: Array, levels: Array, counts: Array, scratch: Array, out: Array) -> None:
    weights, ties, gold_ranks, ranks = scratch[0], scratch[1], scratch[2], scratch[3]
    for method in range(1, len(values)):
        for i in range(len(counts)):
            weights[i] = 0 if np.isnan(values[method, i]) else counts[i]
        _rank(levels[0], weights, ties, gold_ranks)
        _rank(levels[method], weights, ties, ranks)
        out[method - 1, 0] = _pearson(values[0], values[method], weights)
        out[method - 1, 1] = _pearson(gold_ranks, ranks, weights)
