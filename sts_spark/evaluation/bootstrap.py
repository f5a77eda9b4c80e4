"""Pearson and Spearman over resamples of one dataset."""

import numpy as np

from sts_spark.compiled import Array, kernel, step

RESAMPLES = 1000
SEED = 2016


def resampled_correlations(gold: Array, scores: Array) -> Array:
    """By resample, method, and Pearson or Spearman. Resample 0 is the data as they are.

    `scores` has a row for each method, NaN where there is none. All methods see the same
    resamples, so that their differences are paired.
    """
    order = np.lexsort([*scores, gold])  # The result must not depend on the order of the rows.
    values = np.vstack([gold, scores])[:, order]
    levels = np.stack([np.unique(row, return_inverse=True)[1] for row in values])
    random = np.random.default_rng(SEED)
    draws = (
        np.bincount(random.integers(len(gold), size=len(gold)), minlength=len(gold))
        for _ in range(RESAMPLES)
    )
    first = _correlations(values, levels, np.ones(len(gold), np.int64))
    return np.stack([first, *(_correlations(values, levels, counts) for counts in draws)])


@step
def _pearson(x: Array, y: Array, weights: Array) -> float:
    total = sum_x = sum_y = 0.0
    for i, weight in enumerate(weights):
        if weight:
            total, sum_x, sum_y = total + weight, sum_x + weight * x[i], sum_y + weight * y[i]
    xx = yy = xy = 0.0
    for i, weight in enumerate(weights):
        if weight:
            dx, dy = x[i] - sum_x / total, y[i] - sum_y / total
            xx, yy, xy = xx + weight * dx * dx, yy + weight * dy * dy, xy + weight * dx * dy
    return float(xy / np.sqrt(xx * yy)) if min(xx, yy) > 1e-20 else np.nan


@kernel
def _correlations(values: Array, levels: Array, counts: Array) -> Array:
    results = np.empty((len(values) - 1, 2))
    ranks = np.empty((2, len(counts)))
    for method in range(1, len(values)):
        weights = counts * ~np.isnan(values[method])
        for side, row in enumerate((0, method)):
            ties = np.bincount(levels[row], weights)
            ranks[side] = (np.cumsum(ties) - ties / 2)[levels[row]]
        results[method - 1, 0] = _pearson(values[0], values[method], weights)
        results[method - 1, 1] = _pearson(ranks[0], ranks[1], weights)
    return results
