"""Add a column of scores for each method to pairs of texts."""

from argparse import ArgumentParser, Namespace
from typing import Any

from sts_spark.cli import arguments
from sts_spark.cli.running import Job
from sts_spark.errors import StsError

EXAMPLE = "pairs.csv --out scored.csv"


def add_arguments(job: ArgumentParser) -> None:
    arguments.pairs(job)
    arguments.methods(job)
    arguments.writing(job, "semeval")
    arguments.options(job)


def run(job: Job, given: Namespace) -> None:
    import pyarrow as pa

    from sts_spark.cli.table_job import TableJob, scores_of
    from sts_spark.io.tables.batch import Batch
    from sts_spark.io.tables.cells import of_numbers

    model, names = job.methods()
    work = TableJob(job, lambda: model.rehearse(names))
    runner = work.open(work.request(), adding=names)
    shipped = runner.shipped(model, names)

    def scored(batch: Batch) -> Batch:
        scores = scores_of(batch, shipped, names)
        return batch.adding({name: of_numbers(scores[name]) for name in names})

    if given.format == "semeval":
        _write_submission(runner, work.output, shipped, names)
    else:
        work.write(runner, scored, work.schema(runner, dict.fromkeys(names, pa.float64())))
    work.finish()


def _write_submission(runner: Any, output: Any, model: Any, names: list[str]) -> None:
    import numpy as np

    from sts_spark.cli.table_job import scores_of
    from sts_spark.io.tables import submission
    from sts_spark.methods.registry import METHODS

    if len(names) > 1 or output.table:
        raise StsError("A submission is one method's scores, in files. Give one --method.")
    files = list(map(submission.file_name, runner.table.sources))
    lowest, highest = METHODS[names[0]].lowest, METHODS[names[0]].highest

    def on_task_scale(batch: Any) -> tuple[str, Any]:
        """The checker takes no blanks, so a pair with a null text scores 0."""
        (scores,) = scores_of(batch, model, names).values()
        batch.tally.counts["wrote"] += batch.size
        return files[batch.source], np.nan_to_num(5 * (scores - lowest) / (highest - lowest))

    submission.write_submission(output, set(files), runner.stream(on_task_scale))
