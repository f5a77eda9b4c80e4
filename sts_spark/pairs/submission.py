"""SemEval's submission format: a file for each input, with a score from 0 to 5 for each line."""

from collections.abc import Sequence
from itertools import groupby

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sts_spark import storage
from sts_spark.errors import StsError
from sts_spark.methods.registry import METHODS
from sts_spark.pairs.origins import ORDER, SOURCE
from sts_spark.pairs.sources import SEMEVAL_INPUT, Source
from sts_spark.pairs.writing import Output


def write_submission(
    output: Output, rows: DataFrame, methods: list[str], sources: Sequence[Source]
) -> None:
    """The checker takes no blanks, so a pair with a null text scores 0."""
    names = [_file_name(source) for source in sources]
    if len(methods) > 1 or not names:
        raise StsError(
            "A submission holds one method's scores for files. Give one --method, and no table."
        )
    if output.is_one_file and len(set(names)) > 1:
        raise StsError(f"There are {len(set(names))} submission files. Give a folder as --out.")
    method = METHODS[methods[0]]
    score = 5 * (F.col(methods[0]) - method.lowest) / (method.highest - method.lowest)
    lines = rows.select(*ORDER, F.coalesce(score, F.lit(0.0)).alias("score"))
    ordered = lines.repartition(1).sortWithinPartitions(*ORDER).toLocalIterator()
    with storage.written(output.target) as draft:
        for name, group in groupby(ordered, lambda row: names[row[SOURCE]]):
            path = draft if output.is_one_file else draft / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w") as file:
                file.writelines(f"{row['score']:.6f}\n" for row in group)


def _file_name(source: Source) -> str:
    folder, _, name = source.dataset.rpartition("/")
    official = SEMEVAL_INPUT.fullmatch(source.file.location.name)
    return f"{folder}/{official[1] if official else 'STS'}.output.{name}.txt".lstrip("/")
