"""`match` and `dedupe` for DataFrames. They run at once, and their results are kept on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import DoubleType, LongType, StructField, StructType

from sts_spark.io.tables import cells
from sts_spark.io.tables.batch import Batch, in_blocks
from sts_spark.io.tables.table import check_free
from sts_spark.local.frames import check_columns
from sts_spark.search import results
from sts_spark.search.duplicates import find_duplicates
from sts_spark.search.matching import find_matches
from sts_spark.search.request import Columns, Request
from sts_spark.search.sides import Side
from sts_spark.spark import blobs, column_types
from sts_spark.spark.columns import text_of
from sts_spark.spark.failures import reporting, translated
from sts_spark.spark.flow import SparkFlow

_SCORE = StructField("score", DoubleType())


def match(tables: Sequence[DataFrame], columns: Sequence[Columns], request: Request) -> DataFrame:
    fields = [
        StructField(f"{side}_{field.name}", field.dataType)
        for side, df in zip(("left", "right"), tables, strict=True)
        for field in df.schema
    ]
    with translated(), SparkFlow(tables[0].sparkSession) as flow:
        left, right = _sides(flow, tables, columns, request)
        outcome = find_matches(left, right, request)
        outcome.say_recall()
        schemas = to_arrow_schema(tables[0].schema), to_arrow_schema(tables[1].schema)
        rows = results.matched(left, right, outcome.chosen, schemas)
        return _as_frame(flow, rows, left, [*fields, StructField("rank", LongType()), _SCORE])


def dedupe(
    df: DataFrame, columns: Columns, request: Request, id_column: Any, drop: bool
) -> DataFrame:
    added = [StructField("row", LongType()), StructField("duplicate_of", LongType()), _SCORE]
    id_field = None
    if id_column is not None:
        check_columns(df.columns, [id_column])
        added = [StructField("duplicate_of", df.schema[id_column].dataType), _SCORE]
        id_field = to_arrow_schema(df.schema).field(id_column)
    check_free(df.columns, [field.name for field in added])
    with translated(), SparkFlow(df.sparkSession) as flow:
        (side,) = _sides(flow, [df], [columns], request)
        outcome = find_duplicates(side, request)
        outcome.say_recall()
        rows = results.deduplicated(side, outcome.chosen, id_field, drop)
        return _as_frame(flow, rows, side, [*df.schema, *added])


def _sides(
    flow: SparkFlow, tables: Sequence[DataFrame], columns: Sequence[Columns], request: Request
) -> list[Side]:
    size = request.block_rows(flow)
    blocks = [flow.loaded(_blocks(*table, size)) for table in zip(tables, columns, strict=True)]
    flow.start()
    return [Side.of(flow, own) for own in blocks]


def _blocks(df: DataFrame, columns: Columns, size: int) -> DataFrame:
    names, count = df.columns, len(columns.texts)
    check_columns(names, names)
    read = [*columns.texts, *[columns.within] * (columns.within is not None)]
    rows = df.select("*", F.monotonically_increasing_id(), *(text_of(df, name) for name in read))

    def as_batch(rows: pa.RecordBatch) -> Batch:
        positions, *added = rows.columns[len(names) :]
        texts = [column.cast(cells.TEXT) for column in added]
        others = dict(zip(["within"], texts[count:], strict=False))
        batch = Batch.of_texts(positions.to_numpy(), texts[:count], others)
        return replace(batch, columns=dict(zip(names, rows.columns, strict=False)))

    def task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return map(blobs.pack, in_blocks(map(as_batch, batches), size))

    numbered = rows.toDF(*(f"column{k}" for k in range(len(rows.columns))))
    return numbered.mapInArrow(reporting(task), blobs.SCHEMA)


def _as_frame(flow: SparkFlow, made: Any, side: Side, fields: list[StructField]) -> DataFrame:
    schema = StructType(fields)

    def as_rows(numbered: tuple[int, Batch]) -> list[pa.RecordBatch]:
        return column_types.as_spark_takes(pa.table(numbered[1].columns), schema)

    batches = flow.in_order(made, side.layout.blocks).flat_map(as_rows)
    frame = batches.as_frame(lambda batch: batch, schema).persist(StorageLevel.DISK_ONLY)
    frame.count()
    return frame
