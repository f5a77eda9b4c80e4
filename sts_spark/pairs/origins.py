"""The columns that every row of pairs has beside the user's own, and where a row came from."""

import json
from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

SOURCE, FILE, LINE = ORDER = ("_sts_source", "_sts_file", "_sts_line")
"""The input's number, its path, and the line or row in it. They give the input's order."""
DATASET, A, B, GOLD = ("_sts_dataset", "_sts_a", "_sts_b", "_sts_gold")
PLACE = "_sts_place"
"""How a message names the row. Spark computes it only for a row that needs one."""


def users_columns(rows: DataFrame) -> list[str]:
    own = (*ORDER, DATASET, A, B, GOLD, PLACE)
    return [column for column in rows.columns if column not in own]


def of_source(values: Sequence[str]) -> Column:
    """Each row's value, from a list with one for each input."""
    return F.from_json(F.lit(json.dumps(values)), "array<string>")[F.col(SOURCE)]


def placed(rows: DataFrame, unit: str) -> DataFrame:
    return rows.withColumn(PLACE, F.concat(FILE, F.lit(f", {unit} "), LINE))


def as_bad_rows(rows: DataFrame, problem: Column, written: Column) -> DataFrame:
    return rows.select(FILE, LINE, problem, written).toDF("file", "line", "problem", "row")
