"""Each left row's best right rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings
from sts_spark.search import edges as graph
from sts_spark.search import selection
from sts_spark.search.candidates import Plan, find_candidates
from sts_spark.search.cells import Cells
from sts_spark.search.flow import Dataset
from sts_spark.search.nearest import Reach
from sts_spark.search.ranking import Judge, Ranker, margins
from sts_spark.search.request import Outcome, Request
from sts_spark.search.sides import Side
from sts_spark.search.sketches import BITS, of_terms
from sts_spark.search.survey import Survey
from sts_spark.search.terms import Counts, Frequencies, Terms, words_of

_RARE_WORDS, _HANDICAP = 4, 150
_ROWS_A_PARTNER = (1.2, 1.5)
_CANDIDATES, _FOR_A_METHOD, SHORTLIST = 16, 40, 6
"""Beyond those asked for: how many come from each way of searching, and how many are ranked."""


def find_matches(left: Side, right: Side, request: Request) -> Outcome:
    """The sides hold batches."""
    left, right = (request.embedded(side.searched()) for side in (left, right))
    survey = Survey.of(left, right)
    if survey is None:
        return no_outcome(left)
    found = find_candidates(left, right, survey, plan_for(request), request.is_exhaustive(survey))
    judge = Judge(left.flow.shipped(request.model, request.methods), survey)
    edges = scored(left, right, found.edges, judge, request, request.top + SHORTLIST)
    if request.method is None:
        ranker, edges = request.ranker or Ranker.builtin(), edges.kept()
        sharing = max(survey.prose, _sharing(right, edges))
        edges = with_margins(left, right, edges).map(
            lambda pair: graph.edges_of(
                pair[0]["left"], pair[0]["right"], ranker.among_rivals(pair[1], sharing)
            )
        )
    edges, top, least = edges.kept(), request.top, request.least_score
    accepted = edges.map(lambda some: some[some["score"] >= least])
    if request.one_to_one:
        chosen = selection.one_to_one(left, right, accepted, top).kept()
    else:
        chosen = accepted.map(lambda some: graph.best(some, top))
    return Outcome(chosen, edges, found.recall)


def plan_for(request: Request) -> Plan:
    count = 2 * request.top + (_FOR_A_METHOD if request.method else _CANDIDATES)
    return Plan(Reach(count, BITS + _HANDICAP), _RARE_WORDS, _HANDICAP)


def no_outcome(side: Side) -> Outcome:
    nothing: Dataset[Array] = side.blocks.flat_map(lambda _: [])
    return Outcome(nothing, nothing, None)


def scored(
    left: Side, right: Side, candidates: Dataset[Array], judge: Judge, request: Request, count: int
) -> Dataset[Array]:
    """Each left row's best, by the method's scores or else the ranker's log odds."""
    method, ranker = request.method, request.ranker or Ranker.builtin()

    def score(found: tuple[int, Any, Array, Any]) -> Iterator[Array]:
        _, own, edges, others = found
        if not len(edges):
            return
        if method:
            edges["score"] = judge.by_method(method, edges, own, others)
        else:
            edges, features = judge.shortlisted(edges, own, others, count)
            edges["score"] = ranker.log_odds(features, judge.survey.prose)
        yield graph.best(edges, count)

    return left.with_ends(candidates, right).flat_map(score)


def _sharing(right: Side, edges: Dataset[Array]) -> float:
    """From 0 where likely matches have a right row each, to 1 where many left rows have one."""

    def counts(some: Array) -> Array:
        return np.array([len(np.unique(some["right"])), len(some)])

    likely = edges.map(lambda some: graph.best(some[some["score"] > 0], 1))
    by_right = right.regrouped(likely, end="right").map(counts)
    partners, rows = by_right.fold(np.add, lambda: np.zeros(2, int))
    return float(np.interp(rows / max(partners, 1), _ROWS_A_PARTNER, [0, 1]))


def with_margins(left: Side, right: Side, edges: Dataset[Array]) -> Dataset[tuple[Array, Array]]:
    layout = left.layout

    def with_rivals(some: Array) -> Iterator[tuple[int, tuple[Array, Array]]]:
        rivals = graph.rivals(some, "right")
        for block, places in graph.by_key(layout.block_of(some["left"])):
            yield block, (some[places], rivals[places])

    def weighed(group: tuple[int, list[tuple[Array, Array]]]) -> tuple[Array, Array]:
        some, rivals = map(np.concatenate, zip(*group[1], strict=True))
        return some, margins(some, rivals)

    keyed = right.regrouped(edges, end="right").flat_map(with_rivals)
    return left.flow.grouped(layout.blocks, keyed).map(weighed)


def rehearse(request: Request) -> None:
    """For `rehearsal`: the slowest kernels to compile."""
    if request.embedder != "transformer":
        request.model.rehearse(request.methods)
    nothing = Frequencies.of(Counts())
    terms = Terms(words_of(Strings.of([])), nothing)
    sketches = of_terms(terms, np.zeros(1, np.float32))
    Cells.at(sketches).nearest(sketches, 1)
