"""The parameters of a blend: a quadratic in its standardised features."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from sts_spark.compiled import Array
from sts_spark.text.strings import Strings

MARK_LENGTH = 12
_FURTHEST = 4
"""Standard deviations. A quadratic is not to be trusted beyond the data that it was fitted on."""


@dataclass(frozen=True)
class Regression:
    features: Strings
    means: Array
    deviations: Array
    weights: Array
    """An upper triangle, for the products of two terms. The terms are 1 and then the features."""
    training_marks: Strings
    """MD5 prefixes of a few of the pairs that it was fitted on, by which `evaluate` knows them."""

    @property
    def marks(self) -> list[str]:
        return self.training_marks.to_list()

    def terms(self, features: Array) -> Array:
        standard = (features - self.means[:, None]) / self.deviations[:, None]
        return np.vstack([np.ones(features.shape[1]), standard.clip(-_FURTHEST, _FURTHEST)])

    def predict(self, features: Array) -> Array:
        """From a row for each feature to the task's scale."""
        return self.quadratic(features).clip(0, 5)

    def quadratic(self, features: Array) -> Array:
        terms = self.terms(features)
        return np.einsum("ij,ij->j", terms, self.weights @ terms)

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


@cache
def builtin_regression(name: str) -> Regression:
    """`scripts/fit_blend.py` writes these."""
    return Regression.from_json((files("sts_spark.model") / "data" / f"{name}.json").read_bytes())
