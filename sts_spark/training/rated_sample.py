"""A seeded sample of rated pairs to fit on, which merges in any order."""

import math
from collections.abc import Collection
from typing import NamedTuple

import pyarrow as pa

from sts_spark.evaluation.gold import gold_numbers
from sts_spark.io.tables import cells
from sts_spark.kernels.arrays import Array
from sts_spark.model.regression import pair_hashes

MOST_PAIRS = 200_000


class RatedPair(NamedTuple):
    key: str
    """Copies of a pair share it, in either order."""
    gold: float
    a: str
    b: str
    dataset: str


Sample = list[RatedPair]


def of(first: pa.Array, second: pa.Array, gold: Array, datasets: pa.Array) -> Sample:
    """Less the pairs that lack a text or a rating."""
    columns = (gold.tolist(), first.to_pylist(), second.to_pylist(), datasets.to_pylist())
    rows = [row for row in zip(*columns, strict=True) if None not in row and not math.isnan(row[0])]
    keys = pair_hashes((row[1] for row in rows), (row[2] for row in rows))
    return [RatedPair(key, *row) for key, row in zip(keys, rows, strict=True)]


def of_columns(
    first: pa.Array, second: pa.Array, gold: pa.Array, positive: Collection[str]
) -> Sample:
    ratings = gold_numbers(gold, lambda _: "In the gold column", positive)
    return settled(of(first, second, ratings, cells.repeated("all", len(ratings))))


def merged(sample: Sample, more: Sample) -> Sample:
    sample += more
    return settled(sample) if len(sample) > 2 * MOST_PAIRS else sample


def settled(sample: Sample) -> Sample:
    return sorted(sample)[:MOST_PAIRS]
