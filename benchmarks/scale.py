"""How the jobs grow with their input, and what sharding costs in quality: `make scale`."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from scipy.stats import spearmanr

from benchmarks import inputs
from benchmarks.measure import Cost, measure
from benchmarks.planted import planted
from scripts.public_data import rated_pairs
from sts_spark import Model
from sts_spark.io.terminal import table


def job(*arguments: object) -> Cost:
    return measure([sys.executable, "-m", "sts_spark", *map(str, arguments)])


def corpus_jobs(data: Path, scratch: Path) -> Iterator[list[Any]]:
    paths = inputs.corpus_files(data)
    for name in ("vocab", "count-concepts", "train"):
        for share, some in (("a tenth", paths[::10]), ("all", paths)):
            yield [f"{name}, {share}", *job(name, *some, "--model", scratch / f"{name} {share}")]


def scoring(data: Path, scratch: Path) -> Iterator[list[Any]]:
    for count in (5_000_000, 50_000_000):
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            inputs.write_parquet(inputs.pairs(data, "short", 0), count, Path(folder, "pairs"))
            yield [
                f"score, {count:,} pairs",
                *job("score", f"{folder}/pairs", "--out", f"{folder}/out", "--spark"),
            ]


def searches(data: Path, scratch: Path) -> Iterator[list[Any]]:
    """On Spark. `match` has the last tenth of the rows on its left."""
    for count in (500_000, 5_000_000):
        rows, split = planted(data, count).select(["text"]), count * 9 // 10
        for name, some in (("all", rows), ("left", rows[split:]), ("right", rows[:split])):
            pq.write_table(some, scratch / name, row_group_size=62_500)
        for name, *paths in (("dedupe", "all"), ("match", "left", "right")):
            options = ("--columns", "text", "--spark", "--out", scratch / "out", "--overwrite")
            yield [f"{name}, {count:,} rows", *job(name, *(scratch / p for p in paths), *options)]


def quality(data: Path, model: Model) -> list[float]:
    pairs = rated_pairs(data / "sts-tsv", "2015")
    lines = (files("gensim") / "test" / "test_data" / "wordsim353.tsv").read_text().splitlines()
    a, b, gold = zip(*(line.split("\t") for line in lines if not line.startswith("#")), strict=True)
    return [
        *(
            pairs.weighted_mean(model.score(pairs.a, pairs.b, m))
            for m in ("word_ic_unit", "char3_concat")
        ),
        float(spearmanr(model.score(a, b, "word_sum"), np.array(gold, float)).statistic),
    ]


def sharding(data: Path, scratch: Path) -> Iterator[list[Any]]:
    for shards in (1, 8, 32):
        model = scratch / f"shards {shards}"
        job(
            "train",
            data / "wikipedia",
            "--model",
            model,
            "--units",
            "word,char3",
            "--shards",
            shards,
        )
        yield [shards, *quality(data, Model.load(model))]


def main() -> None:
    costs = ["job", "seconds", "peak MB", "driver's Python, MB"]
    sections = {
        "corpus": (corpus_jobs, costs),
        "scoring": (scoring, costs),
        "searches": (searches, costs),
        "sharding": (sharding, ["shards", "word_ic_unit", "char3_concat", "WordSim-353"]),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default=",".join(sections))
    given = parser.parse_args()
    for rows, header in map(sections.__getitem__, given.only.split(",")):
        with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
            print(f"{table(header, rows(given.data, Path(scratch)))}\n", flush=True)


if __name__ == "__main__":
    main()
