"""Refitting a supervised method on a user's pairs, and judging it by pairs that it has not seen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from sts_spark.errors import StsError
from sts_spark.io.terminal import table
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings
from sts_spark.methods import registry
from sts_spark.methods.blend.features import measure
from sts_spark.methods.blend.score import BLENDS, Blend
from sts_spark.methods.scorer import Model
from sts_spark.model.folder import ModelFolder
from sts_spark.model.neural.fetching import REVISIONS, full_name
from sts_spark.model.neural.fits import NEURAL_BLEND
from sts_spark.model.parts import BLEND_INPUTS, Parts
from sts_spark.model.regression import Regression
from sts_spark.text.inputs import as_texts
from sts_spark.training import rated_sample
from sts_spark.training.regression import (
    Examples,
    Penalties,
    equal_say,
    fit_regression,
    training_marks,
)

_BUILTIN = "built-in parts"
_FOLDS = 5
_FEWEST_PAIRS = 50
_PENALTIES = Penalties(0.001, 0.01)
_MOST_RANDOM_PAIRS = 10_000
_RANDOM_WEIGHT = 0.5
_TRULY_ALIKE = 0.8
_OUTLYING_SHARE = 0.1
"""A random pair counts as unrelated only if all but this share of well-rated ones are closer."""


class _Pairs(NamedTuple):
    """The rated ones, and then random ones, rated 0.

    People rate only plausible pairs, so a fit to those alone has never seen unrelated texts.
    """

    a: list[str]
    b: list[str]
    gold: Array
    datasets: Array
    folds: Array
    rated: int


class Fitting:
    def __init__(
        self, path: Any, methods: str | Iterable[str], overwrite: bool, builtin: Model
    ) -> None:
        self.names, self.builtin = list(dict.fromkeys(registry.listed(methods))), builtin
        for name in self.names or [""]:
            if name not in BLENDS:
                raise StsError(f"Only {', '.join(BLENDS)} can be fitted, not {name!r}.")
        registry.refuse_unused(builtin.options, self.names)
        self.folder = ModelFolder(path)
        self.folder.refuse_existing(self.names, overwrite)

    def rehearse(self) -> None:
        self.builtin.rehearse([name for name in self.names if name in self.builtin.methods])

    def fit(self, sample: rated_sample.Sample) -> str:
        """Returns what it found, as text."""
        sample = rated_sample.settled(sample)
        distinct = len({pair.key for pair in sample})
        if distinct < _FEWEST_PAIRS or len({pair.gold for pair in sample}) < 2:
            raise StsError(
                f"fit needs at least {_FEWEST_PAIRS} different rated pairs, not all rated alike, "
                f"and found {distinct}."
            )
        keys, ratings, a, b, groups = map(list, zip(*sample, strict=True))
        gold, scale = _from_0_to_1(np.array(ratings))
        folds = np.unique(keys, return_inverse=True)[1] % _FOLDS
        pairs = self._with_random_pairs(_Pairs(a, b, gold, np.array(groups), folds, len(a)))
        marks = Strings.of(training_marks(keys, np.array(groups)))
        reports = [self._fit(name, pairs, marks, scale) for name in self.names]
        method = (
            f"{len(gold):,} pairs, cross-validated in {_FOLDS} folds, with gold from "
            f"{scale[0]:g} to {scale[1]:g} taken as the whole scale."
        )
        return "\n\n".join([method, *reports])

    def _prior(self, name: str) -> Regression:
        """A transformer with no built-in fit starts from the default one's."""
        has_fit = full_name(self.builtin.options.transformer) in REVISIONS
        return (self.builtin if has_fit else Model.load()).parts[name]

    def _with_random_pairs(self, pairs: _Pairs) -> _Pairs:
        a, b, gold, datasets, folds, size = pairs
        rows, others = np.random.default_rng(0).integers(
            size, size=(2, min(size, _MOST_RANDOM_PAIRS))
        )
        is_rated = set(zip(a, b, strict=True)) | set(zip(b, a, strict=True))
        first, second = [a[i] for i in rows], [b[j] for j in others]
        is_new = [pair not in is_rated for pair in zip(first, second, strict=True)]
        accepted = np.quantile(self.builtin.score(a, b)[gold >= gold.mean()], _OUTLYING_SHARE)
        limit = min(accepted, _TRULY_ALIKE * BLENDS["blend"].highest)
        is_kept = is_new & (self.builtin.score(first, second) < limit)
        rows = rows[is_kept]
        return _Pairs(
            [*a, *compress(first, is_kept)],
            [*b, *compress(second, is_kept)],
            np.append(gold, np.zeros(len(rows))),
            np.append(datasets, datasets[rows]),
            np.append(folds, folds[rows]),
            size,
        )

    def _fit(self, name: str, pairs: _Pairs, marks: Strings, scale: list[float]) -> str:
        """On the model's own vectors and paraphrases if they do better than the built-in ones."""
        blend, prior, rated = BLENDS[name], self._prior(name), slice(pairs.rated)
        own = {name: part for name, part in self.folder.parts().items() if name in BLEND_INPUTS}
        models = {_BUILTIN: self.builtin}
        if own:
            models["the model's parts"] = Model(Parts(own), self.builtin.options).with_options()
        weights = equal_say(pairs.datasets)
        weights[pairs.rated :] *= _RANDOM_WEIGHT
        examples = {
            on: Examples(
                measure_pairs(model, pairs.a, pairs.b, prior.names),
                pairs.gold,
                pairs.datasets,
                weights,
            )
            for on, model in models.items()
        }

        def figures(scores: Array) -> tuple[float, float]:
            errors = scores[rated] - blend.highest * pairs.gold[rated]
            pearson = np.corrcoef(scores[rated], pairs.gold[rated])[0, 1]
            return float(pearson), float(np.sqrt(np.mean(errors**2)))

        def fit(some: Examples) -> Regression:
            return fit_regression(prior, some, _PENALTIES)[0]

        before = figures(blend.predict(prior, examples[_BUILTIN].features))
        after = {on: figures(held_out(blend, fit, e, pairs.folds)) for on, e in examples.items()}
        better = [
            on for on, (r, error) in after.items() if not r < before[0] and error <= before[1]
        ]
        best = min(better, key=lambda on: after[on][1], default=None)

        fitted = replace(fit(examples[best]), training_marks=marks) if best else prior
        copies = {f"{name}_{kind}": (part.record, part.facts) for kind, part in own.items()}
        facts = {"pairs": pairs.rated, "gold_scale": scale, "fitted_on": best}
        if name == NEURAL_BLEND:
            facts["transformer"] = full_name(self.builtin.options.transformer)
        self.folder.add(
            {name: (fitted, facts), **(copies if best not in (None, _BUILTIN) else {})},
            drop=[f"{name}_{kind}" for kind in BLEND_INPUTS],
        )
        rows = [
            ["before: the built-in fit", *before],
            *([f"after, on {on}", *f] for on, f in after.items()),
        ]
        outcome = (
            f"Stored the fit on {best}" if best else "No refit did as well. Kept the built-in fit"
        )
        return f"{table([name, 'Pearson', 'RMSE'], rows)}\n\n{outcome} in {self.folder.location}."


def measure_pairs(model: Model, a: Any, b: Any, names: Sequence[str]) -> Array:
    """A row of features for each pair, measured with the model's own parts."""
    return np.vstack(
        list(model.map_pairs(lambda pairs: measure(pairs, names), as_texts(a), as_texts(b)))
    )


def held_out(
    blend: Blend, fit: Callable[[Examples], Regression], examples: Examples, folds: Array
) -> Array:
    """Each pair's score by a fit on the other folds. Fold -1 is never held out."""
    scores = np.full(len(folds), np.nan)
    for fold in np.unique(folds[folds >= 0]):
        fitted = fit(examples.take(folds != fold))
        scores[folds == fold] = blend.predict(fitted, examples.features[folds == fold])
    return scores


def _from_0_to_1(gold: Array) -> tuple[Array, list[float]]:
    """Ratings that look like the task's are taken to run from 0 to 5."""
    low, high = float(gold.min()), float(gold.max())
    if low >= 0 and 4 <= high <= 5:
        low, high = 0.0, 5.0
    return (gold - low) / (high - low), [low, high]
