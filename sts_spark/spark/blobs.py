"""Python values as rows of a DataFrame, so that Spark can move and merge what it has no type for.

They are pickled and unpickled by the tasks and the driver of one job, and are never stored.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from sts_spark.spark.failures import reporting

SCHEMA = "run long, position long, blob binary"
"""Blobs of one run belong in one task. Their positions put them in order."""
MERGING_TASKS = 32


def pack(value: Any, run: int = 0, position: int = 0) -> pa.RecordBatch:
    blob = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return pa.record_batch([[run], [position], [blob]], ["run", "position", "blob"])


def unpack(batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    for batch in batches:
        yield from (pickle.loads(blob.as_buffer()) for blob in batch["blob"])


def collect(blobs: DataFrame) -> Iterator[Any]:
    """A partition at a time."""
    return (pickle.loads(row.blob) for row in blobs.toLocalIterator())


def collect_at_once(blobs: DataFrame) -> Iterator[Any]:
    return (pickle.loads(row.blob) for row in blobs.collect())


def merged(blobs: DataFrame, merge: Callable[[Any, Any], Any]) -> DataFrame:
    """One blob, or none. It takes two rounds, so that no task is sent them all."""

    def merge_all(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        values = unpack(batches)
        for first in values:
            yield pack(reduce(merge, values, first))

    for tasks in (MERGING_TASKS, 1):
        blobs = blobs.repartition(tasks).mapInArrow(reporting(merge_all), SCHEMA)
    return blobs
