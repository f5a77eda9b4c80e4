"""Add word vectors in word2vec, GloVe or fastText .vec format to a model."""

from argparse import Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job
from sts_spark.io import storage

EXAMPLE = "GoogleNews-vectors-negative300.bin.gz --model model"


add_arguments = arguments.imported_file


def run(job: Job, _given: Namespace) -> None:
    from sts_spark.model.vector_files import read_vectors

    job.import_part("word_vectors", lambda path: read_vectors(storage.existing_file(path)))
