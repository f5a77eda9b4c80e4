"""Fit the built-in supervised methods (`make blend`), and cross-validate them.

The arguments are the data folder, and the methods or transformers to fit for.
STS 2016 and MRPC's test set are read only to leave out the training pairs that recur in them.
"""

import random
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from scripts import public_data
from scripts.made_pairs import ABRIDGED, MIXED_LANGUAGES, OTHER_LANGUAGES, SAME, made_pairs
from scripts.public_data import Rated
from sts_spark import Model
from sts_spark.evaluation.decisions import Curve
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings
from sts_spark.methods.blend.score import BLENDS
from sts_spark.model.neural.fetching import MULTILINGUAL, REVISIONS
from sts_spark.model.neural.fits import NEURAL_BLEND, fit_name
from sts_spark.model.options import MINILM
from sts_spark.model.regression import Regression, pair_hashes
from sts_spark.training.fitting import held_out, measure_pairs
from sts_spark.training.regression import (
    Examples,
    Penalties,
    equal_say,
    fit_regression,
    training_marks,
    unfitted,
)

TARGET = Path(__file__).parent.parent / "sts_spark" / "model" / "data"
_MADE_PAIRS, _TRANSLATED_PAIRS = 9000, 4000
_LONGEST_FOR_A_TRANSFORMER = 1500
_STRICT = "strict"
"""The group whose offset `same` keeps. MRPC's raters let much pass."""


def _examples(
    name: str, pairs: Rated, gold: Array, groups: Array, weights: Array, model: Model | None = None
) -> Examples:
    features = measure_pairs(model or Model.load(), pairs.a, pairs.b, BLENDS[name].features)
    return Examples(features, gold.astype(float), groups, weights)


def _translated(pairs: Rated, count: int, ways: Sequence[tuple[Any, Any]]) -> tuple[Rated, Rated]:
    """Some of the pairs, as they are and in stand-ins for other languages."""
    chance = random.Random(0)
    some = pairs.take(np.array(chance.sample(range(len(pairs.a)), count)))
    rows = zip(*some, (chance.choice(ways) for _ in some.a), strict=True)
    return some, Rated.of([(d, g, first(a), second(b)) for d, g, a, b, (first, second) in rows])


