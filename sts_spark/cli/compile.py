"""Compile the common jobs' kernels for this machine, so that first runs start at once."""

from argparse import ArgumentParser, Namespace

from sts_spark.cli.running import Job
from sts_spark.errors import StsError
from sts_spark.io.progress import say

EXAMPLE = ""


def add_arguments(_job: ArgumentParser) -> None:
    pass


def run(_job: Job, _given: Namespace) -> None:
    import numpy as np
    import pyarrow as pa

    from sts_spark.evaluation.bootstrap import resampled_correlations
    from sts_spark.io.tables import delimited
    from sts_spark.kernels import kernel_cache, rehearsal
    from sts_spark.local import api
    from sts_spark.methods.scorer import Model
    from sts_spark.search import matching
    from sts_spark.search.duplicates import settled
    from sts_spark.search.request import Columns, Request

    def rehearse() -> None:
        model = Model.load()
        model.rehearse(model.methods, explaining=True)
        model.rehearse(["word_sum"])
        delimited.rehearse()
        matching.rehearse(Request(model))
        resampled_correlations(np.zeros(1), np.zeros((1, 1)), 0)

    if kernel_cache.folder() is None:
        raise StsError("There is no cache folder to write to. Name one in NUMBA_CACHE_DIR.")
    with rehearsal.planned(rehearse):
        rehearse()
    rows = pa.table({"text": ["It rains.", "it rained", "Cats sleep."]})
    model, columns = Model.load(), Columns(["text"])
    api.match([rows, rows], [columns, columns], Request(model, one_to_one=True))
    api.dedupe(rows, columns, settled(Request(model), loose=False), None, drop=False)
    api.embed(rows, columns, "word_sum", model)
    say(f"The kernels are in {kernel_cache.folder()}")
