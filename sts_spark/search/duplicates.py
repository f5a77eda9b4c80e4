"""The rows that repeat an earlier, kept row.

Exact copies are set aside first, and then share the fate of the first row with their text.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from sts_spark.errors import StsError
from sts_spark.io.tables import cells
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import fingerprints
from sts_spark.model.regression import logistic
from sts_spark.search import edges as graph
from sts_spark.search import matching, selection
from sts_spark.search.candidates import Plan, find_candidates
from sts_spark.search.flow import Dataset
from sts_spark.search.nearest import Reach
from sts_spark.search.ranking import Judge
from sts_spark.search.request import Outcome, Request
from sts_spark.search.sides import Block, Side
from sts_spark.search.sketches import BITS
from sts_spark.search.survey import Survey

_PLANS = {
    "strict": (Plan(Reach(4, 200, True, 110), 3), Plan(Reach(2, 130, True, 70), 2)),
    "loose": (Plan(Reach(40, 220, True, 130), 3), Plan(Reach(8, 220, True, 130), 3)),
}
"""For an exhaustive search, and for one by cells."""
_THRESHOLDS = {False: 0.7, True: 0.5}
"""By whether it is loose. A wrong merge costs more than a missed one, so `same` must be sure."""
_FEW_ROWS = 20_000
"""Up to this many, a row's nearest are all scored, however far."""
_SHORTLIST = 30
_ROWS_A_BUCKET = 1 << 18


def settled(request: Request, loose: bool) -> Request:
    """With the method and threshold that `dedupe` has by default."""
    if loose and request.method:
        raise StsError("--loose groups by match's own score. Give it or --method, not both.")
    if request.threshold is None and request.method not in (None, "same"):
        raise StsError(
            f"{request.method} has no threshold that is safe everywhere. Give --threshold."
        )
    threshold = _THRESHOLDS[loose] if request.threshold is None else request.threshold
    return replace(request, method=None if loose else request.method or "same", threshold=threshold)


def find_duplicates(side: Side, request: Request) -> Outcome:
    """The side holds batches. A chosen edge leads from a duplicate to its kept row."""
    side, highest = side.searched(), request.scale[1]
    within_blocks = side.map(lambda block: _without_copies(block, highest)).kept()
    side = within_blocks.map(lambda pair: pair[0])
    across_blocks = _copies_across_blocks(side, highest).kept()
    side = side.holding(side.with_edges(across_blocks).map(_less_left_rows)).kept()

    outcome = _near_duplicates(request.embedded(side), request)
    chosen = outcome.chosen
    for copies in (across_blocks, within_blocks.values.map(lambda pair: pair[1])):
        chosen = _with_copies(side, chosen, copies)
    return outcome._replace(chosen=chosen.kept())


def _near_duplicates(side: Side, request: Request) -> Outcome:
    survey = Survey.of(side, None)
    if survey is None:
        return matching.no_outcome(side)
    is_exhaustive, least = request.is_exhaustive(survey), request.least_score
    plan = _PLANS["strict" if request.method else "loose"][not is_exhaustive]
    if survey.right_rows <= _FEW_ROWS:
        plan = plan._replace(reach=plan.reach._replace(farthest=BITS))
    judge = Judge(side.flow.shipped(request.model, request.methods), survey)

    def choose_among(earlier: Side, known: Dataset[Array] | None = None) -> Outcome:
        found = find_candidates(side, earlier, survey, plan, is_exhaustive)
        edges = matching.scored(side, earlier, found.edges, judge, request, _SHORTLIST)
        if request.method is None:
            edges = edges.map(lambda e: graph.edges_of(e["left"], e["right"], logistic(e["score"])))
        edges = (edges if known is None else side.regrouped(edges, known)).kept()
        chosen = selection.originals(side, edges.map(lambda some: some[some["score"] >= least]))
        return Outcome(chosen, edges, found.recall)

    outcome = choose_among(side)
    if request.method is None:  # In a large, loose group, a row's nearest may all be duplicates.
        kept = side.holding(side.with_edges(outcome.chosen).map(_less_left_rows)).kept()
        return choose_among(kept, outcome.scored)._replace(recall=outcome.recall)
    return outcome


def _without_copies(block: Block, score: float) -> tuple[Block, Array]:
    """Its rows must be in order. Also returns the edges from each copy to the first."""
    texts = pc.dictionary_encode(cells.whole(block.table["text"])).indices
    _, groups = np.unique(block.groups, return_inverse=True)
    keys = groups * len(texts) + np.frombuffer(texts.buffers()[1] or b"", np.int32, len(texts))
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    is_first = firsts[places] == np.arange(len(keys))
    copies = graph.edges_of(block.rows, block.rows[firsts[places]], score)[~is_first]
    return block.take(is_first.nonzero()[0]) if len(copies) else block, copies


def _copies_across_blocks(side: Side, score: float) -> Dataset[Array]:
    buckets = 1 + side.layout.size // _ROWS_A_BUCKET

    def split(block: Block) -> Iterator[tuple[int, Block]]:
        keys = fingerprints(block.texts) % np.uint64(buckets)
        return ((bucket, block.take(places)) for bucket, places in graph.by_key(keys))

    groups = side.flow.grouped(buckets, side.values.flat_map(split))
    return groups.map(lambda group: _without_copies(Block.joined(group[1]), score)[1])


def _less_left_rows(found: tuple[int, Block, Array]) -> tuple[int, Block]:
    number, block, edges = found
    return number, block.take(np.isin(block.rows, edges["left"], invert=True).nonzero()[0])


def _with_copies(side: Side, chosen: Dataset[Array], copies: Dataset[Array]) -> Dataset[Array]:
    """A copy of a duplicate is a duplicate of the same kept row."""

    def follow(group: tuple[int, list[Array], list[Array]]) -> Array:
        known, more = graph.distinct(graph.joined(group[1])), graph.joined(group[2])
        goes_on = np.isin(more["right"], known["left"])
        onward = known[known["left"].searchsorted(more["right"][goes_on])]
        followed = graph.edges_of(more["left"][goes_on], onward["right"], onward["score"])
        return graph.joined([known, more[~goes_on], followed])

    keyed: list[Any] = [side.keyed(chosen), side.keyed(copies, "right")]
    return side.flow.grouped(side.layout.blocks, *keyed).map(follow)
