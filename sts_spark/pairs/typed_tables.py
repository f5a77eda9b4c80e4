"""Parquet files and catalog tables, which Spark reads by itself."""

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from sts_spark.columns import named
from sts_spark.errors import StsError
from sts_spark.limits import LONGEST_TEXT
from sts_spark.pairs.origins import FILE, LINE, SOURCE
from sts_spark.pairs.sources import Source


def parquet_rows(spark: SparkSession, number: int, parts: list[Source]) -> DataFrame:
    """The files of one dataset, with the columns of any `key=value` folders that they are in."""
    reader, root = spark.read.option("mergeSchema", len(parts) > 1), parts[0].root
    if any("=" in str(part.file.location).removeprefix(str(root)) for part in parts):
        reader = reader.option("basePath", root.uri)
    rows = reader.parquet(*(part.file.location.pattern for part in parts))
    path = F.regexp_replace("_metadata.file_path", "^file:", "")
    line = F.col("_metadata.row_index") + 1
    return rows.withColumns({SOURCE: F.lit(number), FILE: path, LINE: line})


def table_rows(spark: SparkSession, number: int, name: str) -> DataFrame:
    if not spark.catalog.tableExists(name):
        raise StsError(f"Spark's catalog has no table {name}. Check the name and the catalog.")
    line = F.monotonically_increasing_id() + 1
    return spark.table(name).withColumns({SOURCE: F.lit(number), FILE: F.lit(name), LINE: line})


def is_too_long(column: str) -> Column:
    """Bytes are counted at once, so characters are counted only when they might be too many."""
    text = named(column).cast("string")
    too_long = (F.octet_length(text) > LONGEST_TEXT) & (F.length(text) > LONGEST_TEXT)
    return F.coalesce(too_long, F.lit(False))
