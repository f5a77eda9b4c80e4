"""Each method's correlation with the gold scores, for each dataset."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.evaluation import decisions, rated
from sts_spark.evaluation.bootstrap import resampled_correlations
from sts_spark.evaluation.rated import Dataset, Question, RatedPairs
from sts_spark.kernels.threads import map_in_order

_FIGURES = ("pearson", "spearman", "pearson_low", "pearson_high", "spearman_low", "spearman_high")


def results(
    pairs: RatedPairs, methods: Sequence[str], threshold: float | None = None
) -> list[dict[str, Any]]:
    """A row for each method and dataset. A figure that is undefined is None.

    `deviations` holds, for each resample, its Pearson less that of the data.
    """
    names = sorted(pairs)
    by_dataset = list(map_in_order(lambda name: _figures(pairs[name], threshold), names))
    if threshold is not None and all(f["f1"] is None for each in by_dataset for f in each):
        raise StsError("A threshold is judged against yes and no. Name the yes with --positive.")
    return [
        {"method": method, "dataset": name, **figures[number]}
        for number, method in enumerate(methods)
        for name, figures in zip(names, by_dataset, strict=True)
    ]


def pooled(pairs: RatedPairs, methods: Sequence[str]) -> dict[str, dict[str, float | None]]:
    """Over all pairs at once, whatever their dataset."""
    every = pairs.pooled
    spearman = resampled_correlations(every.sample.gold, every.sample.scores, 0)[0, :, 1]
    return {
        method: {"pearson": _defined(pearson), "spearman": _defined(rank)}
        for method, pearson, rank in zip(methods, every.moments.pearson, spearman, strict=True)
    }


def schema() -> pa.Schema:
    counted = [("method", pa.string()), ("dataset", pa.string()), ("pairs", pa.int64())]
    correlated, decided = (
        [(n, pa.float64()) for n in names] for names in (_FIGURES, decisions.FIGURES)
    )
    return pa.schema([*counted, *correlated, ("sampled", pa.bool_()), *decided])


def as_table(pairs: RatedPairs, asked: Question) -> pa.Table:
    return pa.Table.from_pylist(results(pairs, asked.methods, asked.threshold), schema())


def _figures(dataset: Dataset, threshold: float | None) -> list[dict[str, Any]]:
    sample = dataset.sample
    resampled = resampled_correlations(sample.gold, sample.scores)
    deviations = resampled[1:] - resampled[0]
    is_constant = np.isnan(deviations).all(axis=0)  # Its own figure is NaN, and so are its bounds.
    down, up = np.nanquantile(np.where(is_constant, 0, deviations), [0.025, 0.975], axis=0)
    own = np.stack([dataset.moments.pearson, resampled[0, :, 1]], axis=1)
    bounds = np.clip(np.stack([own + down, own + up], axis=2), -1, 1).reshape(len(own), -1)
    return [
        {
            "pairs": int(dataset.moments.pairs[method]),
            **dict(zip(_FIGURES, map(_defined, [*own[method], *bounds[method]]), strict=True)),
            "sampled": dataset.size > rated.SAMPLE_PAIRS,
            **decisions.figures(sample.gold, sample.scores[method], threshold),
            "deviations": np.nan_to_num(deviations[:, method, 0]),
        }
        for method in range(len(own))
    ]


def _defined(figure: float) -> float | None:
    return None if np.isnan(figure) else float(figure)
