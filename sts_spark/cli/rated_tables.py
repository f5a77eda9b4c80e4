"""Evaluating a table of rated pairs, which `evaluate`, `reproduce` and `demo` all do."""

import operator
from collections.abc import Collection, Sequence

import numpy as np

from sts_spark.cli.table_job import coverage, scores_of
from sts_spark.errors import StsError
from sts_spark.evaluation import correlation
from sts_spark.evaluation.gold import rated_rows
from sts_spark.evaluation.rated import RatedPairs, Sample
from sts_spark.evaluation.summary import Summary
from sts_spark.io.tables import cells
from sts_spark.io.tables.batch import Batch
from sts_spark.local.runner import Runner
from sts_spark.methods.registry import METHODS
from sts_spark.methods.scorer import Model
from sts_spark.model.regression import pair_hashes

_MARKS_TO_TELL = 3
"""A dataset was in a method's training data if it holds this many of the marked training pairs."""


def evaluate_table(
    runner: Runner,
    model: Model,
    names: Sequence[str],
    positive: Collection[str] = (),
    threshold: float | None = None,
) -> tuple[Summary, RatedPairs]:
    marks = {name: set(model.parts[name].marks) for name in names if METHODS[name].is_supervised}
    every_mark, shipped = set().union(*marks.values()), runner.shipped(model, names)

    def summarise(batch: Batch) -> RatedPairs:
        batch, gold = rated_rows(batch, positive)
        scores = np.stack(list(scores_of(batch, shipped, names).values()))
        hashes = pair_hashes(*(cells.as_strings(t).to_list() for t in batch.texts)) if marks else []
        seen = {row: mark for row, mark in enumerate(hashes) if mark in every_mark}
        datasets = batch.others.get("by", cells.repeated(batch.dataset, batch.size))
        return RatedPairs.of(datasets, Sample(batch.positions, gold, scores), seen)

    rated = runner.fold(summarise, RatedPairs.merged, RatedPairs)
    if not rated:
        raise StsError("No pair has a gold score. Check --gold, or use the score job.")
    if positive and not rated.pooled.moments.means[:, 0].any():
        raise StsError(
            f"No pair has the label {' or '.join(map(repr, positive))}. Check --positive."
        )
    results = correlation.results(rated, names, threshold)
    for row in results:
        held = rated[row["dataset"]].marks & marks.get(row["method"], set())
        row |= {
            "supervised": row["method"] in marks,
            "in_training_data": len(held) >= _MARKS_TO_TELL,
        }
    pooled = correlation.pooled(rated, names)
    return Summary(model.signature(names), results, pooled, coverage(runner.tally)), rated


def texts_at(runner: Runner, positions: Sequence[int]) -> dict[int, tuple[str, str]]:
    def find(batch: Batch) -> dict[int, tuple[str, str]]:
        found = batch.take(np.flatnonzero(np.isin(batch.positions, positions)))
        first, second = (column.to_pylist() for column in found.texts)
        texts = zip(first, second, strict=True)
        return dict(zip(found.positions.tolist(), texts, strict=True))

    return runner.fold(find, operator.ior, dict)
