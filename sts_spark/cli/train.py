"""Train word and n-gram vectors on a corpus, counting first if need be."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job

EXAMPLE = "wikipedia/ --model model --units word,char3"


def add_arguments(job: ArgumentParser) -> None:
    arguments.corpus(job)
    arguments.settings(job)


def run(job: Job, given: Namespace) -> None:
    from sts_spark.spark import building
    from sts_spark.spark.corpus import CorpusRequest

    request, units = CorpusRequest(**job.given(CorpusRequest)), job.settings()
    building.train(job.spark, request, given.model, units, given.overwrite)
