"""Each method's correlation with the gold scores, for each dataset."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sts_spark.columns import named
from sts_spark.errors import StsError
from sts_spark.evaluation.bootstrap import SEED, resampled_correlations
from sts_spark.evaluation.gold import gold_number
from sts_spark.methods.registry import METHODS

SAMPLE_PAIRS = 100_000
"""In a larger dataset, Spearman and the intervals come from a seeded sample of about this size."""

_RESAMPLED = (
    "dataset string, position int, spearman double, pearson_down double, pearson_up double, "
    "spearman_down double, spearman_up double, deviations array<double>"
)


def evaluate(
    scored: DataFrame,
    gold: str = "gold",
    by: str | None = None,
    methods: Sequence[str] | None = None,
) -> DataFrame:
    """One row for each method and dataset: `pairs`, `pearson`, `spearman` and their 95% intervals.

    `methods` names the columns of scores; by default, all that are named after a method. `by` is
    `dataset` if there is such a column. A correlation that is undefined is null.
    """
    names = list(methods or [column for column in scored.columns if column in METHODS])
    by = by or ("dataset" if "dataset" in scored.columns else None)
    found = f"Columns found: {', '.join(scored.columns)}."
    if not names:
        raise StsError(f"No column of scores. Call score first, or give methods. {found}")
    for column in filter(None, [gold, by, *names]):
        if column.lower() not in map(str.lower, scored.columns):
            raise StsError(f"There is no column {column!r}. {found}")
    number = gold_number(named(gold), F.lit(f"In column {gold}"))
    rated = narrow(scored, named(by) if by else F.lit("all"), number, names)
    shared = rated.repartition(scored.sparkSession.sparkContext.defaultParallelism)
    return correlations(shared, names).drop("deviations")


def narrow(scored: DataFrame, dataset: Column, gold: Column, names: Sequence[str]) -> DataFrame:
    """The rated rows, as `dataset`, `gold` and an array of `scores`."""
    scores = F.array(*(F.nanvl(named(name).cast("double"), F.lit(None)) for name in names))
    label = F.coalesce(dataset.cast("string"), F.lit("null"))
    rows = scored.select(label.alias("dataset"), gold.alias("gold"), scores.alias("scores"))
    return rows.where(F.col("gold").isNotNull())


def correlations(rated: DataFrame, names: Sequence[str]) -> DataFrame:
    """`deviations` holds, for each resample, its Pearson less that of the data."""
    spread = F.stddev_pop("gold") * F.stddev_pop("score")
    exact = (
        rated.select("dataset", "gold", F.posexplode("scores").alias("position", "score"))
        .withColumn("gold", F.when(F.col("score").isNotNull(), F.col("gold")))
        .groupBy("dataset", "position")
        .agg(
            F.count("score").alias("pairs"),
            F.when(spread > 1e-12, F.covar_pop("gold", "score") / spread).alias("pearson"),
        )
    )
    sizes = F.broadcast(rated.groupBy("dataset").count())
    sample = rated.withColumn("draw", F.rand(SEED)).join(sizes, "dataset")
    sample = sample.where(F.col("draw") * F.col("count") < SAMPLE_PAIRS)
    resampled = sample.groupBy("dataset").applyInPandas(_resample, _RESAMPLED)
    bounds = [
        F.when(
            F.col(f"{figure}_{way}").isNotNull(),
            _within_one(F.col(figure) + F.col(f"{figure}_{way}")),
        ).alias(f"{figure}_{end}")
        for figure in ("pearson", "spearman")
        for way, end in (("down", "low"), ("up", "high"))
    ]
    method = F.array(*map(F.lit, names))[F.col("position")].alias("method")
    is_sampled = (F.col("pairs") > SAMPLE_PAIRS).alias("sampled")
    joined = exact.join(resampled, ["dataset", "position"]).repartition(1)
    return joined.sortWithinPartitions("position", "dataset").select(
        method, "dataset", "pairs", "pearson", "spearman", *bounds, is_sampled, "deviations"
    )


def _within_one(value: Column) -> Column:
    return F.greatest(F.lit(-1.0), F.least(F.lit(1.0), value))


def _resample(rows: pd.DataFrame) -> pd.DataFrame:
    scores = np.array(rows["scores"].tolist(), np.float64).T
    figures = resampled_correlations(rows["gold"].to_numpy(), scores)
    deviations = figures[1:] - figures[0]
    with warnings.catch_warnings(action="ignore"):  # A constant column has no correlation.
        down, up = np.nanquantile(deviations, [0.025, 0.975], axis=0)
    return pd.DataFrame(
        {
            "dataset": rows["dataset"].iloc[0],
            "position": np.arange(len(scores), dtype=np.int32),
            "spearman": figures[0, :, 1],
            "pearson_down": down[:, 0],
            "pearson_up": up[:, 0],
            "spearman_down": down[:, 1],
            "spearman_up": up[:, 1],
            "deviations": list(np.nan_to_num(deviations[:, :, 0]).T),
        }
    )
