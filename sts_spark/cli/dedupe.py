"""Mark each row that repeats an earlier one."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job

EXAMPLE = "tickets.csv --columns text --out marked.csv"


def add_arguments(job: ArgumentParser) -> None:
    arguments.tables(job)
    job.add_argument("--id", metavar="COLUMN", help="the column of ids (default: number the rows)")
    job.add_argument(
        "--threshold", type=arguments.finite, metavar="T", help="default: 0.7, or 0.5 with --loose"
    )
    job.add_argument(
        "--loose", action="store_true", help="merge records that name one thing in other words"
    )
    job.add_argument("--drop", action="store_true", help="leave the duplicates out")
    arguments.search(job)


def run(job: Job, given: Namespace) -> None:
    from sts_spark.cli.search_job import SearchJob
    from sts_spark.search import results
    from sts_spark.search.duplicates import find_duplicates, settled
    from sts_spark.search.request import Request
    from sts_spark.search.summary import Summary

    request = settled(Request(*job.method(), given.threshold, given.exact), given.loose)
    work = SearchJob(job, request)
    adding = results.dedupe_columns(None)
    (side,) = work.sides([(given.paths, given.columns)], list(adding)[bool(given.id) :])
    outcome = find_duplicates(side, request)
    id_field = work.id_field() if given.id else None
    schema = work.schema(work.runners[0], results.dedupe_columns(id_field and id_field.type))
    work.write_made(results.deduplicated(side, outcome.chosen, id_field, given.drop), side, schema)
    summary = Summary.of(side, side, outcome, request)
    headline = (
        f"{summary.chosen_rows:,} of {side.layout.size:,} row(s) are duplicates, "
        f"of {summary.groups:,} kept row(s)."
    )
    work.conclude(headline, summary, side, side)
