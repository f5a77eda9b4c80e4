"""Fit the built-in blends on STS 2012 to 2015 (`make blend`), and show what each feature is worth.

The one argument is a folder as `sts-spark download` makes it. STS 2016 is read only to leave out
the earlier pairs that recur in it.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sts_spark import Model
from sts_spark.io.terminal import table
from sts_spark.kernels.arrays import Array
from sts_spark.methods.blend.score import feature_names
from sts_spark.model.parts import BLENDS
from sts_spark.model.regression import pair_hashes
from sts_spark.training.fitting import held_out_predictions, measure_pairs
from sts_spark.training.regression import fit_regression, training_marks

TARGET = Path(__file__).parent.parent / "sts_spark" / "model" / "data"


class Rated(NamedTuple):
    datasets: Array
    gold: Array
    a: Array
    b: Array

    def pearsons(self, scores: Array) -> dict[str, float]:
        rows = {str(name): self.datasets == name for name in np.unique(self.datasets)}
        return {name: np.corrcoef(scores[r], self.gold[r])[0, 1] for name, r in rows.items()}

    def weighted_mean(self, scores: Array) -> float:
        sizes = np.unique(self.datasets, return_counts=True)[1]
        return float(np.average(list(self.pearsons(scores).values()), weights=sizes))


def _rows(folder: Path, years: str) -> list[list[str]]:
    return [
        [f"{path.parent.name}/{path.name.split('.')[0]}", *line.split("\t")]
        for path in sorted(folder.glob(f"{years}/*.tsv"))
        for line in path.read_text("utf-8").rstrip("\n").split("\n")
    ]


def rated_pairs(folder: Path, years: str, without: str | None = None) -> Rated:
    banned = {frozenset(row[2:]) for row in _rows(folder, without)} if without else set()
    rows = [row for row in _rows(folder, years) if row[1] and frozenset(row[2:]) not in banned]
    datasets, gold, a, b = np.array(rows, object).T
    return Rated(datasets.astype(str), gold.astype(float), a, b)


def training_pairs(folder: Path) -> Rated:
    return rated_pairs(folder, "201[2-5]", without="2016")


def left_out_in_turn(pairs: Rated, names: list[str], features: Array) -> Array:
    return held_out_predictions(names, features, pairs.gold, pairs.datasets, folds=pairs.datasets)


def main(folder: Path) -> None:
    pairs = training_pairs(folder)
    marks = training_marks(pair_hashes(pairs.a, pairs.b), pairs.datasets)
    for blend in BLENDS:
        names = feature_names(blend)
        features = measure_pairs(Model.load(), pairs.a, pairs.b, names)
        fitted = fit_regression(names, features, pairs.gold, pairs.datasets, marks)
        (TARGET / f"{blend}.json").write_text(fitted.to_json())
        kept = {"nothing": list(range(len(names)))}
        kept |= {name: [i for i, other in enumerate(names) if other != name] for name in names}
        figures = (
            [
                name,
                pairs.weighted_mean(
                    left_out_in_turn(pairs, [names[i] for i in rest], features[:, rest].copy())
                ),
            ]
            for name, rest in kept.items()
        )
        print(table([f"{blend} without", "Pearson, each dataset left out in turn"], figures), "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
