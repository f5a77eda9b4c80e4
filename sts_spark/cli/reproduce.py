"""Print both papers' tables, our figures beside the published ones."""

import operator
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sts_spark.cli.running import Job
from sts_spark.errors import StsError
from sts_spark.evaluation import published
from sts_spark.io.terminal import table

if TYPE_CHECKING:
    from sts_spark.evaluation.summary import Summary
    from sts_spark.local.runner import Runner
    from sts_spark.methods.scorer import Model

EXAMPLE = "sts --model model"

Figures = Mapping[str, Sequence[float]]


def add_arguments(job: ArgumentParser) -> None:
    job.add_argument("sts", metavar="STS", help="a folder with 2014, 2015 and 2016 in it")
    job.add_argument("--model", metavar="DIR", required=True)


def run(job: Job, given: Namespace) -> None:
    """Vectors never come from the built-in model: a method that lacks its own is left blank.

    The BNC counts and WordNet are the paper's own resources, whichever model holds them.
    """
    from sts_spark.cli.rated_tables import evaluate_table
    from sts_spark.cli.table_job import TableJob
    from sts_spark.methods.registry import METHODS
    from sts_spark.model.parts import KINDS

    sts, path, datasets = given.sts, given.model, published.DATASETS_2016
    model, work = job.model(), TableJob(job)
    papers = [*published.BIT_TABLE_2, *published.ASOBEK_TABLE_2, *published.ASOBEK_TABLE_3]
    lacks = {
        name: part
        for name in papers
        for part in METHODS[name].parts
        if part.endswith("_vectors") and part not in model.parts.sources
    }

    def year(number: str, names: Sequence[str], expected: Sequence[str]) -> "Summary":
        runner = work.open(work.request(paths=[f"{sts}/{number}"], others={"gold": None}))
        summary, _ = evaluate_table(runner, model, names)
        if set(summary.datasets) != set(expected):
            raise StsError(
                f"{sts}/{number} should hold {', '.join(expected)}. Run: sts-spark download"
            )
        return summary

    latest = year("2016", [name for name in papers if name not in lacks], datasets)
    sections = {
        "BIT, Table 1: the test sets of 2016": _sizes(work.runners[0], latest),
        "BIT, Table 2: Pearson on STS 2016": _beside(latest, datasets, published.BIT_TABLE_2),
        **{
            f"BIT, Table 3: Pearson on STS {number}": _beside(
                year(number, list(figures), names), names, figures
            )
            for number, (names, figures) in published.BIT_TABLE_3.items()
        },
        "ASOBEK, Table 1: the corpus": _trigrams(model),
        "ASOBEK, Table 2: trigrams on STS 2016": _beside(
            latest, datasets, published.ASOBEK_TABLE_2
        ),
        "ASOBEK, Table 3: bigrams and 4-grams on STS 2016": _beside(
            latest, datasets, published.ASOBEK_TABLE_3
        ),
    }
    notes = [
        "Each cell is ours, then the paper's in brackets.",
        published.ASOBEK_TABLE_3_NOTE,
        *(
            f"n/a: the model has no {p}. Run: sts-spark {KINDS[p].job} --model {path}"
            for p in dict.fromkeys(lacks.values())
        ),
        f"Signature: {latest.signature}",
    ]
    titled = (f"### {title}\n\n{body}" for title, body in sections.items())
    print(*titled, "\n".join(notes), sep="\n\n")


def _beside(summary: "Summary", datasets: Sequence[str], figures: Figures) -> str:
    def ours(method: str) -> list[float | None]:
        if method not in summary.methods:
            return [None] * (len(datasets) + 1)
        return [
            *(summary.cells[method, dataset]["pearson"] for dataset in datasets),
            summary.mean(method),
        ]

    rows = (
        [m, *map(_cell, ours(m), theirs, [".3f"] * len(theirs))] for m, theirs in figures.items()
    )
    return table(["method", *datasets, "weighted mean"], rows)


def _sizes(runner: "Runner", summary: "Summary") -> str:
    every: Counter[str] = runner.fold(
        lambda batch: Counter({batch.dataset: batch.size}), operator.add, Counter
    )
    ours = {row["dataset"]: (every[row["dataset"]], row["pairs"]) for row in summary.results}
    rows = (
        [name, *map(_cell, ours[name], theirs)] for name, theirs in published.BIT_TABLE_1.items()
    )
    return table(["dataset", "pairs", "with a gold score"], rows)


def _trigrams(model: "Model") -> str:
    part: Any = model.parts.sources.get("char3_vocabulary")
    ours = [part and part.facts["counted"][key] for key in ("occurrences", "distinct", "kept")]
    rows = zip(
        published.ASOBEK_TABLE_1, map(_cell, ours, published.ASOBEK_TABLE_1.values()), strict=True
    )
    return table(["property", "count"], rows)


def _cell(ours: float | None, theirs: float, style: str = ",") -> str:
    return f"{'n/a' if ours is None else format(ours, style)} ({theirs:{style}})"
