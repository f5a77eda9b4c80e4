"""Score, match and de-duplicate; then train a small model and evaluate every method.

It needs no network. The corpus and the rated pairs ship with gensim.
"""

import csv
from argparse import ArgumentParser, Namespace
from importlib.resources import files
from itertools import combinations
from pathlib import Path

from sts_spark.cli.running import Job
from sts_spark.io.progress import say
from sts_spark.training.settings import resolve

EXAMPLE = ""
_DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_NEXT = """\
These are the 1,225 pairs of 50 news texts rated in Lee, Pincombe and Welsh's 2005 study. The
vectors saw only some 100 Wikipedia articles, so word_* and char* are far from their best.

Next:
  sts-spark explain "A man rides a horse." "Someone is riding a pony."
  sts-spark score YOUR_PAIRS.csv --out scored.csv
  sts-spark match LEFT.csv RIGHT.csv --columns name
  sts-spark dedupe TABLE.csv --columns text --report report.html
  sts-spark train YOUR_CORPUS --model model"""


def add_arguments(_job: ArgumentParser) -> None:
    pass


def run(job: Job, _given: Namespace) -> None:
    from sts_spark.cli.rated_tables import evaluate_table
    from sts_spark.cli.table_job import TableJob
    from sts_spark.io.terminal import table
    from sts_spark.methods.scorer import Model
    from sts_spark.spark import building
    from sts_spark.spark.corpus import CorpusRequest

    spark, data = job.spark, Path(str(files("gensim"))) / "test" / "test_data"
    _show_small_tables()
    path, pairs = str(job.scratch / "model"), job.scratch / "lee.csv"
    units = resolve(changes={"dimensions": 100, "subsample": 1e-3})
    building.train(spark, CorpusRequest([str(data / _DUMP)]), path, units)
    _write_lee_pairs(data, pairs)
    say("Evaluating every method")
    model, work = Model.load(path), TableJob(job)
    runner = work.open(work.request(paths=[str(pairs)], others={"gold": None}))
    summary, _ = evaluate_table(runner, model, model.methods)
    print("\n\n".join([table(*summary.by_dataset()), *summary.notes[:1], _NEXT]))


def _show_small_tables() -> None:
    import pyarrow as pa

    from sts_spark.io.terminal import table
    from sts_spark.local import api
    from sts_spark.methods.scorer import Model
    from sts_spark.search.duplicates import settled
    from sts_spark.search.request import Columns, Request

    pairs = {"a": ["It rains.", "It rains."], "b": ["It is raining.", "Stocks fell."]}
    ours = {"name": ["Sony DSC-W310 camera, silver", "Bose QuietComfort 35 headphones"]}
    theirs = {"name": ["bose qc35 wireless headphones", "sony dscw350 silver", "sony dscw310"]}
    notes = {"text": ["Take 5 mg at bedtime.", "take 5mg at bedtme", "Take 50 mg at bedtime."]}
    model = Model.load()
    strict = settled(Request(model), loose=False)
    results = {
        "score": api.score(pa.table(pairs), "a", "b", ["blend"], model),
        "match": api.match(
            [pa.table(ours), pa.table(theirs)], [Columns(["name"])] * 2, Request(model)
        ),
        "dedupe": api.dedupe(pa.table(notes), Columns(["text"]), strict, None, drop=False),
    }
    for name, result in results.items():
        rows = (list(row.values()) for row in result.to_pylist())
        print(f"{name}\n\n{table(result.column_names, rows)}\n", flush=True)


def _write_lee_pairs(data: Path, target: Path) -> None:
    texts = (data / "lee.cor").read_text(encoding="latin-1").splitlines()
    ratings = list(map(str.split, (data / "similarities0-1.txt").read_text().splitlines()))
    with target.open("w", encoding="utf-8", newline="") as file:
        rows = (
            (texts[i], texts[j], ratings[i][j]) for i, j in combinations(range(len(ratings)), 2)
        )
        csv.writer(file).writerows([("text_a", "text_b", "gold"), *rows])
