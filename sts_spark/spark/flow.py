"""A search's operations on Spark. Each value travels as a blob, so the JVM handles few rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sts_spark.methods.scorer import Model
from sts_spark.search.flow import Dataset, Flow, T, U
from sts_spark.spark import blobs, shipping
from sts_spark.spark.failures import reporting
from sts_spark.spark.session import configured, task_slots

_BLOBS_AT_ONCE = {"spark.sql.execution.arrow.maxRecordsPerBatch": "32"}


@dataclass(frozen=True)
class SparkDataset(Dataset[T]):
    flow: "SparkFlow"
    frame: DataFrame
    tasks: int
    read: Callable[[Iterator[pa.RecordBatch]], Iterable[T]] = blobs.unpack
    """In a task, from the frame's batches. Steps that follow each other are joined here."""

    def flat_map(self, work: Callable[[T], Iterable[U]]) -> "SparkDataset[U]":
        read = self.read
        return SparkDataset(
            self.flow, self.frame, self.tasks, lambda b: (u for t in read(b) for u in work(t))
        )

    def kept(self) -> "SparkDataset[T]":
        return self.flow.loaded(self.as_frame(blobs.pack))

    def fold(self, merge: Callable[[T, T], T], empty: Callable[[], T]) -> T:
        read = self.read
        each = replace(self, read=lambda batches: [reduce(merge, read(batches), empty())])
        parts = each.as_frame(blobs.pack)
        if self.tasks > blobs.MERGING_TASKS:
            parts = blobs.merged(parts, merge)
        return reduce(merge, blobs.collect_at_once(parts), empty())

    def as_frame(self, write: Callable[[T], Any], schema: Any = blobs.SCHEMA) -> DataFrame:
        read = self.read
        return self.frame.mapInArrow(reporting(lambda batches: map(write, read(batches))), schema)


class SparkFlow(Flow):
    most_shared_bytes = 1 << 27
    block_rows = 1 << 16

    def __init__(self, spark: SparkSession) -> None:
        super().__init__()
        self.spark, self.slots = spark, task_slots(spark)
        shipping.send_kernels(spark)

    def loaded(self, frame: DataFrame) -> SparkDataset[Any]:
        """From blobs, which are made now."""
        self.callback(frame.persist(StorageLevel.DISK_ONLY).unpersist)
        ((last,),) = frame.select(F.spark_partition_id().alias("task")).agg(F.max("task")).collect()
        return SparkDataset(self, frame, 1 + (last or 0))

    def start(self) -> None:
        """Once the rows are loaded, Arrow's batches hold blobs, and so only a few."""
        self.enter_context(configured(self.spark, _BLOBS_AT_ONCE))

    def grouped(self, keys: int, *keyed: Any) -> Dataset[Any]:
        frames = (_keyed(dataset, number) for number, dataset in enumerate(keyed))
        tasks, inputs = self._tasks(keys), len(keyed)

        def read(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[Any, ...]]:
            rows = chain.from_iterable(map(_keyed_rows, batches))
            for key, group in groupby(rows, itemgetter(0)):
                lists: list[list[Any]] = [[] for _ in range(inputs)]
                for _, number, value in group:
                    lists[number].append(value)
                yield key, *lists

        frame = reduce(lambda a, b: a.union(b), frames)
        return SparkDataset(
            self, frame.repartition(tasks, "run").sortWithinPartitions("run"), tasks, read
        )

    def in_turn(self, keyed: Any, task: Callable[[Iterator[list[T]]], Iterable[U]]) -> Dataset[U]:
        groups: Any = self.grouped(1, keyed)
        read = groups.read
        return SparkDataset(self, groups.frame, 1, lambda b: task(values for _, values in read(b)))

    def in_order(self, keyed: Any, keys: int) -> SparkDataset[Any]:
        """The same pairs, with the frame's partitions and rows in the order of their keys."""
        tasks, pairs = self._tasks(keys), _keyed(keyed.map(lambda pair: (pair[0], pair)), 0)
        frame = self.loaded(pairs).frame.repartitionByRange(tasks, "run")
        return SparkDataset(self, frame.sortWithinPartitions("run"), tasks)

    def shared(self, value: T) -> Callable[[], T]:
        return shipping.value(self.spark, value)

    def shipped(self, model: Model, methods: Sequence[str]) -> Model:
        return shipping.shipped(self.spark, model, methods)

    def _tasks(self, keys: int) -> int:
        return max(min(keys, 3 * self.slots), keys // 4, 1)


def _keyed(dataset: SparkDataset[Any], number: int) -> DataFrame:
    return dataset.as_frame(lambda pair: blobs.pack(pair[1], pair[0], number))


def _keyed_rows(batch: pa.RecordBatch) -> Iterator[tuple[int, int, Any]]:
    keys, numbers = batch["run"].to_pylist(), batch["position"].to_pylist()
    return zip(keys, numbers, blobs.unpack([batch]), strict=True)
