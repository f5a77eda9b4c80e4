"""Fitting a blend's parameters by ridge regression."""

from collections.abc import Iterable, Sequence

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings
from sts_spark.model.regression import Regression

_PENALTY, _PRODUCT_PENALTY = 0.01, 0.3
_MARKS = 12
_FULL_WEIGHT = 200
"""A source with this many pairs counts as much as any larger one."""


def fit_regression(
    names: Sequence[str], features: Array, gold: Array, groups: Array, marks: Iterable[str] = ()
) -> Regression:
    """Each group of pairs gets an offset of its own while fitting, and the median one is kept.

    Datasets differ in how generous their raters were. Without the offsets, the regression would
    learn to tell them apart by length and the like, which carries over to no new dataset.
    For the same reason each source, such as the headlines of all years, has an equal say.
    """
    size, deviations = len(names) + 1, np.maximum(features.std(axis=0), 1e-3)
    weights = np.zeros((size, size))
    fitted = Regression(
        Strings.of(names), features.mean(axis=0), deviations, weights, Strings.of(marks)
    )
    first, second = (side[1:] for side in np.triu_indices(size))
    terms, labels = fitted.terms(features).T, np.unique(groups)
    members = [groups == label for label in labels]
    moments = np.zeros((len(first) + 1, len(first) + 1))
    for rows, share in zip(members, _group_weights(labels, np.sum(members, axis=1)), strict=True):
        own = terms[:, rows]
        moments += share * np.cov(own[first] * own[second], gold[rows], ddof=0)
    penalties = np.where(first == 0, _PENALTY, _PRODUCT_PENALTY) * (1 + 300 / len(gold))
    weights[first, second] = np.linalg.solve(
        moments[:-1, :-1] + np.diag(penalties), moments[-1, :-1]
    )
    errors = gold - fitted.predict(features)
    weights[0, 0] = np.median([errors[rows].mean() for rows in members])
    return fitted


def _group_weights(groups: Array, sizes: Array) -> Array:
    """Each group's say in the fit."""
    sources = np.unique([group.rpartition("/")[2] for group in groups], return_inverse=True)[1]
    weights: Array = sizes / np.maximum(np.bincount(sources, sizes), _FULL_WEIGHT)[sources]
    return weights / weights.sum()


def training_marks(hashes: Sequence[str], datasets: Array) -> list[str]:
    """The hashes of a few of each dataset's pairs."""
    members = (np.array(hashes)[datasets == name] for name in np.unique(datasets))
    return [mark for own in members for mark in np.unique(own)[:_MARKS].tolist()]
