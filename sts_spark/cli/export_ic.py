"""Write a model's concept counts in NLTK's .dat format."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job
from sts_spark.io import storage
from sts_spark.io.progress import say

EXAMPLE = "ic.dat --model model"


def add_arguments(job: ArgumentParser) -> None:
    job.add_argument("file", metavar="FILE")
    arguments.source_model(job)
    arguments.overwrite(job)


def run(job: Job, given: Namespace) -> None:
    from sts_spark.lexicon.ic_files import format_counts

    counts = job.model().parts["concepts"]
    with storage.new_file(given.file, given.overwrite).written() as draft:
        draft.write_text("".join(format_counts(counts)))
    say(f"Wrote {given.file}")
