"""One self-contained HTML page for an evaluation."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from sts_spark.evaluation.decisions import curve_of
from sts_spark.evaluation.rated import RatedPairs
from sts_spark.evaluation.summary import Summary
from sts_spark.io import pages
from sts_spark.kernels.arrays import Array
from sts_spark.methods.scorer import Model

_POINTS = 400
"""The most that one plot shows."""
_PLOTTED_DATASETS = 50
_DISAGREEMENTS = 12
_WORDS_SHOWN = 120

TextFinder = Callable[[list[int]], Mapping[int, tuple[str, str]]]
"""From the positions of some pairs to their texts."""


class Case(NamedTuple):
    dataset: str
    gold: float
    position: int


class Plot(NamedTuple):
    dataset: str
    path: str
    """An SVG path of dots in a square of 100."""
    gold: tuple[float, float]
    predicted: tuple[float, float]


def report(summary: Summary, rated: RatedPairs, model: Model, texts_at: TextFinder) -> str:
    best = max(summary.methods, key=lambda method: summary.mean(method) or -1)
    sections = _errors(summary, rated, best) or {
        f"Where {best} disagrees most": _worst(rated, summary.methods.index(best))
    }
    texts = texts_at([case.position for cases in sections.values() for case in cases])
    return pages.render(
        "sts_spark.evaluation",
        summary=summary,
        best=best,
        plots={method: _plots(rated, number) for number, method in enumerate(summary.methods)},
        points=_POINTS,
        words_shown=_WORDS_SHOWN,
        curves={method: _curves(rated, number) for number, method in enumerate(summary.methods)},
        sections={
            title: [(case, model.explain(*texts[case.position], best)) for case in cases]
            for title, cases in sections.items()
        },
    )


def _plots(rated: RatedPairs, method: int) -> list[Plot]:
    plots = []
    for name in sorted(rated)[:_PLOTTED_DATASETS]:
        _, gold, scores = rated[name].sample
        points = np.stack([gold, scores[method]], axis=1)[~np.isnan(scores[method])][:_POINTS]
        plots += [_plot(name, points)] if len(points) else []
    return plots


def _plot(dataset: str, points: Array) -> Plot:
    low, high = points.min(axis=0), points.max(axis=0)
    places = 4 + 92 * (points - low) / np.where(high > low, high - low, 1)
    dots = [f"M{x:.1f} {100 - y:.1f}h0" for x, y in places]
    return Plot(dataset, "".join(dots), (low[0], high[0]), (low[1], high[1]))


def _worst(rated: RatedPairs, method: int) -> list[Case]:
    """Where score and gold lie furthest apart, each in its dataset's standard deviations."""
    ranked = []
    for name, dataset in rated.items():
        (positions, gold, scores), moments = dataset.sample, dataset.moments
        values = np.stack([gold, scores[method]], axis=1)
        standard = (values - moments.means[method]) / np.maximum(moments.deviations[method], 1e-12)
        gaps = np.abs(standard[:, 0] - standard[:, 1]).round(9)
        for row in np.argsort(-gaps, kind="stable")[:_DISAGREEMENTS]:
            if not np.isnan(gaps[row]):
                ranked.append((-gaps[row], Case(name, gold[row], int(positions[row]))))
    return [case for _, case in sorted(ranked)[:_DISAGREEMENTS]]


def _curves(rated: RatedPairs, method: int) -> dict[str, str]:
    """For each dataset of yes and no, the points of a line in a square of 100."""
    lines = {}
    for name in sorted(rated)[:_PLOTTED_DATASETS]:
        if curve := curve_of(rated[name].sample.gold, rated[name].sample.scores[method]):
            points = np.stack([curve.recall, 1 - curve.precision], axis=1)
            shown = points[np.linspace(0, len(points) - 1, min(len(points), _POINTS), dtype=int)]
            lines[name] = " ".join(f"{x:.1f},{y:.1f}" for x, y in 2 + 96 * shown)
    return lines


def _errors(summary: Summary, rated: RatedPairs, method: str) -> dict[str, list[Case]]:
    """The worst of each kind, at the given threshold or else each dataset's best."""
    ranked: dict[float, list[tuple[float, Case]]] = {}
    for name, dataset in rated.items():
        row, (positions, gold, scores) = summary.cells[method, name], dataset.sample
        if row["roc_auc"] is None:
            continue
        threshold = row["best_threshold" if row["threshold"] is None else "threshold"]
        margins = scores[summary.methods.index(method)] - threshold
        for label, is_wrong in ((0, margins >= 0), (1, margins < 0)):
            rows = np.flatnonzero(is_wrong & (gold == label))
            rows = rows[np.argsort(-abs(margins[rows]), kind="stable")[:_DISAGREEMENTS]]
            found = [(-abs(margins[k]), Case(name, label, int(positions[k]))) for k in rows]
            ranked.setdefault(label, []).extend(found)
    titles = {0.0: f"Where {method} wrongly says yes", 1.0: f"Where {method} wrongly says no"}
    return {
        titles[label]: [case for _, case in sorted(found)[:_DISAGREEMENTS]]
        for label, found in ranked.items()
    }
