"""Write a model's vectors in word2vec format, binary if FILE ends in .bin."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job
from sts_spark.io import storage
from sts_spark.io.progress import say
from sts_spark.text.units import UNITS

EXAMPLE = "words.txt --model model"


def add_arguments(job: ArgumentParser) -> None:
    job.add_argument("file", metavar="FILE")
    job.add_argument("--model", metavar="DIR", required=True)
    job.add_argument("--unit", choices=UNITS, default="word")
    arguments.overwrite(job)


def run(job: Job, given: Namespace) -> None:
    from sts_spark.model.parts import missing
    from sts_spark.model.vector_files import write_vectors

    parts, name = job.model().parts, f"{given.unit}_vectors"
    if name not in parts.sources:
        raise missing(name, "export-vectors")
    with storage.new_file(given.file, given.overwrite).written() as draft:
        write_vectors(parts[name], draft)
    say(f"Wrote {given.file}")
