"""Scoring on Spark: broadcast the model, and call it from pandas UDFs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf

from sts_spark.columns import named
from sts_spark.errors import StsError
from sts_spark.methods import registry
from sts_spark.methods.coverage import count_known
from sts_spark.methods.transformer import sentence_sources
from sts_spark.model.parts import Parts
from sts_spark.scorer import Model
from sts_spark.shipping import Parcel, context
from sts_spark.text.inputs import as_strings

_COVERAGE_PAIRS = 2000
_parcels: WeakKeyDictionary[Any, dict[str, Parcel]] = WeakKeyDictionary()
"""What each SparkContext has been sent, by content, so that no part is broadcast twice."""


class Coverage:
    """How many of the words scored the model knows, from the first pairs of every task."""

    def __init__(self, spark: SparkSession) -> None:
        self.words, self.known = (context(spark).accumulator(0) for _ in range(2))

    def measure(self, model: Model, a: pd.Series, b: pd.Series) -> None:
        first, second = (as_strings(texts[:_COVERAGE_PAIRS])[0] for texts in (a, b))
        for _, batch in model.batches(first, second):
            known, words = count_known(batch)
            self.known.add(known)
            self.words.add(words)

    @property
    def share(self) -> float | None:
        return self.known.value / self.words.value if self.words.value else None


def score(
    df: DataFrame,
    a: str | Column,
    b: str | Column,
    methods: str | Iterable[str] = registry.DEFAULT,
    model: Model | None = None,
    *,
    coverage: Coverage | None = None,
) -> DataFrame:
    """Add one column of scores for each method, named after it. Lazy; batch or streaming."""
    model = model or Model.load()
    names = registry.resolve(methods, model.parts)
    if taken := [column for column in df.columns if column.lower() in names]:
        raise StsError(f"The pairs already have a column {taken[0]!r}. Rename or drop it first.")
    texts = [
        named(text) if isinstance(text, str) and text in df.columns else text for text in (a, b)
    ]
    scores = _udf(df.sparkSession, model, names, coverage)(*map(_as_text, texts))
    if len(names) == 1:
        return df.withColumn(names[0], scores)
    return df.withColumn("_sts_scores", scores).select("*", "_sts_scores.*").drop("_sts_scores")


def similarity(
    a: str | Column, b: str | Column, method: str = registry.DEFAULT, model: Model | None = None
) -> Column:
    """One method's score as a column expression, for the active session."""
    model = model or Model.load()
    names = registry.resolve([method], model.parts)
    if len(names) > 1:
        raise StsError("similarity takes one method. For several, use score.")
    return _udf(SparkSession.active(), model, names)(_as_text(a), _as_text(b)).alias(names[0])


def register(
    spark: SparkSession, model: Model | None = None, methods: str | Iterable[str] = "all"
) -> list[str]:
    """Define the SQL function `sts_METHOD(a, b)` for each method, and return their names."""
    model = model or Model.load()
    names = registry.resolve(methods, model.parts)
    for name in names:
        function = _udf(spark, model, [name])
        spark.udf.register(f"sts_{name}", function)
    return [f"sts_{name}" for name in names]


def _as_text(column: str | Column) -> Column:
    return (F.col(column) if isinstance(column, str) else column).cast("string")


def _udf(
    spark: SparkSession, model: Model, names: list[str], coverage: Coverage | None = None
) -> Any:
    shipped = _shipped(spark, model, names)

    def scores(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        for number, (a, b) in enumerate(batches):
            columns = shipped.score_many(a, b, names)
            if coverage and number == 0:
                coverage.measure(shipped, a, b)
            yield pd.Series(columns[names[0]]) if len(names) == 1 else pd.DataFrame(columns)

    struct = ", ".join(f"{name} double" for name in names)
    udf = pandas_udf(scores, "double" if len(names) == 1 else struct)  # type: ignore[call-overload]
    return udf.asNondeterministic()  # Or Spark would copy it into a filter on it, and run both.


def _shipped(spark: SparkSession, model: Model, names: list[str]) -> Model:
    """The same model, with the parts that these methods need on their way to the executors.

    Built-in parts are not sent: they come with the packages.
    """
    sent = _parcels.setdefault(context(spark), {})
    methods = [registry.METHODS[name] for name in names]
    sources: dict[str, Any] = {
        part: model.parts.sources[part]
        for m in methods
        for part in m.parts
        if part in model.parts.sources
    }
    sources |= sentence_sources(names, model.options)
    for source in sources.values():
        if source.digest not in sent:
            sent[source.digest] = Parcel(spark, source.digest, source.arrays())
    return replace(
        model, parts=Parts({part: sent[source.digest] for part, source in sources.items()})
    )
