"""Fitting a blend's parameters by penalised least squares."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import minimize

from sts_spark.compiled import Array
from sts_spark.model.regression import MARK_LENGTH, Regression
from sts_spark.text.strings import Strings

_UNITS = 6
_PENALTY = 1e-2
_MARKS = 12
_FULL_VOICE = 200
"""A source with this many pairs counts as much as any larger one."""


def fit_regression(
    names: Sequence[str], features: Array, gold: Array, groups: Array, marks: Iterable[str] = ()
) -> Regression:
    """Each group of pairs gets an offset of its own while fitting, and the median one is kept.

    Datasets differ in how generous their raters were. Without the offsets, the regression would
    learn to tell them apart by length and the like, which carries over to no new dataset.
    For the same reason each source, such as the headlines of all years, has an equal say.
    """
    mean, scale = features.mean(axis=1), np.maximum(features.std(axis=1), 1e-3)
    inputs = np.vstack([(features - mean[:, None]) / scale[:, None], np.ones(len(gold))])
    labels, groups = np.unique(groups, return_inverse=True)
    sizes, shape = np.bincount(groups), (len(inputs), 1 + _UNITS)
    sources = np.unique([group.rpartition("/")[2] for group in labels], return_inverse=True)[1][
        groups
    ]
    shares = 1 / np.maximum(np.bincount(sources), _FULL_VOICE)[sources]
    shares /= shares.sum()
    penalty = _PENALTY + 3 / len(gold)

    def loss(parameters: Array) -> tuple[float, Array]:
        weights, outputs = parameters[:-_UNITS].reshape(shape), parameters[-_UNITS:]
        sums = weights.T @ inputs
        units = np.tanh(sums[1:])
        errors = sums[0] + outputs @ units - gold
        errors -= (np.bincount(groups, errors) / sizes)[groups]
        pulls = shares * errors
        slopes = np.vstack([pulls, outputs[:, None] * (1 - units**2) * pulls])
        gradient = np.append(inputs @ slopes.T, units @ pulls) + penalty * parameters
        return (errors @ pulls + penalty * parameters @ parameters) / 2, gradient

    start = np.random.default_rng(0).normal(0, 0.2, shape[0] * shape[1] + _UNITS)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
    weights = best[:-_UNITS].reshape(shape)
    weights[:-1] /= scale[:, None]
    weights[-1] -= mean @ weights[:-1]
    fitted = Regression(Strings.of(names), weights, best[-_UNITS:], Strings.of(marks))
    weights[-1, 0] += np.median(np.bincount(groups, gold - fitted.predict(features)) / sizes)
    return fitted


def training_marks(first: Iterable[str], second: Iterable[str]) -> list[str]:
    """Of one dataset's pairs, in a form that Spark's `md5` can match in either order."""
    pairs = ("\t".join(sorted(pair)).encode() for pair in zip(first, second, strict=True))
    digests = {hashlib.md5(pair, usedforsecurity=False).hexdigest()[:MARK_LENGTH] for pair in pairs}
    return sorted(digests)[:_MARKS]
