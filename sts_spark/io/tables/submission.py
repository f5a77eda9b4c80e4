"""SemEval's submission format: a file for each input, with a score from 0 to 5 for each line."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from sts_spark.errors import StsError
from sts_spark.io import output_folder
from sts_spark.io.tables.line_files import SEMEVAL_INPUT
from sts_spark.io.tables.output import Output
from sts_spark.io.tables.table import Source
from sts_spark.kernels.arrays import Array


def file_name(source: Source) -> str:
    folder, _, name = source.dataset.rpartition("/")
    official = SEMEVAL_INPUT.fullmatch(source.reader.file.location.name)
    return f"{folder}/{official[1] if official else 'STS'}.output.{name}.txt".lstrip("/")


def write_submission(output: Output, names: set[str], scores: Iterable[tuple[str, Array]]) -> None:
    """From batches of scores in order, each with the name of its file."""
    if output.is_one_file:
        if len(names) > 1:
            raise StsError(f"There are {len(names)} submission files. Give a folder as --out.")
        with output.file() as file:
            file.writelines(_lines(scores))
        return
    with output_folder.replaced(output.target) as folder:
        for name, batches in groupby(scores, itemgetter(0)):
            earlier = (folder / name).read() if (folder / name).exists() else b""
            with (folder / name).written() as draft, draft.open("wb") as part:
                part.writelines([earlier, *_lines(batches)])


def _lines(batches: Iterable[tuple[str, Array]]) -> Iterable[bytes]:
    return (b"".join(b"%.6f\n" % score for score in scores.tolist()) for _, scores in batches)
