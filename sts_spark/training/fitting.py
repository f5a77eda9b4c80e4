"""Measuring rated pairs, and judging a blend by pairs that it was not fitted on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sts_spark.compiled import Array
from sts_spark.methods.blend import measure
from sts_spark.scorer import Model
from sts_spark.text.inputs import as_strings
from sts_spark.training.regression import fit_regression


def measure_pairs(model: Model, a: Any, b: Any, names: Sequence[str]) -> Array:
    """A row for each feature, measured with the model's own parts."""
    batches = model.batches(as_strings(a)[0], as_strings(b)[0])
    return np.hstack([np.stack(list(measure(batch, names).values())) for _, batch in batches])


def held_out_predictions(
    names: Sequence[str], features: Array, gold: Array, groups: Array, folds: Array
) -> Array:
    predictions = np.empty(len(gold))
    for fold in np.unique(folds):
        rest = folds != fold
        fitted = fit_regression(names, features[:, rest], gold[rest], groups[rest])
        predictions[~rest] = fitted.predict(features[:, ~rest])
    return predictions
