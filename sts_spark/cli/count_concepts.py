"""Count WordNet concepts in a corpus, for information content."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job

EXAMPLE = "bnc/Texts --model model"


def add_arguments(job: ArgumentParser) -> None:
    arguments.corpus(job)
    job.add_argument(
        "--split-credit",
        action="store_true",
        help="share a word's count among its senses, as Resnik does",
    )


def run(job: Job, given: Namespace) -> None:
    from sts_spark.spark import building
    from sts_spark.spark.corpus import CorpusRequest

    request = CorpusRequest(**job.given(CorpusRequest))
    building.count_concepts(job.spark, request, given.model, given.split_credit, given.overwrite)
