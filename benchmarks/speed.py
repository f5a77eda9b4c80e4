"""Speed against the peers, side by side in one run: `make bench`. See docs/speed.md."""

import argparse
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks import inputs, speed_core, speed_jobs, speed_search, speed_spark
from benchmarks.race import one_core
from sts_spark import Model
from sts_spark.io.terminal import table
from sts_spark.spark import session

_RATES = ["work", "pairs/s", "peer", "its pairs/s", "ratio"]
_TIMES = ["work", "seconds", "peer", "its seconds", "ratio"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="core,start-up,files,dedupe,match,spark,spark-match", help="or corpus"
    )
    parser.add_argument("--kinds", default=",".join(inputs.KINDS), help="of input, for one core")
    parser.add_argument("--model", help="for char* (default: train one on a little of the text)")
    parser.add_argument("--pairs", type=int, default=3_000_000, help="in files and on Spark")
    parser.add_argument("--rows", default="200000,1000000", help="to de-duplicate")
    parser.add_argument("--files", type=int, help="of the corpus, for its jobs (default: all)")
    parser.add_argument("--jobs", default="vocab,count-concepts,train", help="on the corpus")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # Each race fills the cores that it has.
    data = Path(os.environ["STS_SPARK_DATA"]) if os.environ.get("STS_SPARK_DATA") else None
    with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
        _run(arguments, data, Path(scratch))


def _run(arguments: argparse.Namespace, data: Path | None, scratch: Path) -> None:
    sections, repeats = arguments.only.split(","), arguments.repeats
    files = inputs.corpus_files(data)
    if arguments.model is None and "core" in sections:
        arguments.model = scratch / "model"
        train = ["train", *files[:10], "--model", arguments.model, "--epochs", "1"]
        subprocess.run([sys.executable, "-m", "sts_spark", *map(str, train)], check=True)
    model, short = Model.load(arguments.model), inputs.pairs(data, "short", arguments.seed)
    for kind in arguments.kinds.split(",") if "core" in sections else []:
        with one_core():
            rows = speed_core.rows(model, inputs.pairs(data, kind, arguments.seed), repeats)
            print(f"One core, {kind} texts\n\n{table(_RATES, rows)}\n", flush=True)
    if "core" in sections:
        _show("Every core", _RATES, [speed_core.every_core_row(short, repeats)])
    if "files" in sections:
        _show(
            "Whole processes",
            _TIMES,
            speed_jobs.file_rows(short, arguments.pairs, repeats, scratch),
        )
    if "start-up" in sections:
        _show("Whole processes", _TIMES, speed_jobs.start_up_rows(short, repeats, scratch))
    if "corpus" in sections:
        rows = speed_jobs.corpus_rows(arguments.jobs.split(","), files[: arguments.files], scratch)
        _show("Corpus jobs", _TIMES, rows)
    if "dedupe" in sections:
        sizes = list(map(int, arguments.rows.split(",")))
        _show("Whole jobs", speed_search.HEADER, speed_search.dedupe_rows(data, sizes, scratch))
    if "match" in sections:
        _show("Whole jobs", speed_search.HEADER, speed_search.match_rows(data, scratch))
    if "spark-match" in sections:
        _show("Spark", speed_search.HEADER, speed_search.spark_rows(session.start(), data, scratch))
    if "spark" in sections:
        rows = speed_spark.rows(session.start(), short, arguments.pairs, repeats, scratch)
        _show(f"Spark on {os.cpu_count()} cores, short texts", _RATES, rows)


def _show(title: str, header: list[str], rows: Iterable[list[Any]]) -> None:
    print(f"{title}\n\n{table(header, rows)}\n", flush=True)


if __name__ == "__main__":
    main()
