"""The `fit` job. Spark reads the pairs; the driver fits, on a bounded sample."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sts_spark.commands.evaluating import rated_pairs
from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.limits import MOST_FITTED_PAIRS
from sts_spark.methods.blend import feature_names
from sts_spark.model.folder import ModelFolder
from sts_spark.model.parts import BLEND_INPUTS, Parts
from sts_spark.pairs.reading import read_pairs
from sts_spark.pairs.request import PairRequest
from sts_spark.scorer import Model
from sts_spark.tables import table
from sts_spark.training.fitting import held_out_predictions, measure_pairs
from sts_spark.training.regression import fit_regression, training_marks

_BUILTIN = "built-in parts"
_FOLDS = 5
_FEWEST_PAIRS = 50


def fit(spark: SparkSession, request: PairRequest, path: str, blend: str) -> str:
    """Fit on the model's own vectors and paraphrases if they do better than the built-in ones."""
    folder, builtin, names = ModelFolder(path), Model.load(), feature_names(blend)
    folder.refuse_existing([blend], request.overwrite)
    pairs = _sample(spark, request)
    a, b, datasets = pairs["a"], pairs["b"], pairs["dataset"].to_numpy(str)
    gold, scale = _on_task_scale(pairs["gold"].to_numpy())
    own = {name: part for name, part in folder.parts().items() if name in BLEND_INPUTS}
    candidates = {_BUILTIN: builtin}
    if own:
        candidates["the model's parts"] = replace(builtin, parts=Parts(own))

    features = {name: measure_pairs(model, a, b, names) for name, model in candidates.items()}
    folds = pd.factorize(pairs["key"])[0] % _FOLDS
    after = {
        name: held_out_predictions(names, features[name], gold, datasets, folds)
        for name in candidates
    }
    best = min(after, key=lambda name: _figures(after[name], gold)[1])

    marks = [
        mark
        for _, rows in pairs.groupby("dataset")
        for mark in training_marks(rows["a"], rows["b"])
    ]
    fitted = fit_regression(names, features[best], gold, datasets, marks)
    parts = candidates[best].parts
    copies = {f"{blend}_{name}": (parts[name], own[name].facts) for name in parts.sources}
    facts = {"pairs": len(gold), "gold_scale": scale, "fitted_on": best}
    folder.add(
        {blend: (fitted, facts), **copies}, drop=[f"{blend}_{name}" for name in BLEND_INPUTS]
    )

    before = builtin.parts[blend].predict(features[_BUILTIN])
    rows = [["before: the built-in fit", *_figures(before, gold)]]
    rows += [[f"after, on {name}", *_figures(scores, gold)] for name, scores in after.items()]
    return (
        f"{table([blend, 'Pearson', 'RMSE'], rows)}\n\n"
        f"{len(gold):,} pairs, cross-validated in {_FOLDS} folds, with gold from {scale[0]:g} to "
        f"{scale[1]:g} taken as 0 to 5. Stored the fit on {best} in {path}."
    )


def _sample(spark: SparkSession, request: PairRequest) -> pd.DataFrame:
    """In a seeded order. Copies of a pair share a `key`, and so a fold."""
    with read_pairs(spark, request) as pairs:
        key = F.xxhash64(F.least("a", "b"), F.greatest("a", "b"))
        rows = rated_pairs(pairs).dropna().withColumn("key", key)
        sample: Any = rows.orderBy("key", "gold").limit(MOST_FITTED_PAIRS).toPandas()
    if sample["key"].nunique() < _FEWEST_PAIRS or sample["gold"].nunique() < 2:
        raise StsError(
            f"fit needs at least {_FEWEST_PAIRS} different rated pairs, not all rated alike, "
            f"and found {sample['key'].nunique()}."
        )
    return sample


def _on_task_scale(gold: Array) -> tuple[Array, list[float]]:
    """Ratings that look like the task's stay as they are. Any others are stretched to 0 to 5."""
    low, high = float(gold.min()), float(gold.max())
    if low >= 0 and 4 <= high <= 5:
        low, high = 0.0, 5.0
    return 5 * (gold - low) / (high - low), [low, high]


def _figures(scores: Array, gold: Array) -> list[float]:
    return [float(np.corrcoef(scores, gold)[0, 1]), float(np.sqrt(np.mean((scores - gold) ** 2)))]
