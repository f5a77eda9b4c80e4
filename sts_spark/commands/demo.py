"""The `demo` job: the whole flow on data that ships with gensim."""

import csv
import tempfile
from importlib.resources import files
from itertools import combinations
from pathlib import Path

import numpy as np
from pyspark.sql import SparkSession

from sts_spark.commands import building
from sts_spark.commands.evaluating import evaluate_pairs
from sts_spark.corpora.reading import CorpusRequest
from sts_spark.pairs.request import PairRequest
from sts_spark.progress import say
from sts_spark.scorer import Model
from sts_spark.tables import table
from sts_spark.training.settings import resolve

_DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_NEXT = """\
These are the 1,225 pairs of 50 news texts rated in Lee, Pincombe and Welsh's 2005 study. The
vectors saw only some 100 Wikipedia articles, so word_* and char* are far from their best.

Next:
  sts-spark explain "A man rides a horse." "Someone is riding a pony."
  sts-spark score YOUR_PAIRS.csv --out scored.csv
  sts-spark train YOUR_CORPUS --model model"""


def demo(spark: SparkSession) -> str:
    data = Path(str(files("gensim"))) / "test" / "test_data"
    with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
        model, pairs = f"{scratch}/model", Path(scratch) / "lee.csv"
        units = resolve(changes={"dimensions": 100, "subsample": 1e-3})
        building.train(spark, CorpusRequest([str(data / _DUMP)]), model, units)
        _write_lee_pairs(data, pairs)
        say("Evaluating every method")
        summary = evaluate_pairs(
            spark, PairRequest([str(pairs)], needs_gold=True), Model.load(model), "all"
        )
    return "\n\n".join([table(*summary.by_dataset()), *summary.notes[:1], _NEXT])


def _write_lee_pairs(data: Path, target: Path) -> None:
    texts = (data / "lee.cor").read_text(encoding="latin-1").splitlines()
    ratings = np.loadtxt(data / "similarities0-1.txt")
    with target.open("w", encoding="utf-8", newline="") as file:
        rows = (
            (texts[i], texts[j], ratings[i, j]) for i, j in combinations(range(len(ratings)), 2)
        )
        csv.writer(file).writerows([("text_a", "text_b", "gold"), *rows])
