"""An *edge* joins a left row to a right one, with a score. Rows are numbered from 0."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from sts_spark.kernels.arrays import Array, record_type

EDGE = record_type(int64="left right", float64="score")


def edges_of(left: Array, right: Array, scores: Array | float = 0.0) -> Array:
    edges = np.empty(len(left), EDGE)
    edges["left"] = left
    edges["right"] = right
    edges["score"] = scores
    return edges


def joined(pieces: Iterable[Array]) -> Array:
    return np.concatenate([np.empty(0, EDGE), *pieces])


def best_first(edges: Array, end: str = "left") -> Array:
    """An order that has each row's edges together. Ties go to the earlier row at the other end."""
    return np.lexsort((edges["right" if end == "left" else "left"], -edges["score"], edges[end]))


def ranks(rows: Array) -> Array:
    """Of sorted rows: how many equal ones come before each."""
    return np.arange(len(rows)) - rows.searchsorted(rows)


def best(edges: Array, count: int) -> Array:
    """Each left row's, in order."""
    edges = edges[best_first(edges)]
    return edges[ranks(edges["left"]) < count]


def distinct(edges: Array) -> Array:
    """The best between each two rows, in order of the rows."""
    edges = edges[np.lexsort((-edges["score"], edges["right"], edges["left"]))]
    is_new = np.diff(edges["left"], prepend=-1) | np.diff(edges["right"], prepend=-1)
    return edges[is_new != 0]


def rivals(edges: Array, end: str) -> Array:
    """For each edge, the best score among the others at one of its ends, or minus infinity."""
    order = best_first(edges, end)
    rank, scores = ranks(edges[end][order]), edges["score"][order]
    has_second = np.append(rank[1:], 0) == 1
    found = np.empty(len(edges))
    of_first = np.where(has_second, np.roll(scores, -1), -np.inf)
    found[order] = np.where(rank > 0, scores[np.arange(len(rank)) - rank], of_first)
    return found


def by_key(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct key, with its places in order."""
    order = np.argsort(keys, kind="stable")
    cuts = [0, *(np.diff(keys[order]).nonzero()[0] + 1).tolist(), len(keys)]
    return ((int(keys[order[i]]), order[i:j]) for i, j in pairwise(cuts) if i < j)
