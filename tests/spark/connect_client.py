"""Run by `test_connect.py` in a process of its own, as PySpark has one kind of session in each."""

import sys

import numpy as np
from pyspark.sql import SparkSession

import sts_spark
from tests import invented
from tests.search.tables import catalogues, tickets
from tests.spark.queries import check_queries
from tests.test_docs import blocks


def rows_of(frame):
    return [row.asDict() for row in frame.collect()]


def main(model_path):
    spark, model = SparkSession.builder.getOrCreate(), sts_spark.Model.load(model_path)
    assert "connect" in type(spark).__module__
    exec("\n".join(b for b in blocks("docs/python.md", "python") if "Pipeline" not in b), {})

    rated = [(k, *row) for k, row in enumerate(invented.rated(60))]
    pairs = spark.createDataFrame(rated, "id long, a string, b string, gold double")
    check_queries(spark, pairs, model)
    tables = (pairs, pairs.toPandas())
    scored = [sts_spark.score(table, "a", "b", "blend,char3_sum", model) for table in tables]
    there, here = (sts_spark.evaluate(table) for table in scored)
    np.testing.assert_allclose(there.toPandas().pearson, here.pearson.astype(float))

    for function, tables, arguments in (
        (sts_spark.embed, [tickets(50)], {"method": "char3_sum", "model": model}),
        (sts_spark.dedupe, [tickets(200)], {}),
        (sts_spark.match, [t.rename_columns(["id", "text", "k"]) for t in catalogues(50)], {}),
    ):
        frames = [
            spark.createDataFrame(table.to_pylist()).select(table.column_names) for table in tables
        ]
        expected = function(*tables, "text", **arguments).to_pylist()
        assert rows_of(function(*frames, "text", **arguments)) == expected


if __name__ == "__main__":
    main(sys.argv[1])
