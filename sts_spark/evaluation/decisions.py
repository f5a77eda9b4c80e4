"""Scores judged as yes-or-no decisions. A score at or above the threshold says yes."""

from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array

FIGURES = (
    *("roc_auc", "average_precision", "best_threshold", "best_f1", "best_precision", "best_recall"),
    *("threshold", "f1", "precision", "recall"),
)


class Curve(NamedTuple):
    """What is accepted at each distinct score, from the highest down."""

    thresholds: Array
    right: Array
    wrong: Array
    positives: int

    @staticmethod
    def of(is_yes: Array, scores: Array, positives: int | None = None) -> "Curve":
        """`positives` may count some that have no score."""
        negated, places = np.unique(-scores, return_inverse=True)
        right, accepted = (np.bincount(places, w).cumsum() for w in (is_yes, None))
        return Curve(-negated, right, accepted - right, positives or int(is_yes.sum()))

    @property
    def precision(self) -> Array:
        return np.divide(self.right, self.right + self.wrong)

    @property
    def recall(self) -> Array:
        return self.right / self.positives

    @property
    def f1(self) -> Array:
        return np.divide(2 * self.right, self.right + self.wrong + self.positives)

    @property
    def best_threshold(self) -> float:
        return float(self.thresholds[self.f1.argmax()])

    @property
    def roc_auc(self) -> float:
        middles = self.right - np.diff(self.right, prepend=0) / 2
        return float(np.diff(self.wrong, prepend=0) @ middles / (self.positives * self.wrong[-1]))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def at(self, threshold: float) -> tuple[float, float | None, float]:
        """F1, precision and recall. With nothing accepted there is no precision."""
        k = np.count_nonzero(self.thresholds >= threshold) - 1
        if k < 0 or not self.right[k] + self.wrong[k]:
            return 0.0, None, 0.0
        return (
            float(self.f1[k]),
            float(self.right[k] / (self.right[k] + self.wrong[k])),
            float(self.recall[k]),
        )


def curve_of(gold: Array, scores: Array) -> Curve | None:
    """None unless the scored pairs' gold is yes and no."""
    is_scored = ~np.isnan(scores)
    is_yes_or_no = np.unique(gold[is_scored]).tolist() == [0, 1]
    return Curve.of(gold[is_scored], scores[is_scored]) if is_yes_or_no else None


def figures(gold: Array, scores: Array, threshold: float | None) -> dict[str, float | None]:
    values: list[float | None] = []
    if curve := curve_of(gold, scores):
        best = curve.best_threshold
        values += [curve.roc_auc, curve.average_precision, best, *curve.at(best)]
        values += [] if threshold is None else [threshold, *curve.at(threshold)]
    return dict.fromkeys(FIGURES) | dict(zip(FIGURES, values, strict=False))
