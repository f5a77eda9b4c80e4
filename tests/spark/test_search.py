import pytest

import sts_spark
from sts_spark.search import request
from sts_spark.spark.flow import SparkFlow
from tests.search.tables import catalogues, tickets


def as_frame(spark, table, partitions):
    schema = ", ".join(
        f"{f.name} {'long' if f.type == 'int64' else 'string'}" for f in table.schema
    )
    rows = [tuple(row.values()) for row in table.to_pylist()]
    return spark.createDataFrame(spark.sparkContext.parallelize(rows, partitions), schema)


def rows_of(frame):
    return [row.asDict() for row in frame.collect()]


@pytest.fixture
def _as_if_large(monkeypatch):
    monkeypatch.setattr(request, "AFFORDABLE", 0)
    monkeypatch.setattr(SparkFlow, "most_shared_bytes", 0)


@pytest.mark.usefixtures("_as_if_large")
def test_two_large_sides_match_as_in_this_process(spark):
    tables, settings = catalogues(300), {"top": 2, "one_to_one": True, "within": "brand"}
    found = sts_spark.match(*(as_frame(spark, t, 3) for t in tables), "name", **settings)
    assert rows_of(found) == sts_spark.match(*tables, "name", **settings).to_pylist()


def test_dedupe_and_embed_are_as_in_this_process(spark):
    table = tickets(500)
    frame = as_frame(spark, table, 3)
    assert rows_of(sts_spark.dedupe(frame, "text")) == sts_spark.dedupe(table, "text").to_pylist()
    assert rows_of(sts_spark.embed(frame, "text")) == sts_spark.embed(table, "text").to_pylist()
