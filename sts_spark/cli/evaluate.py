"""Correlate each method with gold scores, for each dataset."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job

EXAMPLE = "sts/2016 --method all"


def add_arguments(job: ArgumentParser) -> None:
    arguments.pairs(job)
    arguments.methods(job)
    arguments.gold(job)
    job.add_argument(
        "--by", metavar="COLUMN", help="the column that names the dataset (default: the file)"
    )
    job.add_argument(
        "--threshold",
        type=arguments.finite,
        metavar="T",
        help="also judge this one, against yes/no gold",
    )
    job.add_argument("--json", action="store_true", help="print JSON rather than tables")
    job.add_argument(
        "--report", metavar="FILE.html", help="also write a page with plots and examples"
    )
    arguments.options(job)


def run(job: Job, given: Namespace) -> None:
    from sts_spark.cli.rated_tables import evaluate_table, texts_at
    from sts_spark.cli.table_job import TableJob
    from sts_spark.evaluation.report import report

    model, names = job.methods()
    work = TableJob(job, lambda: model.rehearse(names, explaining=bool(given.report)))
    others = {"gold": given.gold} | ({"by": given.by} if given.by else {})
    runner = work.open(work.request(others=others))
    summary, rated = evaluate_table(runner, model, names, given.positive, given.threshold)
    work.finish()
    work.write_files(lambda: report(summary, rated, model, lambda at: texts_at(runner, at)))
    print(summary.to_json() if given.json else summary.to_text())
