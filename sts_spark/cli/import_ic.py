"""Add concept counts in NLTK's .dat format to a model."""

from argparse import Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job

EXAMPLE = "ic-brown-add1.dat --model model"


add_arguments = arguments.imported_file


def run(job: Job, _given: Namespace) -> None:
    from sts_spark.io.lines import read_lines
    from sts_spark.lexicon.ic_files import parse_counts

    job.import_part("concepts", lambda path: parse_counts(read_lines(path), path))
