"""Refitting a supervised method on a user's pairs, and judging it by pairs that it has not seen."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sts_spark.errors import StsError
from sts_spark.io.terminal import table
from sts_spark.kernels.arrays import Array
from sts_spark.methods.blend.features import measure
from sts_spark.methods.blend.score import feature_names
from sts_spark.methods.scorer import Model
from sts_spark.model.folder import ModelFolder
from sts_spark.model.parts import BLEND_INPUTS, BLENDS, Parts
from sts_spark.text.inputs import as_texts
from sts_spark.training import rated_sample
from sts_spark.training.regression import fit_regression, training_marks

_BUILTIN = "built-in parts"
_FOLDS = 5
_FEWEST_PAIRS = 50


class Fitting:
    def __init__(self, path: str, name: str, overwrite: bool) -> None:
        if name not in BLENDS:
            raise StsError(f"Only {' and '.join(BLENDS)} can be fitted, not {name!r}.")
        self.folder, self.name = ModelFolder(path), name
        self.folder.refuse_existing([name], overwrite)

    def rehearse(self) -> None:
        Model.load().rehearse([self.name])

    def fit(self, sample: rated_sample.Sample) -> str:
        """On the model's own vectors and paraphrases if they do better than the built-in ones."""
        sample = rated_sample.settled(sample)
        distinct = len({pair.key for pair in sample})
        if distinct < _FEWEST_PAIRS or len({pair.gold for pair in sample}) < 2:
            raise StsError(
                f"fit needs at least {_FEWEST_PAIRS} different rated pairs, not all rated alike, "
                f"and found {distinct}."
            )
        keys, ratings, a, b, groups = map(list, zip(*sample, strict=True))
        builtin, names, datasets = Model.load(), feature_names(self.name), np.array(groups)
        gold, scale = _on_task_scale(np.array(ratings))
        own = {name: part for name, part in self.folder.parts().items() if name in BLEND_INPUTS}
        candidates = {_BUILTIN: builtin}
        if own:
            candidates["the model's parts"] = Model(Parts(own), builtin.options).with_options()

        features = {name: measure_pairs(model, a, b, names) for name, model in candidates.items()}
        folds = np.unique(keys, return_inverse=True)[1] % _FOLDS
        after = {
            n: held_out_predictions(names, features[n], gold, datasets, folds) for n in candidates
        }
        best = min(after, key=lambda name: _figures(after[name], gold)[1])

        fitted = fit_regression(
            names, features[best], gold, datasets, training_marks(keys, datasets)
        )
        copies = {f"{self.name}_{name}": (part.record, part.facts) for name, part in own.items()}
        facts = {"pairs": len(gold), "gold_scale": scale, "fitted_on": best}
        self.folder.add(
            {self.name: (fitted, facts), **({} if best == _BUILTIN else copies)},
            drop=[f"{self.name}_{name}" for name in BLEND_INPUTS],
        )

        before = builtin.parts[self.name].predict(features[_BUILTIN]).clip(0, 5)
        rows = [["before: the built-in fit", *_figures(before, gold)]]
        rows += [[f"after, on {name}", *_figures(scores, gold)] for name, scores in after.items()]
        return (
            f"{table([self.name, 'Pearson', 'RMSE'], rows)}\n\n"
            f"{len(gold):,} pairs, cross-validated in {_FOLDS} folds, with gold from "
            f"{scale[0]:g} to {scale[1]:g} taken as 0 to 5. "
            f"Stored the fit on {best} in {self.folder.location}."
        )


def measure_pairs(model: Model, a: Any, b: Any, names: Sequence[str]) -> Array:
    """A row of features for each pair, measured with the model's own parts."""
    return np.vstack(
        list(model.map_pairs(lambda pairs: measure(pairs, names), as_texts(a), as_texts(b)))
    )


def held_out_predictions(
    names: Sequence[str], features: Array, gold: Array, groups: Array, folds: Array
) -> Array:
    predictions = np.empty(len(gold))
    for fold in np.unique(folds):
        rest = folds != fold
        fitted = fit_regression(names, features[rest], gold[rest], groups[rest])
        predictions[~rest] = fitted.predict(features[~rest]).clip(0, 5)
    return predictions


def _on_task_scale(gold: Array) -> tuple[Array, list[float]]:
    """Ratings that look like the task's stay as they are. Any others are stretched to 0 to 5."""
    low, high = float(gold.min()), float(gold.max())
    if low >= 0 and 4 <= high <= 5:
        low, high = 0.0, 5.0
    return 5 * (gold - low) / (high - low), [low, high]


def _figures(scores: Array, gold: Array) -> list[float]:
    return [float(np.corrcoef(scores, gold)[0, 1]), float(np.sqrt(np.mean((scores - gold) ** 2)))]
