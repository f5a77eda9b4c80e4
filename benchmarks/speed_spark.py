"""The UDFs against their peers in local mode, from Parquet to the sum of the scores."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyspark.ml.feature import Tokenizer, Word2Vec
from pyspark.ml.functions import vector_to_array
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf

import sts_spark
from benchmarks import inputs, peers
from benchmarks.inputs import Pairs
from benchmarks.race import race

Job = Callable[[DataFrame], DataFrame]


def rows(
    spark: SparkSession,
    pairs: Pairs,
    count: int,
    repeats: int,
    scratch: Path,
) -> Iterator[list[Any]]:
    """Slow contenders get an eighth of the pairs."""
    sizes = {"all": count, "some": count // 8, "few": 2000}
    for name, size in sizes.items():
        inputs.write_parquet(pairs, size, scratch / name)

    def run(job: Job, size: str) -> None:
        job(spark.read.parquet(str(scratch / size))).agg(F.sum("score")).collect()

    def rates(jobs: dict[str, tuple[Job, str]], times: int) -> dict[str, float]:
        for job, _ in jobs.values():
            run(job, "few")
        seconds = race({name: partial(run, *work) for name, work in jobs.items()}, times)
        return {name: sizes[size] / seconds[name] for name, (_, size) in jobs.items()}

    found = rates(
        {
            "word_sum": (_ours("word_sum"), "all"),
            "model2vec in a pandas UDF": (_model2vec(peers.save_static_model(scratch)), "all"),
            "a pandas UDF that does nothing": (_nothing, "all"),
            "MLlib Word2Vec and a cosine": (_mllib(spark, pairs), "some"),
        },
        repeats,
    )
    ours = found.pop("word_sum")
    yield from (
        ["word_sum", f"{ours:,.0f}", peer, f"{rate:,.0f}", f"{ours / rate:.2f}"]
        for peer, rate in found.items()
    )
    others = {name: (_ours(name), "some") for name in ("blend", "same")}
    yield from ([method, f"{rate:,.0f}", "", "", ""] for method, rate in rates(others, 1).items())


def _ours(method: str) -> Job:
    return lambda pairs: pairs.select(sts_spark.similarity("a", "b", method).alias("score"))


def _udf_job(function: Callable[[pd.Series, pd.Series], pd.Series]) -> Job:
    udf = pandas_udf(function, "double")  # type: ignore[call-overload]
    return lambda pairs: pairs.select(udf("a", "b").alias("score"))


def _nothing(pairs: DataFrame) -> DataFrame:
    def zeros(a: pd.Series, _b: pd.Series) -> pd.Series:
        return pd.Series(np.zeros(len(a)))

    return _udf_job(zeros)(pairs)


def _model2vec(path: str) -> Job:
    def score(a: pd.Series, b: pd.Series) -> pd.Series:
        return pd.Series(peers.saved_model2vec(path)(a.tolist(), b.tolist()))

    return _udf_job(score)


def _mllib(spark: SparkSession, pairs: Pairs) -> Job:
    texts = spark.createDataFrame(pd.DataFrame({"text": pairs.a[:20_000]}))
    words = Tokenizer(inputCol="text", outputCol="words")
    model = Word2Vec(
        vectorSize=256, minCount=1, maxIter=0, inputCol="words", outputCol="vector"
    ).fit(words.transform(texts))

    def job(rows: DataFrame) -> DataFrame:
        for side in "ab":
            rows = model.transform(words.transform(rows.withColumnRenamed(side, "text")))
            rows = rows.withColumn(f"v{side}", vector_to_array(F.col("vector"))).drop(
                "text", "words", "vector"
            )

        def dot(x: str, y: str) -> Any:
            return F.aggregate(
                F.zip_with(x, y, lambda p, q: p * q), F.lit(0.0), lambda total, term: total + term
            )

        return rows.select(
            F.try_divide(dot("va", "vb"), F.sqrt(dot("va", "va") * dot("vb", "vb"))).alias("score")
        )

    return job
