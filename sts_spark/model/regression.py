"""The parameters of a blend: a quadratic in its standardised features."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.digests import digest
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.records import check_array, check_strings
from sts_spark.kernels.strings import Strings

_HASH_LENGTH = 12
_FURTHEST = 4.0
"""Standard deviations. A quadratic is not to be trusted beyond the data that it was fitted on."""


@dataclass(frozen=True)
class Regression:
    features: Strings
    means: Array
    deviations: Array
    weights: Array
    """An upper triangle, for the products of two terms. The terms are 1 and then the features."""
    training_marks: Strings
    """`pair_hashes` of a few of the pairs that it was fitted on, by which `evaluate` knows them."""

    @property
    def marks(self) -> list[str]:
        return self.training_marks.to_list()

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.features.to_list())

    def terms(self, features: Array) -> Array:
        """From a row of features for each pair to a row of terms."""
        terms = np.ones((len(features), len(self.weights)))
        _standardise(features, self.means, self.deviations, terms)
        return terms

    def predict(self, features: Array) -> Array:
        """It may stray beyond the scale."""
        scores = np.empty(len(features))
        _quadratic(self.terms(features), self.weights, scores)
        return scores

    def check(self) -> None:
        size = self.features.size
        check_strings("features", self.features)
        check_strings("training_marks", self.training_marks)
        check_array("means", self.means, np.float64, (size,))
        check_array("deviations", self.deviations, np.float64, (size,), least=1e-15)
        check_array("weights", self.weights, np.float64, (size + 1, size + 1))

    def to_json(self) -> str:
        lines = [
            f'"{name}": '
            + json.dumps(
                {
                    "mean": round(self.means[i], 4),
                    "deviation": round(self.deviations[i], 4),
                    "weight": round(self.weights[0, i + 1], 4),
                    "products": self.weights[i + 1, i + 1 :].round(4).tolist(),
                }
            )
            for i, name in enumerate(self.features.to_list())
        ]
        fields = [
            f'"constant": {self.weights[0, 0]:.4f}',
            '"features": {\n    ' + ",\n    ".join(lines) + "\n  }",
            f'"training_marks": "{" ".join(self.marks)}"',
        ]
        return "{\n  " + ",\n  ".join(fields) + "\n}\n"

    @staticmethod
    def from_json(text: str | bytes) -> "Regression":
        content: dict[str, Any] = json.loads(text)
        rows = content["features"].values()
        means, deviations, linear = (
            [row[key] for row in rows] for key in ("mean", "deviation", "weight")
        )
        weights = np.zeros((len(rows) + 1, len(rows) + 1))
        products = [weight for row in rows for weight in row["products"]]
        weights[np.triu_indices_from(weights)] = [content["constant"], *linear, *products]
        marks = Strings.of(content["training_marks"].split())
        return Regression(
            Strings.of(content["features"]), np.array(means), np.array(deviations), weights, marks
        )


def logistic(log_odds: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return chances


def pair_hashes(first: Iterable[str], second: Iterable[str]) -> list[str]:
    """The same for either order of the texts. Model folders store them, so they never change."""
    pairs = (f"{a}\t{b}" if a < b else f"{b}\t{a}" for a, b in zip(first, second, strict=True))
    return [
        hashlib.md5(p.encode(), usedforsecurity=False).hexdigest()[:_HASH_LENGTH] for p in pairs
    ]


@cache
def builtin_regression(name: str) -> Regression:
    return Regression.from_json(_builtin_file(name))


def regression_digest(name: str) -> str:
    return digest(_builtin_file(name))


def _builtin_file(name: str) -> bytes:
    """`scripts/fit_blend.py` writes these."""
    return (files("sts_spark.model") / "data" / f"{name}.json").read_bytes()


@kernel
def _standardise(features: Array, means: Array, deviations: Array, terms: Array) -> None:
    for pair in range(len(features)):
        for k in range(len(means)):
            standard = (features[pair, k] - means[k]) / deviations[k]
            terms[pair, k + 1] = min(max(standard, -_FURTHEST), _FURTHEST)


@kernel
def _quadratic(terms: Array, weights: Array, scores: Array) -> None:
    for pair in range(len(terms)):
        score = 0.0
        for i in range(len(weights)):
            row = 0.0
            for j in range(len(weights)):
                row += weights[i, j] * terms[pair, j]
            score += terms[pair, i] * row
        scores[pair] = score