def _in_other_languages(name: str, rated: Rated, model: Model) -> Iterator[Examples]:
    alike = [(way, way) for way in OTHER_LANGUAGES]
    if model.options.transformer != MULTILINGUAL:
        _, pairs = _translated(rated, _TRANSLATED_PAIRS // (1 if name == "blend" else 4), alike)
        weights = (0.03 if name == "blend" else 0.05) * equal_say(pairs.datasets)
        yield _examples(name, pairs, pairs.gold / 5, pairs.datasets, weights, model)
        return
    for ways, weight in ((alike, 0.3), (MIXED_LANGUAGES, 2.0)):
        english, pairs = _translated(rated, len(rated.a), ways)
        cosines = model.score(english.a, english.b, "transformer")  # It sees through a real one.
        lexical = measure_pairs(model, pairs.a, pairs.b, BLENDS["blend"].features)
        weights = weight * equal_say(pairs.datasets)
        yield Examples(np.column_stack([lexical, cosines]), pairs.gold / 5, pairs.datasets, weights)


def fit_graded(name: str, data: Path, transformer: str = MINILM) -> tuple[Regression, Rated, Array]:
    """Also returns the rated pairs, with each one's score by a fit that left its dataset out."""
    rated, model = public_data.training_pairs(data / "sts-tsv"), Model.load(transformer=transformer)
    made = Rated.of(made_pairs(data / "wikipedia", _MADE_PAIRS))
    if name == NEURAL_BLEND:
        made = made.take(np.array([len(text) < _LONGEST_FOR_A_TRANSFORMER for text in made.a]))
        made = made.take(np.arange(len(made.a)) % 3 == 0)
    if transformer == MULTILINGUAL:  # Some are in stand-ins, which it would take for gibberish.
        made = made.take(made.datasets != "unrelated")
    # Spread over the datasets, the made pairs have no offset of their own, and so fix the scale.
    hosts = np.random.default_rng(0).choice(rated.datasets, len(made.gold))
    say = np.where((made.gold < 2.5) | (made.gold == ABRIDGED), 6, 1)
    examples = Examples.joined(
        _examples(name, rated, rated.gold / 5, rated.datasets, equal_say(rated.datasets), model),
        _examples(name, made, made.gold / 5, hosts, 0.035 * say / say.sum(), model),
        *_in_other_languages(name, rated, model),
    )
    prior = unfitted(BLENDS[name].features, examples.features)

    def fit(some: Examples) -> Regression:
        return fit_regression(prior, some, Penalties(0.003, 0.03))[0]

    folds = np.unique(examples.groups, return_inverse=True)[1]
    scores = held_out(BLENDS[name], fit, examples, folds)[: len(rated.gold)]
    return _marked(fit(examples), rated), rated, scores


def fit_same(data: Path) -> tuple[Regression, Rated, Array]:
    """Also returns PAWS, with each pair's score by a fit on the other four fifths."""
    rated, test = public_data.training_pairs(data / "sts-tsv"), public_data.mrpc(data, "test")
    tested = set(map(_letters, [*test.a, *test.b]))  # STS 2012 draws on MRPC, and retokenises it.
    is_untested = [
        not {_letters(a), _letters(b)} & tested for a, b in zip(rated.a, rated.b, strict=True)
    ]
    rated = rated.take(is_untested & ((rated.gold >= 4.5) | (rated.gold <= 3.4)))
    made = Rated.of(made_pairs(data / "wikipedia", _MADE_PAIRS))
    made, paws, mrpc = (
        made.take(made.gold != ABRIDGED),
        public_data.paws(data),
        public_data.mrpc(data, "train"),
    )
    sources = [(paws, 1, "PAWS"), (mrpc, 1, "MRPC"), (rated, 4.5, _STRICT), (made, SAME, _STRICT)]
    examples = Examples.joined(
        *(
            _examples(
                "same",
                pairs,
                pairs.gold >= least,
                np.full(len(pairs.a), group),
                np.full(len(pairs.a), 1 / len(pairs.a)),
            )
            for pairs, least, group in sources
        )
    )
    prior = unfitted(BLENDS["same"].features, examples.features)

    def fit(some: Examples) -> Regression:
        fitted, offsets = fit_regression(prior, some, Penalties(0.0003, 0.003))
        fitted.weights[0, 0] = offsets[_STRICT]
        return fitted

    folds = np.full(len(examples.gold), -1)
    folds[: len(paws.a)] = np.arange(len(paws.a)) % 5
    scores = held_out(BLENDS["same"], fit, examples, folds)[: len(paws.a)]
    return _marked(fit(examples), rated, paws, mrpc), paws, scores


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


def _marked(fitted: Regression, *sets: Rated) -> Regression:
    marks = (mark for s in sets for mark in training_marks(pair_hashes(s.a, s.b), s.datasets))
    return replace(fitted, training_marks=Strings.of(marks))


def main(data: Path, names: list[str]) -> None:
    for name in names:
        if name == "same":
            fitted, pairs, scores = fit_same(data)
            print(f"same: ROC AUC {Curve.of(pairs.gold, scores).roc_auc:.4f} on PAWS")
        else:
            method, transformer = (name, MINILM) if name == "blend" else (NEURAL_BLEND, name)
            fitted, pairs, scores = fit_graded(method, data, transformer)
            print(
                f"{name}: Pearson {pairs.weighted_mean(scores):.4f}, each dataset left out in turn"
            )
        (TARGET / f"{name if name in BLENDS else fit_name(name)}.json").write_text(fitted.to_json())


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["blend", "same", *REVISIONS])
