"""Show how one pair gets its score."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job

EXAMPLE = '"A man rides a horse." "Someone is riding a pony."'


def add_arguments(job: ArgumentParser) -> None:
    job.add_argument("texts", nargs=2, metavar="TEXT")
    job.add_argument("--method", default="blend", metavar="NAME", help="default: blend")
    arguments.options(job)


def run(job: Job, given: Namespace) -> None:
    first, second = given.texts
    print(job.methods()[0].explain(first, second, given.method))
