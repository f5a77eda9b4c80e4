"""The `evaluate` job."""

from collections.abc import Iterable
from typing import Any

from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sts_spark import storage
from sts_spark.commands.scoring import warn_of_unknown_words
from sts_spark.errors import StsError
from sts_spark.evaluation.correlation import correlations, narrow
from sts_spark.evaluation.gold import gold_number
from sts_spark.evaluation.report import write_report
from sts_spark.evaluation.summary import Summary
from sts_spark.limits import MOST_DATASETS
from sts_spark.methods import registry
from sts_spark.model.regression import MARK_LENGTH
from sts_spark.pairs.origins import DATASET, GOLD, PLACE, A, B
from sts_spark.pairs.reading import Pairs, read_pairs
from sts_spark.pairs.request import PairRequest
from sts_spark.progress import say
from sts_spark.scorer import Model
from sts_spark.scoring import Coverage, score

_MARKS_TO_TELL = 3
"""A dataset was in a method's training data if it holds this many of the marked training pairs."""


def evaluate_pairs(
    spark: SparkSession,
    request: PairRequest,
    model: Model,
    methods: str | Iterable[str],
    report: str | None = None,
) -> Summary:
    names = registry.resolve(methods, model.parts)
    if report:
        storage.refuse_existing(storage.locate(report), request.overwrite)
    marks = {n: model.parts[n].marks for n in names if registry.METHODS[n].is_supervised}
    coverage = Coverage(spark)
    with read_pairs(spark, request) as pairs:
        scored = score(rated_pairs(pairs), "a", "b", names, model, coverage=coverage)
        either_way = F.concat_ws("\t", F.least("a", "b"), F.greatest("a", "b"))
        mark = F.md5(either_way).substr(1, MARK_LENGTH)
        seen = [F.when(mark.isin(marks[name]), mark).alias(f"{name}_mark") for name in marks]
        kept = scored.select("dataset", "gold", *names, *seen, *(["a", "b"] if report else []))
        kept.persist(StorageLevel.MEMORY_AND_DISK)
        try:
            results = _results(kept, names, list(marks))
            summary = Summary(model.signature(names), results, coverage.share)
            if report:
                write_report(storage.locate(report), summary, kept, model)
                say(f"Wrote {report}")
        finally:
            kept.unpersist()
    warn_of_unknown_words(coverage)
    return summary


def rated_pairs(pairs: Pairs) -> DataFrame:
    """Columns `dataset`, `gold`, `a` and `b`, for the pairs that have a gold score."""
    rows = pairs.rows.select(
        F.coalesce(DATASET, F.lit("null")).alias("dataset"),
        gold_number(F.col(GOLD), F.col(PLACE)).alias("gold"),
        F.col(A).alias("a"),
        F.col(B).alias("b"),
    )
    is_total = (F.col("a") == "") & (F.col("b") == "")  # As under a spreadsheet's last row.
    return rows.where(F.col("gold").isNotNull() & ~F.coalesce(is_total, F.lit(False)))


def _results(scored: DataFrame, names: list[str], supervised: list[str]) -> list[dict[str, Any]]:
    counts = [
        F.count("gold"),
        *(F.size(F.collect_set(f"{name}_mark")).alias(name) for name in supervised),
    ]
    datasets = {
        row["dataset"]: row
        for row in scored.groupBy("dataset").agg(*counts).head(MOST_DATASETS + 1)
    }
    if not datasets:
        raise StsError("No pair has a gold score. Check --gold, or use the score job.")
    if len(datasets) > MOST_DATASETS:
        raise StsError(
            f"There are more than {MOST_DATASETS:,} datasets. Give a coarser --by column."
        )
    rated = narrow(scored, F.col("dataset"), F.col("gold"), names)
    return [
        row.asDict()
        | {
            "supervised": row["method"] in supervised,
            "in_training_data": row["method"] in supervised
            and datasets[row["dataset"]][row["method"]] >= _MARKS_TO_TELL,
        }
        for row in correlations(rated, names).collect()
    ]
