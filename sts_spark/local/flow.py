"""A search's operations in memory, on this process's cores."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import attrgetter
from typing import Any

from sts_spark.io.tables.batch import Batch, in_blocks
from sts_spark.kernels.threads import cores, map_in_order
from sts_spark.methods.scorer import Model
from sts_spark.search.flow import Dataset, Flow, T, U

_FEWEST_BLOCK_ROWS = 256


@dataclass(frozen=True)
class LocalDataset(Dataset[T]):
    """It keeps its order, which after `grouped` is that of the keys."""

    sources: Iterable[Any]
    work: Callable[[Any], Iterable[T]] = lambda value: [value]

    def flat_map(self, work: Callable[[T], Iterable[U]]) -> "LocalDataset[U]":
        return LocalDataset(self.sources, lambda s: [u for t in self.work(s) for u in work(t)])

    def kept(self) -> "LocalDataset[T]":
        return LocalDataset(list(self))

    def fold(self, merge: Callable[[T, T], T], empty: Callable[[], T]) -> T:
        return reduce(merge, self, empty())

    def __iter__(self) -> Iterator[T]:
        return (value for some in map_in_order(self.work, self.sources) for value in some)


class LocalFlow(Flow):
    most_shared_bytes = math.inf
    block_rows = 8192

    def grouped(self, keys: int, *keyed: Any) -> Dataset[Any]:  # noqa: ARG002
        groups: dict[int, list[list[Any]]] = defaultdict(lambda: [[] for _ in keyed])
        for number, dataset in enumerate(keyed):
            for key, value in dataset:
                groups[key][number].append(value)
        return LocalDataset([(key, *groups[key]) for key in sorted(groups)])

    def in_turn(self, keyed: Any, task: Callable[[Iterator[list[T]]], Iterable[U]]) -> Dataset[U]:
        return LocalDataset(list(task(values for _, values in self.grouped(0, keyed).collect())))

    def shared(self, value: T) -> Callable[[], T]:
        return lambda: value

    def shipped(self, model: Model, methods: Sequence[str]) -> Model:  # noqa: ARG002
        return model


def blocks_of(batches: Sequence[Batch], most_rows: int) -> LocalDataset[Batch]:
    """Small enough that every core has several."""
    rows = sum(batch.size for batch in batches)
    size = min(most_rows, max(rows // (4 * cores()), _FEWEST_BLOCK_ROWS))
    runs = groupby(batches, attrgetter("source"))
    return LocalDataset([block for _, run in runs for block in in_blocks(run, size)])
