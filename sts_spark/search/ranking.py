"""Scoring candidates: by a named method, or by the fitted *ranker*.

The ranker is two logistic regressions, one for records and one for prose, mixed as the tables are.
A third weighs a match among records against its rivals. `scripts/fit_ranker.py` fits them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sts_spark.analysis.pairs import PairBatch, sides_of
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.ragged import runs_of_size
from sts_spark.methods.registry import METHODS
from sts_spark.methods.scorer import Model
from sts_spark.model.regression import Regression, builtin_regression, logistic
from sts_spark.search import edges as graph
from sts_spark.search import evidence
from sts_spark.search.sides import Block
from sts_spark.search.survey import Survey

METHODS_USED = ("blend", "same")
FEATURES = (*evidence.NAMES, *METHODS_USED)
MARGINS = ("log_odds", "over_left_rival", "over_right_rival")
CERTAIN = 1000.0
"""The log odds of two texts that differ only in spelling."""

_WIDEST_MARGIN = 5
_FOR_RECORDS = {"trigram_cosine": 1.0, "word_cosine": 0.7, "lead_contained": 0.5, "meaning": 0.5}
_FOR_PROSE = {"trigram_cosine": 0.5, "meaning": 1.0}
_EVIDENCE_BYTES = 1 << 21


class Ranker(NamedTuple):
    records: Regression
    prose: Regression
    rivals: Regression

    @staticmethod
    def builtin() -> "Ranker":
        return Ranker(*(builtin_regression(f"match_{name}") for name in Ranker._fields))

    def log_odds(self, features: Array, prose: float) -> Array:
        odds = (1 - prose) * self.records.predict(features) + prose * self.prose.predict(features)
        return np.where(features[:, -1] == 1, CERTAIN, odds)

    def among_rivals(self, margins: Array, sharing: float) -> Array:
        """Rivals do not count as far as many rows rightly share a partner."""
        odds = margins[:, 0]
        weighed = (1 - sharing) * self.rivals.predict(margins) + sharing * odds
        return logistic(np.where(odds == CERTAIN, odds, weighed))


def margins(edges: Array, right_rivals: Array) -> Array:
    """For `among_rivals`. The edges include all those of their left rows."""
    rivals = np.stack([graph.rivals(edges, "left"), right_rivals], axis=1)
    odds = edges["score"][:, None]
    over = odds - np.maximum(rivals, -_WIDEST_MARGIN)
    return np.hstack([odds, over.clip(-_WIDEST_MARGIN, _WIDEST_MARGIN)])


@dataclass(frozen=True)
class Judge:
    """It takes edges, with all those of a left row together, and blocks that hold their ends."""

    model: Model
    survey: Survey

    def by_method(self, name: str, edges: Array, left: Block, right: Block) -> Array:
        (first, second), method = _places(edges, left, right), METHODS[name]
        if method.embed and left.vectors is not None and right.vectors is not None:
            cosines = evidence.dots(
                np.vstack([left.vectors, right.vectors]), first, second + len(left.rows)
            )
            return cosines.astype(float).clip(method.lowest, method.highest)
        return self._scores([name], edges, left, right)[:, 0]

    def shortlisted(
        self, edges: Array, left: Block, right: Block, count: int
    ) -> tuple[Array, Array]:
        """Each left row's most promising edges, and their `FEATURES`."""
        prose, kept, found = self.survey.prose, [], []
        mix = [
            (1 - prose) * _FOR_RECORDS.get(n, 0) + prose * _FOR_PROSE.get(n, 0)
            for n in evidence.NAMES
        ]
        for some, texts, first, second in _in_runs(edges, left, right, _EVIDENCE_BYTES):
            seen = evidence.evidence(self.survey.terms(texts.texts), first, second)
            some["score"] = (seen * mix).sum(axis=1)
            order = graph.best_first(some)
            order = order[graph.ranks(some["left"][order]) < count]
            kept.append(some[order])
            found.append(seen[order])
        edges = graph.joined(kept)
        highest = [METHODS[name].highest for name in METHODS_USED]
        return edges, np.hstack(
            [np.vstack(found), self._scores(METHODS_USED, edges, left, right) / highest]
        )

    def _scores(self, names: Sequence[str], edges: Array, left: Block, right: Block) -> Array:
        scores = []
        for _, block, first, second in _in_runs(edges, left, right, METHODS[names[0]].batch_bytes):
            texts = replace(self.model.analyse(block.texts), given_vectors=block.vectors)
            pairs = PairBatch(texts, sides_of(first, second), names)
            scores.append(np.stack([METHODS[name].score(pairs) for name in names], axis=1))
        return np.vstack(scores)


def _places(edges: Array, left: Block, right: Block) -> tuple[Array, Array]:
    return left.rows.searchsorted(edges["left"]), right.rows.searchsorted(edges["right"])


def _in_runs(
    edges: Array, left: Block, right: Block, size: int
) -> Iterator[tuple[Array, Block, Array, Array]]:
    """Whole left rows' edges, of about this many bytes: with their texts, and their ends there."""
    first, second = _places(edges, left, right)
    sizes = left.texts.lengths[first] + right.texts.lengths[second] + 32
    starts = (graph.ranks(edges["left"]) == 0).nonzero()[0]
    bounds = np.append(starts, len(edges))
    for run in runs_of_size(np.add.reduceat(sizes, starts), size):
        some = slice(bounds[run.start], bounds[run.stop])
        (own, a), (other, b) = (
            np.unique(ends[some], return_inverse=True) for ends in (first, second)
        )
        table = pa.concat_tables([left.take(own).table, right.take(other).table]).combine_chunks()
        yield edges[some].copy(), Block(np.arange(len(table)), table), a, b + len(own)
