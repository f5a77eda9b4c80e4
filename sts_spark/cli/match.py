"""Give each row of one table its best matches in another."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job
from sts_spark.errors import StsError
from sts_spark.io.progress import say

EXAMPLE = "ours.csv theirs.csv --columns name --out matched.csv"


def add_arguments(job: ArgumentParser) -> None:
    for side in ("left", "right"):
        job.add_argument(side, metavar=side.upper(), help="a file, folder, glob, - or table:NAME")
    arguments.text_columns(job)
    job.add_argument(
        "--right-columns", type=arguments.names, metavar="C[,D]", help="default: as --columns"
    )
    job.add_argument("--top", type=int, default=1, metavar="K", help="matches a row (default: 1)")
    job.add_argument("--threshold", type=arguments.finite, metavar="T", help="the lowest score")
    job.add_argument("--one-to-one", action="store_true", help="use each right row once")
    job.add_argument("--id", metavar="COLUMN", help="the column of ids that --gold refers to")
    job.add_argument("--gold", dest="gold_file", metavar="FILE", help="true pairs of ids")
    arguments.search(job)


def run(job: Job, given: Namespace) -> None:
    from sts_spark.cli.search_job import SearchJob
    from sts_spark.evaluation import linkage
    from sts_spark.search import results
    from sts_spark.search.matching import find_matches
    from sts_spark.search.request import Request
    from sts_spark.search.summary import Summary

    if given.gold_file and not given.id:
        raise StsError("--gold holds pairs of ids. Name the tables' column of them with --id.")
    request = Request(*job.method(), given.threshold, given.exact, given.top, given.one_to_one)
    work = SearchJob(job, request)
    gold = work.id_pairs(given.gold_file, given.id) if given.gold_file else None
    left, right = work.sides(
        [([given.left], given.columns), ([given.right], given.right_columns or given.columns)]
    )
    outcome = find_matches(left, right, request)
    figures = gold and linkage.judged(left, right, outcome, gold, request)
    if given.out or not figures:
        schemas = work.columns_of(work.runners[0]), work.columns_of(work.runners[1])
        rows = results.matched(left, right, outcome.chosen, schemas)
        work.write_made(rows, left, results.match_schema(*schemas))
    summary = Summary.of(left, right, outcome, request)
    headline = (
        f"{summary.chosen_rows:,} of {left.layout.size:,} left row(s) have a match, "
        f"among {summary.groups:,} of {right.layout.size:,} right row(s)."
    )
    work.conclude(headline, summary, left, right)
    if figures:
        (say if given.out == "-" else print)(figures)
