"""Fit the ranker of `match` (`make ranker`) on the public tables, and on tables of STS pairs."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scripts import public_data
from scripts.fit_blend import TARGET
from scripts.public_data import Linkage
from sts_spark import Model
from sts_spark.kernels.arrays import Array
from sts_spark.local.api import side_of
from sts_spark.local.frames import as_frame
from sts_spark.model.regression import Regression
from sts_spark.search import edges as graph
from sts_spark.search import matching
from sts_spark.search.candidates import find_candidates
from sts_spark.search.ranking import CERTAIN, FEATURES, MARGINS, Judge, Ranker, margins
from sts_spark.search.request import Columns, Request
from sts_spark.search.survey import Survey
from sts_spark.training.regression import Examples, Penalties, fit_regression, unfitted

_PROSE_SOURCES = {
    "captions": ["images"],
    "definitions": ["OnWN", "FNWN"],
    "talk": ["answers-forums", "belief", "deft-forum", "answers-students", "tweet-news"],
}


class Shortlist(NamedTuple):
    name: str
    is_prose: bool
    is_self_join: bool
    edges: Array
    features: Array
    is_match: Array

    def take(self, rows: Array) -> "Shortlist":
        edges, features, is_match = (column[rows] for column in self[-3:])
        return self._replace(edges=edges, features=features, is_match=is_match)


def shortlists(data: Path) -> list[Shortlist]:
    tables = [public_data.linkage(data, name) for name in public_data.TABLES]
    return list(map(_shortlist, [*tables, *_prose_tables(data)]))


def _prose_tables(data: Path) -> Iterator[Linkage]:
    """Each first text is to find the second texts that it was rated 3.5 or more with."""
    rated = public_data.training_pairs(data / "sts-tsv")
    sources = [dataset.partition("/")[2] for dataset in rated.datasets]
    for name, chosen in _PROSE_SOURCES.items():
        pairs = rated.take(np.isin(sources, chosen))
        alike = pairs.take(pairs.gold >= 3.5)
        left = {*alike.a, *pairs.a[::3]}
        frames = (pd.DataFrame({"id": sorted(texts)}) for texts in (left, set(pairs.b) - left))
        yield Linkage(
            name, next(frames), next(frames), ["id"], set(zip(alike.a, alike.b, strict=True))
        )


def _shortlist(tables: Linkage) -> Shortlist:
    request, is_self_join = Request(Model.load()), tables.left is tables.right
    left, right = (
        side_of(as_frame(frame), Columns(tables.columns), request).searched()
        for frame in (tables.left, tables.right)
    )
    survey = Survey.of(left, right)
    assert survey
    candidates = find_candidates(left, right, survey, matching.plan_for(request), True).edges
    judge, count = Judge(request.model, survey), 30 if is_self_join else 1 + matching.SHORTLIST
    found: list[Any] = left.with_ends(candidates, right).collect()
    listed = [judge.shortlisted(edges, own, others, count) for _, own, edges, others in found]
    edges, features = map(np.concatenate, zip(*listed, strict=True))
    kept = ~(is_self_join & (edges["left"] == edges["right"]))
    is_match = tables.are_matches(edges["left"], edges["right"])
    return Shortlist(tables.name, survey.prose > 0.5, is_self_join, edges, features, is_match).take(
        kept
    )


def fit_ranker(lists: Sequence[Shortlist]) -> Ranker:
    records, prose = ([own for own in lists if own.is_prose == kind] for kind in (False, True))
    for_records = _calibrated(_fit(FEATURES, records, Penalties(0.04, 3)), records)
    ranker = Ranker(
        for_records, _calibrated(_fit(FEATURES, prose, Penalties(0.003, 1)), prose), for_records
    )

    def with_margins(own: Shortlist) -> Shortlist:
        odds = ranker.log_odds(own.features, 0)
        edges = graph.edges_of(own.edges["left"], own.edges["right"], odds)
        found = margins(edges, graph.rivals(edges, "right"))
        return own._replace(name="all", features=found).take(odds < CERTAIN)

    linked = [with_margins(own) for own in records if not own.is_self_join]
    return ranker._replace(rivals=_fit(MARGINS, linked, Penalties(0.001, 1)))


def _fit(names: Sequence[str], lists: Sequence[Shortlist], penalties: Penalties) -> Regression:
    def examples(own: Shortlist) -> Examples:
        size = len(own.edges)
        return Examples(
            own.features, own.is_match * 1.0, np.full(size, own.name), np.full(size, 1 / size)
        )

    every = Examples.joined(*map(examples, lists))
    return fit_regression(unfitted(names, every.features), every, penalties)[0]


def _calibrated(fitted: Regression, lists: Sequence[Shortlist]) -> Regression:
    """A heavy penalty ranks well, but is too unsure. This scales it to each row's best match."""

    def best(own: Shortlist) -> Shortlist:
        odds = fitted.predict(own.features)
        order = graph.best_first(graph.edges_of(own.edges["left"], own.edges["right"], odds))
        firsts = order[graph.ranks(own.edges["left"][order]) == 0]
        return own._replace(name="all", features=odds[:, None]).take(firsts)

    line = _fit(["odds"], list(map(best, lists)), Penalties(1e-4, 1e4))
    slope = line.weights[0, 1] / line.deviations[0]
    weights = slope * fitted.weights
    weights[0, 0] += line.weights[0, 0] - slope * line.means[0]
    return replace(fitted, weights=weights)


if __name__ == "__main__":
    for part, fitted in fit_ranker(shortlists(Path(sys.argv[1])))._asdict().items():
        (TARGET / f"match_{part}.json").write_text(fitted.to_json())
