"""Greedy choices among scored edges. Each is one pass in one task, with a byte or so a row."""

from collections.abc import Iterator

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.search import edges as graph
from sts_spark.search.flow import Dataset
from sts_spark.search.sides import Side

_BANDS = 200
"""To each unit of score."""


def originals(side: Side, edges: Dataset[Array]) -> Dataset[Array]:
    """Of edges to earlier rows: for each row, its best to one that is no duplicate itself."""
    size = side.layout.size

    def choose(blocks: Iterator[list[Array]]) -> Iterator[Array]:
        is_duplicate = np.zeros(size, np.uint8)
        for pieces in blocks:
            some = graph.joined(pieces)
            yield _chosen(some[graph.best_first(some)], is_duplicate, is_duplicate, 1, False)

    return side.flow.in_turn(side.keyed(edges), choose)


def one_to_one(left: Side, right: Side, edges: Dataset[Array], top: int) -> Dataset[Array]:
    """From the best edge down, each whose right row is free and whose left row has room."""
    sizes = left.layout.size, right.layout.size

    def in_bands(some: Array) -> Iterator[tuple[int, Array]]:
        return ((band, some[at]) for band, at in graph.by_key(np.floor(-_BANDS * some["score"])))

    def choose(bands: Iterator[list[Array]]) -> Iterator[Array]:
        uses = [np.zeros(size, np.uint8) for size in sizes]
        for pieces in bands:
            some = graph.joined(pieces)
            order = np.lexsort((some["right"], some["left"], -some["score"]))
            yield _chosen(some[order], uses[0], uses[1], top, True)

    return left.flow.in_turn(edges.flat_map(in_bands), choose)


def _chosen(edges: Array, left: Array, right: Array, most: int, uses_right: bool) -> Array:
    return edges[: _choose(edges, left, right, most, uses_right)]


@kernel
def _choose(edges: Array, left_uses: Array, right_uses: Array, most: int, uses_right: bool) -> int:
    """Moves the chosen to the front."""
    count = 0
    for i, edge in enumerate(edges):
        if left_uses[edge.left] < most and not right_uses[edge.right]:
            left_uses[edge.left] += 1
            right_uses[edge.right] += uses_right
            edges[count] = edges[i]
            count += 1
    return count
