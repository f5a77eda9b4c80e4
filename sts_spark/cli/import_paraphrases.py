"""Add a PPDB file, or two columns of words, to a model's aligner."""

from argparse import Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job

EXAMPLE = "ppdb-2.0-xl-lexical.gz --model model"


add_arguments = arguments.imported_file


def run(job: Job, _given: Namespace) -> None:
    from sts_spark.io.lines import read_lines
    from sts_spark.lexicon.paraphrases import parse_ppdb

    job.import_part("paraphrases", lambda path: parse_ppdb(read_lines(path), path))
