"""Judging the matches between two tables by pairs of ids that are known to be true."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.evaluation.decisions import Curve
from sts_spark.io.terminal import table
from sts_spark.kernels.arrays import Array
from sts_spark.search import edges as graph
from sts_spark.search.flow import Dataset
from sts_spark.search.request import Outcome, Request
from sts_spark.search.sides import Block, Side

_STEPS = 100
"""Thresholds that are tried, across the scale."""


def judged(
    left: Side, right: Side, outcome: Outcome, gold: set[tuple[str, str]], request: Request
) -> str:
    """The sides hold batches with ids. Returns tables, as text."""
    left, right = (
        side.columns(lambda b: pa.table({"id": b.others["id"]})) for side in (left, right)
    )
    in_left, in_right = (
        _present(side, {pair[k] for pair in gold}) for k, side in enumerate((left, right))
    )
    known = {(a, b) for a, b in gold if in_left[a] and in_right[b]}
    if not known:
        raise StsError("No pair of --gold has a left id and then a right id. Check it, and --id.")
    partners = Counter(a for a, _ in known)
    rows = sum(in_left[a] for a in partners)
    shared, thresholds = left.flow.shared(known), np.linspace(*request.scale, _STEPS + 1).round(9)

    def counted(edges: Dataset[Array]) -> Counter[tuple[str, int]]:
        def count(found: tuple[int, Block, Array, Any]) -> Iterator[Counter[tuple[str, int]]]:
            _, own, some, others = found
            if len(some):
                ids = zip(_ids(own.at(some["left"])), _ids(others.at(some["right"])), strict=True)
                yield _counts(some, np.array([pair in shared() for pair in ids]), thresholds)

        return left.with_ends(edges, right).flat_map(count).fold(Counter.__iadd__, Counter)

    chosen, ranked = counted(outcome.chosen), counted(outcome.scored)
    shares = [["top-1", chosen["rank", 0] / rows]]
    for k in sorted({3, 5, request.top} - {1}):
        shares.append([f"recall at {k}", sum(ranked["rank", r] for r in range(k)) / rows])
    findable = sum(in_left[a] * min(count, request.top) for a, count in partners.items())
    steps = range(_STEPS, -1, -1)
    right_and_wrong = (np.cumsum([chosen[kind, s] for s in steps]) for kind in ("right", "wrong"))
    curve = Curve(thresholds[::-1], next(right_and_wrong), next(right_and_wrong), findable)
    return "\n\n".join(
        [
            f"{len(known):,} true pairs, for {rows:,} left rows. "
            f"{len(gold) - len(known):,} more line(s), such as a header, name no two rows.",
            table(["of those rows", "share"], shares),
            _by_threshold(curve, [t for t in thresholds[10:-1:10] if t >= request.least_score]),
        ]
    )


def _ids(block: Block) -> list[str]:
    return block.table["id"].to_pylist()


def _present(side: Side, wanted: set[str]) -> Counter[str]:
    shared = side.flow.shared(wanted)
    found = side.values.map(lambda block: Counter(filter(shared().__contains__, _ids(block))))
    return found.fold(Counter.__iadd__, Counter)


def _counts(edges: Array, is_right: Array, thresholds: Array) -> Counter[tuple[str, int]]:
    """Right and wrong edges by threshold, and left rows by the rank of their first right one."""
    steps = thresholds.searchsorted(edges["score"], "right") - 1
    counts = Counter(
        zip(np.where(is_right, "right", "wrong").tolist(), steps.tolist(), strict=True)
    )
    firsts = np.unique(edges["left"][is_right], return_index=True)[1]
    counts.update(("rank", rank) for rank in graph.ranks(edges["left"])[is_right][firsts].tolist())
    return counts


def _by_threshold(curve: Curve, thresholds: list[float]) -> str:
    best, rows = curve.best_threshold, []
    for threshold in sorted({*map(float, thresholds), best}):
        f1, precision, recall = curve.at(threshold)
        rows.append([f"{threshold:.2f}{' (best)' * (threshold == best)}", precision, recall, f1])
    return table(["threshold", "precision", "recall", "F1"], rows)
