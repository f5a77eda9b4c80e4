"""The accuracy of `blend` and `same`, beside their peers."""

import tempfile
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

import sts_spark
from benchmarks import peers
from scripts import public_data
from scripts.fit_blend import fit_graded, fit_same
from scripts.made_pairs import articles
from sts_spark import Model
from sts_spark.evaluation.decisions import Curve
from sts_spark.io.terminal import table
from sts_spark.kernels.arrays import Array
from sts_spark.model.neural.fetching import MULTILINGUAL, REVISIONS

_LANGUAGES = ("de", "es", "zh")
_NEURAL = ("transformer", "blend_neural")
_OWN_TRIPLES = Path(__file__).parent.parent / "tests" / "fixtures" / "triples.csv"


def blend(data: Path) -> str:
    _, rated, left_out = fit_graded("blend", data)
    scorers = {"blend": Model.load().score, "wordllama": peers.wordllama(), "mix": _mix}
    theirs = np.array(scorers["wordllama"](list(rated.a), list(rated.b)))
    rows: list[list[Any]] = [
        [f"{name}, left out", figure, rated.pearsons(theirs)[name], ""]
        for name, figure in rated.pearsons(left_out).items()
    ]
    rows.append(["their mean", rated.weighted_mean(left_out), rated.weighted_mean(theirs), ""])
    languages = [public_data.language(data, code) for code in _LANGUAGES]
    for pairs in (public_data.sick(data), public_data.lee(), *languages):
        scores = (np.array(score(list(pairs.a), list(pairs.b))) for score in scorers.values())
        rows.append([pairs.datasets[0], *map(pairs.weighted_mean, scores)])

    unrelated = {str(pairs.datasets[0]): list(pairs.a) for pairs in languages}
    unrelated["articles"] = list(map(" ".join, articles(data / "wikipedia", slice(2))))
    medians = [
        [name, float(np.median(Model.load().score(texts, np.roll(texts, len(texts) // 2))))]
        for name, texts in unrelated.items()
    ]
    return f"{table(['Pearson', *scorers], rows)}\n\n{table(['unrelated', 'median'], medians)}"


def transformers(data: Path) -> str:
    """A mixed set has its first texts in one language, and its second in another."""
    own = {code: public_data.language(data, code) for code in _LANGUAGES}
    mixed = {f"{x}, {y}": own[x]._replace(b=own[y].b) for x, y in combinations(own, 2)}
    rows = []
    for name in REVISIONS:
        sets = {"STS 2016": public_data.rated_pairs(data / "sts-tsv", "2016")}
        for title, pairs in (sets | (own | mixed if name == MULTILINGUAL else {})).items():
            scores = Model.load(transformer=name).score_many(pairs.a, pairs.b, _NEURAL)
            rows.append([name, title, *map(pairs.weighted_mean, scores.values())])
    return table(["model", "set", *_NEURAL], rows)


def _mix(a: list[str], b: list[str]) -> Array:
    """0.6 of the cosine of character trigrams, and 0.4 of `word_sum`."""
    counts = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), use_idf=False).fit(a + b)
    cosines = np.ravel(counts.transform(a).multiply(counts.transform(b)).sum(axis=1))
    mixed: Array = 0.6 * cosines + 0.4 * Model.load().score(a, b, "word_sum")
    return mixed


def facts(data: Path) -> str:
    model, own = Model.load(), pd.read_csv(_OWN_TRIPLES, dtype=str)
    sets = {"contrasts": pd.read_csv(data / "contrasts" / "triples.csv", dtype=str)}
    rows = []
    for name, triples in (sets | {f"own, {half}": t for half, t in own.groupby("half")}).items():
        equal, other = (
            model.score_many(triples.text, triples[side], "blend,same")
            for side in ("same", "different")
        )
        right = equal["blend"] > other["blend"], equal["same"] >= 0.5, other["same"] < 0.5
        rows.append([name, len(triples), *(float(np.mean(r)) for r in right)])
    (_, paws, held_out), mrpc = fit_same(data), public_data.mrpc(data, "test")
    areas = [
        ["PAWS, cross-validated", Curve.of(paws.gold, held_out).roc_auc],
        ["MRPC test", Curve.of(mrpc.gold, model.score(mrpc.a, mrpc.b, "same")).roc_auc],
    ]
    header = ["triples", "count", "blend orders", "same accepts", "same rejects"]
    return "\n\n".join([table(header, rows), table(["same", "ROC AUC"], areas), _refitted(data)])


def _refitted(data: Path) -> str:
    """How often a left name's best right name is its match, before and after `fit`."""
    folder = data / "tables" / "abt-buy"
    left, right, gold, labelled = (
        pd.read_csv(folder / f"{name}.csv", dtype=str)
        for name in ("left", "right", "gold", "labelled-pairs")
    )
    matches, rows = set(gold.itertuples(index=False, name=None)), []
    with tempfile.TemporaryDirectory(prefix="sts-spark-") as path:
        a, b, label = labelled.columns
        fitted = sts_spark.fit(labelled, a, b, label, path=path, method="blend,same")
        for name in ("blend", "same"):
            rates = []
            for model in (Model.load(), fitted):
                best = [right.id[model.score(n, right.name, name).argmax()] for n in left.name]
                rates.append(
                    float(np.mean([pair in matches for pair in zip(left.id, best, strict=True)]))
                )
            rows.append([name, *rates])
    return table(["abt-buy top-1", "built in", "after fit"], rows)
