"""One self-contained HTML page for an evaluation. Jinja escapes all of the user's text."""

from collections import defaultdict
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sts_spark import storage
from sts_spark.evaluation.bootstrap import SEED
from sts_spark.evaluation.summary import Summary
from sts_spark.explanation import explain
from sts_spark.scorer import Model
from sts_spark.storage import Location

_POINTS = 400
"""About the most that one plot shows."""
_PLOTTED_DATASETS = 50
_DISAGREEMENTS = 12
_WORDS_SHOWN = 120


class Plot(NamedTuple):
    dataset: str
    path: str
    """An SVG path of dots in a square of 100."""
    gold: tuple[float, float]
    predicted: tuple[float, float]


def write_report(target: Location, summary: Summary, scored: DataFrame, model: Model) -> None:
    """`scored` has the columns `dataset`, `gold`, `a` and `b`, and one for each method."""
    best = max(summary.methods, key=lambda method: summary.mean(method) or -1)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = environment.from_string(
        (files("sts_spark.evaluation") / "report.html").read_text("utf-8")
    )
    page = template.render(
        summary=summary,
        best=best,
        plots=_plots(summary, scored),
        points=_POINTS,
        words_shown=_WORDS_SHOWN,
        worst=[(row, explain(model, row["a"], row["b"], best)) for row in _worst(scored, best)],
    )
    with storage.written(target) as draft:
        draft.write_text(page, encoding="utf-8")


def _plots(summary: Summary, scored: DataFrame) -> dict[str, list[Plot]]:
    sizes = {
        d: summary.cells[summary.methods[0], d]["pairs"]
        for d in summary.datasets[:_PLOTTED_DATASETS]
    }
    shares = {dataset: min(1.0, _POINTS / max(size, 1)) for dataset, size in sizes.items()}
    rows = (
        scored.select("dataset", "gold", *summary.methods)
        .dropna()
        .sampleBy("dataset", shares, SEED)
    )
    by_dataset = defaultdict(list)
    for dataset, *values in rows.collect():
        by_dataset[dataset].append(values)
    return {
        method: [
            _plot(name, np.array(values)[:, [0, column]])
            for name, values in sorted(by_dataset.items())
        ]
        for column, method in enumerate(summary.methods, 1)
    }


def _plot(dataset: str, points: Any) -> Plot:
    low, high = points.min(axis=0), points.max(axis=0)
    places = 4 + 92 * (points - low) / np.where(high > low, high - low, 1)
    dots = [f"M{x:.1f} {100 - y:.1f}h0" for x, y in places]
    return Plot(dataset, "".join(dots), (low[0], high[0]), (low[1], high[1]))


def _worst(scored: DataFrame, method: str) -> list[Any]:
    """Where score and gold lie furthest apart, each in its dataset's standard deviations."""
    rows = scored.where(F.col(method).isNotNull())
    scales = rows.groupBy("dataset").agg(
        *(
            f(c).alias(f"{c}_{name}")
            for c in ("gold", method)
            for name, f in (("mean", F.mean), ("sd", F.stddev_pop))
        )
    )
    gold, score = (
        F.try_divide(F.col(c) - F.col(f"{c}_mean"), F.col(f"{c}_sd")) for c in ("gold", method)
    )
    ranked = rows.join(F.broadcast(scales), "dataset").orderBy(F.abs(gold - score).desc(), "a", "b")
    return ranked.head(_DISAGREEMENTS)
