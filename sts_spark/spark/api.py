"""The public functions, for DataFrames: broadcast the model, and call it from pandas UDFs."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf

from sts_spark.evaluation import correlation
from sts_spark.evaluation.rated import Question, RatedPairs
from sts_spark.io.tables import cells
from sts_spark.io.tables.batch import Batch
from sts_spark.io.tables.table import check_free
from sts_spark.methods.registry import METHODS
from sts_spark.methods.scorer import Model
from sts_spark.search.embedding import embedding_column
from sts_spark.search.request import Columns
from sts_spark.spark import blobs, column_types
from sts_spark.spark.columns import named, text_of
from sts_spark.spark.failures import reporting
from sts_spark.spark.search import dedupe, match
from sts_spark.spark.shipping import shipped
from sts_spark.text.inputs import as_arrow
from sts_spark.training import rated_sample as samples

__all__ = [
    "dedupe",
    "embed",
    "evaluate",
    "match",
    "rated_sample",
    "register",
    "score",
    "similarity",
]

_SCORES, _POSITION = "_sts_scores", "_sts_position"


def score(
    df: DataFrame, a: str | Column, b: str | Column, names: Sequence[str], model: Model
) -> DataFrame:
    check_free(df.columns, names)
    scores = scored_once(df, a, b, names, model)
    if len(names) == 1:
        return df.withColumn(names[0], scores)
    return df.withColumn(_SCORES, scores).select("*", f"{_SCORES}.*").drop(_SCORES)


def scored_once(
    df: DataFrame, a: str | Column, b: str | Column, names: Sequence[str], model: Model
) -> Column:
    """Spark would copy a deterministic function into a filter on its result, and run both."""
    return _udf(df.sparkSession, model, names).asNondeterministic()(text_of(df, a), text_of(df, b))


def embed(df: DataFrame, columns: Columns, method: str, model: Model) -> DataFrame:
    check_free(df.columns, ["embedding"])
    text = F.concat_ws(" ", *(F.coalesce(text_of(df, c), F.lit("")) for c in columns.texts))
    vectors = _embedding_udf(df.sparkSession, model, method).asNondeterministic()
    return df.withColumn("embedding", vectors(text))


def similarity(a: str | Column, b: str | Column, name: str, model: Model) -> Column:
    texts = ((F.col(text) if isinstance(text, str) else text).cast("string") for text in (a, b))
    return _udf(SparkSession.active(), model, [name])(*texts).alias(name)


def register(spark: SparkSession, names: Sequence[str], model: Model) -> list[str]:
    functions = {f"sts_{name}": _udf(spark, model, [name]) for name in names}
    if embedders := [name for name in names if METHODS[name].embed]:
        functions["sts_embed"] = _embedding_udf(spark, model, embedders[0])
    for name, function in functions.items():
        spark.udf.register(name, function)
    return list(functions)


def evaluate(df: DataFrame, asked: Question) -> DataFrame:
    asked = asked.about(df.columns)
    schema = column_types.to_spark(correlation.schema())

    def summarise(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        parts = (
            RatedPairs.of_columns({n: b[n] for n in asked.columns}, b[_POSITION].to_numpy(), asked)
            for b in batches
        )
        yield blobs.pack(reduce(RatedPairs.merged, parts, RatedPairs()))

    def conclude(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for rated in blobs.unpack(batches):
            yield from column_types.as_spark_takes(correlation.as_table(rated, asked), schema)

    rows = df.select(*map(named, asked.columns), F.monotonically_increasing_id().alias(_POSITION))
    summaries = rows.mapInArrow(reporting(summarise), blobs.SCHEMA)
    return blobs.merged(summaries, RatedPairs.merged).mapInArrow(reporting(conclude), schema)


def rated_sample(df: DataFrame, names: Sequence[Any], positive: Sequence[str]) -> samples.Sample:
    def sample(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        parts = (samples.of_columns(b["a"], b["b"], b["gold"], positive) for b in batches)
        yield blobs.pack(reduce(samples.merged, parts, samples.Sample()))

    rows = df.select(
        *(text_of(df, n).alias(role) for n, role in zip(names, ("a", "b", "gold"), strict=True))
    )
    merged = blobs.merged(rows.mapInArrow(reporting(sample), blobs.SCHEMA), samples.merged)
    return next(blobs.collect(merged), [])


def _udf(spark: SparkSession, model: Model, names: Sequence[str]) -> Any:
    model = shipped(spark, model, names)

    def scores(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        for a, b in batches:
            columns = model.score_many(a, b, names)
            yield pd.Series(columns[names[0]]) if len(names) == 1 else pd.DataFrame(columns)

    struct = ", ".join(f"{name} double" for name in names)
    return pandas_udf(scores, "double" if len(names) == 1 else struct)  # type: ignore[call-overload]


def _embedding_udf(spark: SparkSession, model: Model, method: str) -> Any:
    model = shipped(spark, model, [method])

    def vectors(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        for texts in batches:
            batch = Batch.of_texts(np.arange(len(texts)), [as_arrow(texts).cast(cells.TEXT)], {})
            yield embedding_column(model, batch.text, method).to_pandas()

    return pandas_udf(vectors, "array<float>")  # type: ignore[call-overload]
