"""One self-contained HTML page for an evaluation."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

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
    worst = _worst(rated, summary.methods.index(best))
    texts = texts_at([case.position for case in worst])
    return pages.render(
        "sts_spark.evaluation",
        summary=summary,
        best=best,
        plots={method: _plots(rated, number) for number, method in enumerate(summary.methods)},
        points=_POINTS,
        words_shown=_WORDS_SHOWN,
        worst=[(case, model.explain(*texts[case.position], best)) for case in worst],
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
