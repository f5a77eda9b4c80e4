"""Count a corpus's words and character n-grams."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job

EXAMPLE = "wikipedia/ --model model"


def add_arguments(job: ArgumentParser) -> None:
    arguments.corpus(job)
    arguments.settings(job, "min_count")


def run(job: Job, given: Namespace) -> None:
    from sts_spark.spark import building
    from sts_spark.spark.corpus import CorpusRequest

    request, units = CorpusRequest(**job.given(CorpusRequest)), job.settings()
    building.vocab(job.spark, request, given.model, units, given.overwrite)
