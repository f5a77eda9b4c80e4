"""`dedupe` and `match` against their peers, on every core. In this process, each is a whole job."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

import sts_spark
from benchmarks.measure import Cost, measure
from benchmarks.planted import TRAPS, planted
from benchmarks.race import race

HEADER = ["work", "by", "seconds", "peak MB", "times as long", "copies merged", "traps merged"]
_LEFT_ROWS, _RIGHT_ROWS = 10_000, 90_000
_JOINED_ROWS = 100
"""`nearestByJoin` compares every pair, so it is timed on this many left rows, and on none."""


def _run(module: str, *arguments: object) -> Cost:
    return measure([sys.executable, "-m", module, *map(str, arguments)], 0.25)


def dedupe_rows(data: Path | None, sizes: Sequence[int], scratch: Path) -> Iterator[list[Any]]:
    source, out = scratch / "planted.parquet", scratch / "marked"
    for size in [1000, *sizes]:
        pq.write_table(table := planted(data, size), source)
        ours = _run("sts_spark", "dedupe", source, "--columns", "text", "--out", out, "--overwrite")
        if size in sizes:
            theirs = _run("benchmarks.job_peers", "semhash", source, scratch / "theirs")
            for name, cost, path in (("ours", ours, out), ("SemHash", theirs, scratch / "theirs")):
                yield [*_row(f"dedupe {len(table):,}", name, cost, ours), *merged_shares(path)]


def merged_shares(path: Path) -> list[float]:
    rows = pd.read_parquet(path).query("source >= 0")
    shares = rows.duplicate_of.notna().groupby(rows.kind.isin(list(TRAPS))).mean()
    return [float(shares[False]), float(shares[True])]


def match_rows(data: Path | None, scratch: Path) -> Iterator[list[Any]]:
    left, right = _tables(data, scratch)
    job = ("match", left, right, "--columns", "text", "--out", scratch / "matched", "--overwrite")
    _run("sts_spark", *job)
    ours = _run("sts_spark", *job)
    theirs = _run("benchmarks.job_peers", "tf_idf", left, right, scratch / "theirs")
    for name, cost in (("ours", ours), ("sparse_dot_topn", theirs)):
        yield [*_row("match", name, cost, ours), "", ""]


def spark_rows(spark: SparkSession, data: Path | None, scratch: Path) -> Iterator[list[Any]]:
    from pyspark.sql import functions as F

    left, right = (spark.read.parquet(str(path)) for path in _tables(data, scratch))
    a, b = (sts_spark.embed(side, "text").localCheckpoint() for side in (left, right))

    def join(rows: int) -> None:
        some: Any = a.limit(rows).repartition(spark.sparkContext.defaultParallelism)
        cosine = F.vector_inner_product(some.embedding, b.embedding)
        some.nearestByJoin(b, cosine, 1, "exact", "similarity").write.format("noop").save(
            mode="append"
        )

    contenders = {
        "ours": lambda: sts_spark.match(left, right, "text").unpersist(),
        "some": lambda: join(_JOINED_ROWS),
        "none": lambda: join(1),
    }
    race(contenders, 1)
    ours, some, none = race(contenders, 1).values()
    theirs = none + (some - none) * left.count() / _JOINED_ROWS
    for name, seconds in (("ours", ours), ("nearestByJoin, scaled up", theirs)):
        yield ["match on Spark", name, f"{seconds:.1f}", "", f"{seconds / ours:.1f}", "", ""]


def _tables(data: Path | None, scratch: Path) -> list[Path]:
    table = planted(data, _LEFT_ROWS + _RIGHT_ROWS, kind="short").select(["text"])
    paths, split = [scratch / "left.parquet", scratch / "right.parquet"], len(table) * 9 // 10
    for path, rows in zip(paths, (table[split:], table[:split]), strict=True):
        pq.write_table(rows, path)
    return paths


def _row(work: str, name: str, cost: Cost, ours: Cost) -> list[Any]:
    return [work, name, f"{cost.seconds:.1f}", cost.peak_mb, f"{cost.seconds / ours.seconds:.1f}"]
