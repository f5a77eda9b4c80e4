"""What the supervised methods look at. Every feature is symmetric, and 0 where it is undefined.

A stored fit names its features, so none ever changes its meaning.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from sts_spark.analysis.canonical import canonical
from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import cached_per_batch
from sts_spark.kernels.arrays import Array
from sts_spark.methods.blend import facts
from sts_spark.methods.blend.overlap import OVERLAP, overlap_features
from sts_spark.methods.transformer import sentence_cosine


class Group(NamedTuple):
    names: tuple[str, ...]
    measure: Callable[[PairBatch], Array]
    is_canonical: bool = True


AS_WRITTEN = Group(OVERLAP.names or (), overlap_features, is_canonical=False)
SHARED = Group(tuple(f"canonical_{name}" for name in AS_WRITTEN.names), overlap_features)
CONFLICTS = Group(facts.CONFLICTS, facts.conflict_features)
ORDER = Group(facts.ORDER, facts.order_features)
NEURAL = Group(
    ("transformer",), lambda pairs: np.nan_to_num(sentence_cosine(pairs))[:, None], False
)
_GROUPS = (AS_WRITTEN, SHARED, CONFLICTS, ORDER, NEURAL)
FEATURES = frozenset(name for group in _GROUPS for name in group.names)


def measure(pairs: PairBatch, names: Sequence[str]) -> Array:
    """A row for each pair, and a column for each name."""
    groups, columns = _plan(tuple(names))
    return np.concatenate([_measured(pairs, group) for group in groups], axis=1).take(columns, 1)


def is_canonical(names: tuple[str, ...]) -> bool:
    return any(group.is_canonical for group in _plan(names)[0])


@cached_per_batch
def _measured(pairs: PairBatch, group: Group) -> Array:
    return group.measure(canonical(pairs) if group.is_canonical else pairs)


@cache
def _plan(names: tuple[str, ...]) -> tuple[list[Group], Array]:
    groups = [group for group in _GROUPS if set(group.names) & set(names)]
    offered = [name for group in groups for name in group.names]
    return groups, np.array([offered.index(name) for name in names])
