"""Naming users' columns in Spark, whatever characters the names hold."""

from pyspark.sql import Column
from pyspark.sql import functions as F


def quoted(name: str) -> str:
    return "`{}`".format(name.replace("`", "``"))


def named(name: str) -> Column:
    """The top-level column of this exact name. `F.col` would read a period as a field."""
    return F.col(quoted(name))
