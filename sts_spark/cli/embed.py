"""Add a unit vector for each text, whose dot products are a method's scores."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli import arguments
from sts_spark.cli.running import Job
from sts_spark.errors import StsError

EXAMPLE = "tickets.csv --columns text --out vectors"


def add_arguments(job: ArgumentParser) -> None:
    arguments.tables(job)
    job.add_argument("--method", default="word_sum", metavar="NAME", help="default: word_sum")
    arguments.reading(job)
    arguments.writing(job)
    arguments.options(job)


def run(job: Job, given: Namespace) -> None:
    from sts_spark.cli.table_job import TableJob
    from sts_spark.io.tables.batch import Batch
    from sts_spark.methods.registry import resolve_embedder
    from sts_spark.search.embedding import EMBEDDING, embedding_column

    if not given.out:
        raise StsError("Vectors are too long to print. Give --out PATH.")
    model, name = job.method()
    method = resolve_embedder(str(name), model.parts)
    work = TableJob(job)
    runner = work.open(work.request(), adding=["embedding"])
    shipped = runner.shipped(model, [method])

    def embedded(batch: Batch) -> Batch:
        return batch.adding({"embedding": embedding_column(shipped, batch.text, method)})

    work.write(runner, embedded, work.schema(runner, {"embedding": EMBEDDING}))
    work.finish()
