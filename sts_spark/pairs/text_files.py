"""Text files of one layout, as a DataFrame with their own columns."""

import json
from functools import partial
from operator import itemgetter

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from sts_spark.pairs import parsing
from sts_spark.pairs.layout import TEXTS, head_lines
from sts_spark.pairs.origins import FILE, LINE, ORDER, SOURCE, of_source
from sts_spark.pairs.sources import Source

WHOLE_FILES = dict.fromkeys(
    ("spark.sql.files.maxPartitionBytes", "spark.sql.files.openCostInBytes"), str(1 << 44)
)
"""Settings for one task to a file: a quoted field can span lines, so no file can be split."""


def parsed_rows(spark: SparkSession, files: dict[int, Source], keep_bad: bool) -> DataFrame:
    """The origin columns, an array of `fields` and any `problem`."""
    layouts = {s.layout.path: (number, s.layout) for number, s in files.items() if s.layout}
    patterns = [source.file.location.pattern for source in files.values()]
    text = spark.read.text(patterns, lineSep="\n", recursiveFileLookup=True)
    lines = text.select("_metadata.file_path", F.col("value").cast("binary").alias("line"))
    rows = lines.mapInArrow(partial(parsing.parse, layouts, keep_bad), parsing.SCHEMA)
    paths = [str(files[n].file.location) if n in files else "" for n in range(max(files) + 1)]
    return rows.toDF(SOURCE, LINE, "fields", "problem").withColumn(FILE, of_source(paths))


def as_columns(rows: DataFrame, first: Source) -> DataFrame:
    """Rows with no header of their own also get their `line`."""
    layout, fields = first.layout, F.col("fields")
    assert layout
    if layout.is_json:
        objects = F.from_json(fields[0], _json_schema(rows, first, layout.encoding))
        return rows.select(*ORDER, objects.alias("object")).select(*ORDER, "object.*")
    names = [*layout.columns, *["gold"] * (layout.gold is not None)]
    line = [] if layout.header else [F.col(LINE).alias("line")]
    return rows.select(*ORDER, *line, *(fields[i].alias(name) for i, name in enumerate(names)))


def side_by_side(rows: DataFrame, first: Source, second: Source) -> DataFrame:
    """The lines of two files, paired by their numbers."""
    paths = f"{first.file.location} and {second.file.location}"
    message = f"{paths} must have the same number of lines, but only one has a line "
    refusal = F.raise_error(F.concat(F.lit(message), LINE))
    texts = (
        F.coalesce(F.max(F.when(F.col(SOURCE) == side, F.col("fields")[0])), refusal).alias(name)
        for side, name in enumerate(TEXTS)
    )
    paired = rows.groupBy(LINE).agg(*texts).select(F.col(LINE).alias("line"), "*")
    return paired.withColumns({SOURCE: F.lit(0), FILE: F.lit(paths)})


def _json_schema(rows: DataFrame, first: Source, encoding: str) -> StructType:
    """From every row, so that no key is lost, in the order of the first."""
    objects = rows.select(F.col("fields")[0]).rdd.map(itemgetter(0))
    opening = next(filter(str.strip, head_lines(first.file, encoding)))

    def place(field: StructField) -> tuple[bool, int]:
        at = opening.find(json.dumps(field.name, ensure_ascii=False))
        return at < 0, at

    return StructType(sorted(rows.sparkSession.read.json(objects).schema, key=place))
