"""The parameters of a blend: a linear regression with a few tanh units beside it."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from sts_spark.compiled import Array
from sts_spark.text.strings import Strings

MARK_LENGTH = 12


@dataclass(frozen=True)
class Regression:
    features: Strings
    weights: Array
    """Rows: each feature, then the constant. Columns: the linear part, then each tanh unit."""
    outputs: Array
    """The weight of each tanh unit."""
    training_marks: Strings
    """MD5 prefixes of a few of the pairs that it was fitted on, by which `evaluate` knows them."""

    @property
    def marks(self) -> list[str]:
        return self.training_marks.to_list()

    def predict(self, features: Array) -> Array:
        """From a row for each feature, on the task's scale but not yet held to it."""
        sums = self.weights[:-1].T @ features + self.weights[-1][:, None]
        return sums[0] + self.outputs @ np.tanh(sums[1:])

    def to_json(self) -> str:
        rows = zip(
            [*self.features.to_list(), "constant"], self.weights.round(4).tolist(), strict=True
        )
        weights = ",\n".join(f'    "{name}": {row}' for name, row in rows)
        outputs, marks = self.outputs.round(4).tolist(), " ".join(self.marks)
        fields = [f'"weights": {{\n{weights}\n  }}', f'"outputs": {outputs}']
        return "{\n  " + ",\n  ".join([*fields, f'"training_marks": "{marks}"']) + "\n}\n"

    @staticmethod
    def from_json(text: str | bytes) -> "Regression":
        content: dict[str, Any] = json.loads(text)
        return Regression(
            Strings.of(list(content["weights"])[:-1]),
            np.array(list(content["weights"].values())),
            np.array(content["outputs"]),
            Strings.of(content["training_marks"].split()),
        )


@cache
def builtin_regression(name: str) -> Regression:
    """`scripts/fit_blend.py` writes these."""
    return Regression.from_json((files("sts_spark.model") / "data" / f"{name}.json").read_bytes())
