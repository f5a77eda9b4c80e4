"""Whole processes against their peers: start-up, and the corpus jobs."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from benchmarks import inputs, peers
from benchmarks.inputs import Pairs
from benchmarks.race import race

_CORPUS_PEERS = {
    "vocab": "sacremoses, gensim build_vocab",
    "count-concepts": "sacremoses, NLTK ic()",
    "train": "sacremoses, gensim corpus_file",
}
_BARE = """
import os, sys, pandas as pd
os.environ["PYSPARK_PYTHON"] = sys.executable
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.master("local[*]").config("spark.ui.enabled", False).getOrCreate()
@F.pandas_udf("double")
def zero(a: pd.Series, b: pd.Series) -> pd.Series:
    return pd.Series(0.0, a.index)
pairs = spark.read.parquet(sys.argv[1])
pairs.withColumn("score", zero("a", "b")).write.mode("overwrite").parquet(sys.argv[2])
"""


def _python(*arguments: object) -> Callable[[], Any]:
    command = [sys.executable, *map(str, arguments)]
    return partial(subprocess.run, command, check=True, capture_output=True)


def _job(*arguments: object) -> Callable[[], Any]:
    return _python("-m", "sts_spark", *arguments)


def start_up_rows(pairs: Pairs, repeats: int, scratch: Path) -> Iterator[list[Any]]:
    inputs.write_parquet(pairs, 1000, scratch / "thousand")
    contenders = {
        "score": _job("score", scratch / "thousand", "--out", scratch / "ours", "--overwrite"),
        "bare": _python("-c", _BARE, scratch / "thousand", scratch / "bare"),
        "explain": _job("explain", pairs.a[0], pairs.b[0]),
        "--help": _job("score", "--help"),
    }
    contenders["score"]()
    contenders["explain"]()
    seconds = race(contenders, repeats)
    yield _row("score, 1,000 pairs", seconds["score"], "bare PySpark", seconds["bare"])
    yield from ([name, f"{seconds[name]:.2f}", "", "", ""] for name in ("explain", "--help"))


def file_rows(pairs: Pairs, count: int, repeats: int, scratch: Path) -> Iterator[list[Any]]:
    rows = pl.DataFrame(pa.concat_tables(inputs.distinct_pairs(pairs, count)))
    model = peers.save_static_model(scratch)
    for kind, write in (("csv", rows.write_csv), ("jsonl", rows.write_ndjson)):
        source, out = scratch / f"pairs.{kind}", scratch / f"scored.{kind}"
        write(source)
        contenders = {
            "ours": _job("score", source, "--method", "word_sum", "--out", out, "--overwrite"),
            "theirs": _python(
                "-m", "benchmarks.job_peers", "polars_and_model2vec", model, source, out
            ),
        }
        ours, theirs = race(contenders, repeats).values()
        yield _row(f"score, {kind} to {kind}", ours, "Polars and model2vec", theirs)
    inputs.write_parquet(pairs, count, scratch / "parquet")
    options = ("--method", "word_sum", "--spark", "--out", scratch / "out", "--overwrite")
    sources = {name: _job("score", scratch / name, *options) for name in ("pairs.csv", "parquet")}
    ours, theirs = race(sources, 1).values()
    yield _row("score on Spark, from one CSV", ours, "itself from Parquet", theirs)


def corpus_rows(jobs: list[str], files: list[Path], scratch: Path) -> Iterator[list[Any]]:
    """Each is timed once, after a run on one file that compiles our kernels."""
    model = ("--model", scratch / "corpus-model", "--overwrite")
    for name in jobs:
        _job(name, files[0], *model)()
        theirs = _python("-m", "benchmarks.corpus_peers", name, scratch, *files)
        seconds = race({"ours": _job(name, *files, *model), "theirs": theirs}, 1)
        yield _row(name, seconds["ours"], _CORPUS_PEERS[name], seconds["theirs"])


def _row(work: str, ours: float, peer: str, theirs: float) -> list[Any]:
    return [work, f"{ours:.1f}", peer, f"{theirs:.1f}", f"{theirs / ours:.2f}"]
