"""Refit a supervised method on your own rated or yes/no pairs."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job

EXAMPLE = "rated.csv --model model"


def add_arguments(job: ArgumentParser) -> None:
    arguments.pairs(job)
    job.add_argument(
        "--method",
        default="blend",
        metavar="A,B,...",
        help="blend (the default), same or blend_neural",
    )
    arguments.transformer(job)
    arguments.gold(job)
    arguments.target_model(job)


def run(job: Job, given: Namespace) -> None:
    from sts_spark.cli.table_job import TableJob
    from sts_spark.evaluation.gold import rated_rows
    from sts_spark.io.tables import cells
    from sts_spark.io.tables.batch import Batch
    from sts_spark.methods.scorer import Model
    from sts_spark.model.options import Options
    from sts_spark.training import rated_sample
    from sts_spark.training.fitting import Fitting

    fitting = Fitting(given.model, given.method, given.overwrite, Model.load(**job.given(Options)))
    work = TableJob(job, fitting.rehearse)
    runner = work.open(work.request(others={"gold": given.gold}))
    positive = given.positive

    def sampled(batch: Batch) -> rated_sample.Sample:
        batch, gold = rated_rows(batch, positive)
        first, second = batch.texts
        return rated_sample.of(first, second, gold, cells.repeated(batch.dataset, batch.size))

    sample = runner.fold(sampled, rated_sample.merged, list)
    work.finish()
    print(fitting.fit(sample))
