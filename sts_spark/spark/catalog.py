"""Reading and writing the tables of Spark's catalog."""

import uuid

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_schema

from sts_spark.errors import StsError
from sts_spark.io.storage import File, Location
from sts_spark.io.tables.output import Output
from sts_spark.io.tables.rows import Reader
from sts_spark.spark.columns import quoted

_COMMENT = "Written by sts-spark"


class CatalogReader(Reader):
    unit = "row"
    last_line = 1 << 53

    def __init__(self, spark: SparkSession, name: str) -> None:
        if not spark.catalog.tableExists(name):
            raise StsError(f"Spark's catalog has no table {name}. Check the name and the catalog.")
        self.name, self.file = name, File(Location(f"table:{name}"), 0)
        self.schema = to_arrow_schema(spark.table(name).schema)


def check_table(spark: SparkSession, output: Output) -> None:
    """As a folder is, a table is replaced only if it says that a job wrote it."""
    if output.table and spark.catalog.tableExists(output.table):
        if not output.overwrite:
            raise StsError(f"{output} already exists. Choose another name, or add --overwrite.")
        if spark.catalog.getTable(output.table).description != _COMMENT:
            raise StsError(f"No job wrote {output}. Choose another name, or drop it yourself.")


def save_table(rows: DataFrame, output: Output) -> None:
    """Spark drops a table before it writes the new one, so that is written under another name."""
    spark, name = rows.sparkSession, str(output.table)
    *namespace, last = name.replace("`", "").split(".")
    target, draft = (
        ".".join(map(quoted, [*namespace, n])) for n in (last, f"{last}_{uuid.uuid4().hex[:8]}")
    )
    try:
        rows.write.saveAsTable(draft)
        spark.sql(f"ALTER TABLE {draft} SET TBLPROPERTIES ('comment' = '{_COMMENT}')")
    except BaseException:
        spark.sql(f"DROP TABLE IF EXISTS {draft}")
        raise
    spark.sql(f"DROP TABLE IF EXISTS {target}")
    spark.sql(f"ALTER TABLE {draft} RENAME TO {'.'.join(map(quoted, [*namespace[-1:], last]))}")
