"""Every accuracy figure in the docs, and their plot: `make accuracy ARGS='--model MODEL'`."""

import argparse
import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import inputs, matching, peers, supervised
from benchmarks.plot import plot_accuracy_against_speed
from benchmarks.race import one_core
from benchmarks.speed_core import rates
from scripts.public_data import Rated, rated_pairs, training_pairs
from sts_spark import Model
from sts_spark.io.lines import read_lines
from sts_spark.io.terminal import table
from sts_spark.lexicon.paraphrases import parse_ppdb
from sts_spark.model.folder import ModelFolder

_STOP_WORD_SHARE = 0.05


def methods(data: Path, trained: Model, plot: Path) -> str:
    test, builtin = rated_pairs(data / "sts-tsv", "2016"), Model.load()
    scorers: dict[str, Any] = {
        m: partial(builtin.score, method=m)
        for m in [*builtin.methods, "transformer", "blend_neural"]
        if m != "same"
    }
    scorers |= {
        f"{m}, trained": partial(trained.score, method=m)
        for m in trained.methods
        if m.startswith(("word", "char"))
    }
    scorers |= {
        "peer: model2vec": peers.model2vec(),
        "peer: wordllama": peers.wordllama(),
        "peer: MiniLM int8": peers.minilm_int8(),
        "peer: METEOR": peers.meteor(),
    }
    with one_core():
        speeds = rates(scorers, inputs.pairs(data, "short", 0), 1)
    scores = {name: np.array(score(list(test.a), list(test.b))) for name, score in scorers.items()}
    plot_accuracy_against_speed(
        {name: (speeds[name], test.weighted_mean(scores[name])) for name in scores}, plot
    )
    errors = {
        name: float(np.sqrt(np.mean((s - test.gold) ** 2)))
        for name, s in scores.items()
        if "blend" in name
    }
    rows = (
        [name, *test.pearsons(s).values(), test.weighted_mean(s), errors.get(name, "")]
        for name, s in scores.items()
    )
    return table(
        ["STS 2016", *(name[5:] for name in np.unique(test.datasets)), "mean", "RMSE"], rows
    )


def variations(data: Path, trained: Model, with_ppdb: Model, parse: bool) -> str:
    sets = [training_pairs(data / "sts-tsv"), rated_pairs(data / "sts-tsv", "2016")]
    tried: list[tuple[str, Model, str]] = [
        ("spelling", trained.with_options(spelling=True), "word_sum word_ic_unit align_lccw"),
        ("derived stop words", trained, "word_sum word_ic_unit align align_lccw"),
        (
            "idf",
            trained.with_options(weights="idf"),
            "word_sum word_ic_unit char3_sum char3_concat char3_set",
        ),
        ("lesk", trained.with_options(senses="lesk"), "word_ic word_ic_unit"),
        ("PPDB", with_ppdb, "align align_lccw"),
        *[("parse", trained.with_options(parse=True), "align_lccw")] * parse,
    ]
    rows = []
    for name, model, names in tried:
        for method in names.split():
            score = (
                _with_derived_stop_words
                if name.startswith("derived")
                else lambda m, p, n: m.score(p.a, p.b, n)
            )
            varied = [score(model, pairs, method) for pairs in sets]
            plain = [trained.score(pairs.a, pairs.b, method) for pairs in sets]
            gains = [
                f"{p.weighted_mean(v) - p.weighted_mean(s):+.3f}"
                for p, v, s in zip(sets, varied, plain, strict=True)
            ]
            rows.append(
                [name, method, *gains, sets[1].pearsons(varied[1])["2016/question-question"]]
            )
    return table(
        ["variation", "method", "gain, 2012 to 2015", "gain, 2016", "question-question"], rows
    )


def _with_derived_stop_words(model: Model, pairs: Rated, method: str) -> Any:
    """Those in a twentieth of each dataset's texts, as the `stop-words` job finds them."""
    from sts_spark.kernels.strings import Strings
    from sts_spark.training.stop_words import document_counts

    scores = np.empty(len(pairs.gold))
    for rows in (pairs.datasets == name for name in np.unique(pairs.datasets)):
        words, counts = document_counts(Strings.of([*pairs.a[rows], *pairs.b[rows]]))
        common = words.take(counts >= _STOP_WORD_SHARE * 2 * rows.sum()).to_list()
        scores[rows] = model.with_options(stop_words=common).score(
            pairs.a[rows], pairs.b[rows], method
        )
    return scores


def link_figures(model: Model, path: Path) -> list[float]:
    """Precision, recall and F1 over all sure links, and F1 from the means over pairs."""
    counts = []
    for pair in json.loads(path.read_text("utf-8"), strict=False):
        sure = {tuple(map(int, link.split("-"))) for link in pair["sureAlign"].split()}
        made = set(model.align(pair["source"].split(), pair["target"].split()))
        counts.append((len(sure & made), len(made), len(sure)))
    hits, *totals = np.array(counts, float).T
    precision, recall = (float(hits.sum() / total.sum()) for total in totals)
    p, r = (float(np.mean(hits[total > 0] / total[total > 0])) for total in totals)
    return [precision, recall, 2 * precision * recall / (precision + recall), 2 * p * r / (p + r)]


def links(data: Path, with_ppdb: Model, parse: bool) -> str:
    models = {"built in": Model.load(), "PPDB": with_ppdb}
    models |= {"PPDB, parser": with_ppdb.with_options(parse=True)} if parse else {}
    rows = (
        [name, kind, *link_figures(model, data / "alignments" / f"{name}.json")]
        for name in ("edinburgh-test", "msr-dev")
        for kind, model in models.items()
    )
    return table(["set", "model", "precision", "recall", "F1", "F1, by pair"], rows)


def main() -> Iterator[str]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", required=True, help="trained at default settings")
    parser.add_argument("--parse", action="store_true", help="include spaCy")
    parser.add_argument(
        "--only", default="methods,blend,facts,transformers,tables,variations,links"
    )
    parser.add_argument("--plot", type=Path, default=Path("docs/accuracy-speed.svg"))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
        ppdb = str(next((given.data / "ppdb").iterdir()))
        ModelFolder(scratch).add({"paraphrases": (parse_ppdb(read_lines(ppdb), ppdb), {})})
        trained, with_ppdb = Model.load(given.model), Model.load(scratch)
        sections = {
            "methods": lambda: methods(given.data, trained, given.plot),
            "blend": lambda: supervised.blend(given.data),
            "facts": lambda: supervised.facts(given.data),
            "transformers": lambda: supervised.transformers(given.data),
            "tables": lambda: matching.tables(given.data),
            "variations": lambda: variations(given.data, trained, with_ppdb, given.parse),
            "links": lambda: links(given.data, with_ppdb, given.parse),
        }
        yield from (sections[name]() for name in given.only.split(","))


if __name__ == "__main__":
    for section in main():
        print(f"{section}\n", flush=True)
