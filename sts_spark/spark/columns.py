"""Naming users' columns in Spark, whatever characters the names hold."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sts_spark.errors import StsError
from sts_spark.local.frames import check_columns


def quoted(name: str) -> str:
    return "`{}`".format(name.replace("`", "``"))


def named(name: str) -> Column:
    """The top-level column of this exact name. `F.col` would read a period as a field."""
    return F.col(quoted(name))


def text_of(df: DataFrame, column: str | Column) -> Column:
    """A name that is no column's own may be that of a field."""
    if not isinstance(column, str):
        if not hasattr(column, "cast"):
            raise StsError(f"Expected a column or its name, and got {column!r}.")
        return column.cast("string")
    if column not in df.columns and column.split(".")[0].strip("`").lower() not in (
        name.split(".")[0].lower() for name in df.columns
    ):
        check_columns(df.columns, [column])
    return (named(column) if column in df.columns else F.col(column)).cast("string")
