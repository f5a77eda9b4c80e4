"""One self-contained HTML page for a search, by which a person can choose its threshold."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from sts_spark.io import pages
from sts_spark.kernels.arrays import Array
from sts_spark.search import edges as graph
from sts_spark.search.request import Request
from sts_spark.search.sides import Block, Side
from sts_spark.search.summary import BANDS, Summary

_WORDS_SHOWN = 120


class Pair(NamedTuple):
    score: float
    rows: tuple[int, int]
    """From 1."""
    words: list[list[tuple[str, bool]]]
    """Of each text, and whether the other lacks it."""
    reasons: list[str]


def report(notes: Sequence[str], summary: Summary, left: Side, right: Side, asked: Request) -> str:
    samples = summary.samples[np.argsort(-summary.samples["score"], kind="stable")]
    largest = summary.largest[summary.largest["score"] > 1]
    shown = graph.joined([samples, largest])
    first, second = _texts(left, shown["left"]), _texts(right, shown["right"])

    def pairs(edges: Array) -> list[Pair]:
        return [
            Pair(
                score,
                (a + 1, b + 1),
                _marked(first[a], second[b]),
                asked.model.explain(first[a], second[b], "same").reasons,
            )
            for a, b, score in edges.tolist()
        ]

    is_above, bounds = samples["score"] >= summary.threshold, np.linspace(*asked.scale, BANDS + 1)
    return pages.render(
        "sts_spark.search",
        notes=notes,
        threshold=summary.threshold,
        bands=list(
            zip(bounds.tolist(), bounds[1:].tolist(), summary.spread.tolist(), strict=False)
        ),
        most=max(int(summary.spread.max()), 1),
        largest=pairs(largest),
        above=pairs(samples[is_above][::-1]),
        below=pairs(samples[~is_above]),
    )


def _texts(side: Side, rows: Array) -> dict[int, str]:
    def found(block: Block) -> list[tuple[int, str]]:
        some = block.take(np.isin(block.rows, rows).nonzero()[0])
        return list(zip(some.rows.tolist(), some.texts.to_list(), strict=True))

    return dict(side.searched().values.flat_map(found).collect())


def _marked(*texts: str) -> list[list[tuple[str, bool]]]:
    words = [text.split()[:_WORDS_SHOWN] for text in texts]
    a, b = ([word.casefold() for word in own] for own in words)
    runs = SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()
    shared = [{run[side] + k for run in runs for k in range(run.size)} for side in (0, 1)]
    return [
        [(word, place not in common) for place, word in enumerate(own)]
        for own, common in zip(words, shared, strict=True)
    ]
