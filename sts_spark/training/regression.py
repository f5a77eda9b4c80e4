"""Fitting a quadratic by logistic regression, with a ridge penalty."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings
from sts_spark.model.regression import Regression, logistic

_MARKS = 12
_FULL_WEIGHT = 200
"""A source with this many pairs counts as much as any larger one."""
_ROWS_AT_ONCE = 4096
_LEAST_CURVATURE = 0.01
"""It keeps a step short where the fit is sure and wrong."""
_MOST_STEPS, _SETTLED = 60, 0.01


class Examples(NamedTuple):
    features: Array
    gold: Array
    """From 0 to 1."""
    groups: Array
    """Each has an offset of its own while fitting.

    Datasets differ in how generous their raters were. Without the offsets, the regression would
    learn to tell them apart by length and the like, which carries over to no new dataset.
    """
    weights: Array

    @staticmethod
    def joined(*parts: "Examples") -> "Examples":
        return Examples(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Array | slice) -> "Examples":
        return Examples(*(column[rows] for column in self))


class Penalties(NamedTuple):
    linear: float
    products: float


def unfitted(names: Sequence[str], features: Array) -> Regression:
    size, deviations = len(names) + 1, np.maximum(features.std(axis=0), 1e-3)
    return Regression(
        Strings.of(names), features.mean(axis=0), deviations, np.zeros((size, size)), Strings.of([])
    )


def fit_regression(
    prior: Regression, examples: Examples, strength: Penalties
) -> tuple[Regression, dict[str, float]]:
    """By Newton's method, with the penalty on leaving the prior. Also returns the groups' offsets.

    The median offset becomes the constant.
    """
    first, second = (side[1:] for side in np.triu_indices(len(prior.weights)))
    penalties = np.where(first == 0, *strength)
    penalties = penalties * (1 + 300 / len(examples.gold))
    labels = np.unique(examples.groups)
    groups = [examples.take(examples.groups == label) for label in labels]
    total, start = examples.weights.sum(), prior.weights[first, second]
    slopes, offsets = start.copy(), np.full(len(groups), prior.weights[0, 0])
    least, change, shifts = np.inf, np.zeros_like(slopes), np.zeros_like(offsets)
    for _ in range(_MOST_STEPS):
        losses, *sums = zip(
            *(_derivatives(prior, g, slopes, o) for g, o in zip(groups, offsets, strict=True)),
            strict=True,
        )
        loss = sum(losses) + total * penalties @ (slopes - start) ** 2 / 2
        if loss > least:  # Far from the prior a whole step can overshoot. Take half of it back.
            change, shifts = change / 2, shifts / 2
            slopes, offsets = slopes + change, offsets + shifts
            continue
        least, parts = loss, list(zip(*sums, strict=True))
        hessian, gradient = np.diag(penalties * total), penalties * total * (slopes - start)
        for h, g in parts:  # Schur's complement takes the offsets out.
            hessian += h[1:, 1:] - np.outer(h[0, 1:], h[0, 1:]) / h[0, 0]
            gradient += g[1:] - h[0, 1:] * g[0] / h[0, 0]
        change = np.linalg.solve(hessian, gradient)
        shifts = np.array([(g[0] - h[0, 1:] @ change) / h[0, 0] for h, g in parts])
        slopes, offsets = slopes - change, offsets - shifts
        if np.abs(change).max() < _SETTLED:
            break
    weights = np.zeros_like(prior.weights)
    weights[first, second], weights[0, 0] = slopes, np.median(offsets)
    return replace(prior, weights=weights), dict(
        zip(labels.tolist(), offsets.tolist(), strict=True)
    )


def _derivatives(
    prior: Regression, group: Examples, slopes: Array, offset: float
) -> tuple[float, Array, Array]:
    """The loss, and its Hessian and gradient, with the offset first."""
    first, second = np.triu_indices(len(prior.weights))
    loss, hessian, gradient = 0.0, np.zeros((len(first), len(first))), np.zeros(len(first))
    for start in range(0, len(group.gold), _ROWS_AT_ONCE):
        features, gold, _, weights = group.take(slice(start, start + _ROWS_AT_ONCE))
        terms = prior.terms(features).T.copy()
        products = terms[first] * terms[second]
        odds = offset + slopes @ products[1:]
        predicted = logistic(odds)
        loss += weights @ (np.logaddexp(0, odds) - gold * odds)
        curvature = weights * np.maximum(predicted * (1 - predicted), _LEAST_CURVATURE)
        gradient += products @ (weights * (predicted - gold))
        products *= np.sqrt(curvature)
        hessian += products @ products.T
    return loss, hessian, gradient


def equal_say(groups: Array) -> Array:
    """A weight for each pair, so that each source, such as all years' headlines, counts alike."""
    labels, of_pair = np.unique(groups, return_inverse=True)
    sources = np.unique([label.rpartition("/")[2] for label in labels], return_inverse=True)[1]
    weights: Array = 1 / np.maximum(np.bincount(sources[of_pair]), _FULL_WEIGHT)[sources[of_pair]]
    return weights / weights.sum()


def training_marks(hashes: Sequence[str], datasets: Array) -> list[str]:
    """The hashes of a few of each dataset's pairs."""
    members = (np.array(hashes)[datasets == name] for name in np.unique(datasets))
    return [mark for own in members for mark in np.unique(own)[:_MARKS].tolist()]
