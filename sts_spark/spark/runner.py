"""Going through a table's batches on Spark. The work on each is the local runner's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import chain, groupby
from typing import Any

import pyarrow as pa
from pyspark import AccumulatorParam, StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from sts_spark.io import listing, output_folder
from sts_spark.io.progress import say
from sts_spark.io.storage import Location
from sts_spark.io.tables.batch import Batch, Tally, in_blocks
from sts_spark.io.tables.encoders import Encoder
from sts_spark.io.tables.output import Output, write_part
from sts_spark.io.tables.table import Table
from sts_spark.local.runner import Result, Runner
from sts_spark.methods.registry import METHODS
from sts_spark.methods.scorer import Model
from sts_spark.search.flow import Dataset
from sts_spark.spark import blobs, column_types, reading
from sts_spark.spark.catalog import save_table
from sts_spark.spark.failures import reporting
from sts_spark.spark.flow import SparkDataset, SparkFlow
from sts_spark.spark.reading import Read
from sts_spark.spark.session import configured
from sts_spark.spark.shipping import send_kernels, shipped

_COLLECTED_BYTES = 1 << 25
_WRITING = {
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
}

Task = Callable[[Iterator[tuple[int, Batch]]], Iterator[pa.RecordBatch]]
"""It is given each batch with its `Read.run`."""


class SparkRunner(Runner):
    def __init__(self, spark: SparkSession, table: Table) -> None:
        super().__init__(table)
        self.spark, self._is_slow = spark, False

    def new_flow(self) -> SparkFlow:
        return SparkFlow(self.spark)

    def shipped(self, model: Model, methods: Sequence[str]) -> Model:
        self._is_slow = any(METHODS[name].is_neural for name in methods)
        return shipped(self.spark, model, methods)

    def stream(self, work: Callable[[Batch], Result]) -> Iterator[Result]:
        def task(batches: Iterator[tuple[int, Batch]]) -> Iterator[pa.RecordBatch]:
            for _, batch in batches:
                position = int(batch.positions[0]) if batch.size else batch.first_position
                yield blobs.pack((work(batch), batch.tally), position=position)

        with self.mapped(task, blobs.SCHEMA) as results:
            self.tally = Tally()
            for result, tally in self._in_order(results):
                self.tally.merged(tally)
                yield result

    def fold(
        self,
        work: Callable[[Batch], Result],
        merge: Callable[[Result, Result], Result],
        empty: Callable[[], Result],
    ) -> Result:
        def merge_both(a: tuple[Result, Tally], b: tuple[Result, Tally]) -> tuple[Result, Tally]:
            return merge(a[0], b[0]), a[1].merged(b[1])

        def task(batches: Iterator[tuple[int, Batch]]) -> Iterator[pa.RecordBatch]:
            results = ((work(batch), batch.tally) for _, batch in batches)
            yield blobs.pack(reduce(merge_both, results, (empty(), Tally())))

        with self.mapped(task, blobs.SCHEMA) as results:
            merged = blobs.collect(blobs.merged(results, merge_both))
            result, self.tally = next(merged, (empty(), Tally()))
        return result

    def write(self, work: Callable[[Batch], Batch], output: Output, encoder: Encoder) -> None:
        lossy = column_types.unwritable(encoder.schema) if encoder.form == "parquet" else []
        if output.table:
            self._write_table(work, output, encoder)
        elif output.is_one_file or (lossy and not output.target.is_local):
            if not output.is_one_file:
                say(f"Spark cannot carry the column {lossy[0]!r}, so the driver writes {output}.")
            super().write(work, output, encoder)
        else:
            with output_folder.replaced(output.target) as draft:
                write = self._write_in_tasks if draft.is_local else self._write_through_hadoop
                write(work, draft, encoder)
                if not (draft.exists() and draft.children()):
                    write_part(draft / f"part-00000.{encoder.form}", encoder, [])

    def blocks(self, flow: SparkFlow, size: int) -> Dataset[Batch]:
        def task(batches: Iterator[tuple[int, Batch]]) -> Iterator[pa.RecordBatch]:
            for (_, number), run in _in_runs(batches):
                for joined in [run] if number >= 0 else ([batch] for batch in run):
                    yield from map(blobs.pack, in_blocks(joined, size))

        with self.mapped(task, blobs.SCHEMA) as frame:
            blocks = flow.loaded(frame)
        self.tally = blocks.map(lambda batch: batch.tally).fold(Tally.merged, Tally)
        return blocks

    def over(self, made: SparkDataset[tuple[int, Batch]], count: int) -> Runner:
        return _MadeRunner(self.table, made.flow.in_order(made, count))

    @contextmanager
    def mapped(self, task: Task, schema: str | StructType) -> Iterator[DataFrame]:
        """The frame is lazy, and must be used inside the block."""
        table = self.table
        send_kernels(self.spark)

        def through(read: Callable[[Any], Iterator[Read]]) -> Any:
            return reporting(
                lambda b: task((r.run, table.check(r.source, r.rows)) for r in read(b))
            )

        with configured(self.spark, reading.settings(table) | _WRITING):
            feeds = reading.feeds(self.spark, table, self._is_slow)
            yield reduce(
                DataFrame.union, (f.mapInArrow(through(read), schema) for f, read in feeds)
            )

    def _in_order(self, results: DataFrame) -> Iterator[Any]:
        results.persist(StorageLevel.DISK_ONLY)
        try:
            ((size,),) = results.agg(F.sum(F.octet_length("blob"))).collect()
            ordered = results.repartitionByRange(1 + (size or 0) // _COLLECTED_BYTES, "position")
            yield from blobs.collect(ordered.sortWithinPartitions("position"))
        finally:
            results.unpersist()

    def _write_in_tasks(
        self, work: Callable[[Batch], Batch], folder: Location, encoder: Encoder
    ) -> None:
        """A part for each run of rows. Their names sort in the input's order."""

        def task(batches: Iterator[tuple[int, Batch]]) -> Iterator[pa.RecordBatch]:
            tally = Tally()

            def encoded(some: Iterable[Batch]) -> Iterator[Any]:
                for batch in some:
                    yield encoder.encode(work(batch))
                    tally.merged(batch.tally)

            for (source, number), run in _in_runs(batches):
                first = next(run)
                place = max(number, 0) if number >= 0 or not first.size else first.lines[0]
                name = f"part-{source:05}-{place:016}.{encoder.form}"
                write_part(folder / name, encoder, encoded(chain([first], run)))
            yield blobs.pack(tally)

        folder.make_folder()
        with self.mapped(task, blobs.SCHEMA) as tallies:
            self.tally = reduce(Tally.merged, blobs.collect_at_once(tallies), Tally())
        _keep_only_parts(folder)

    def _write_through_hadoop(
        self, work: Callable[[Batch], Batch], folder: Location, encoder: Encoder
    ) -> None:
        if encoder.form == "parquet":
            with self._rows(work, encoder) as rows:
                rows.write.parquet(folder.uri)
            _keep_only_parts(folder)
            return
        counted = self._counting(lambda batch: encoder.encode(work(batch)))

        def task(batches: Iterator[tuple[int, Batch]]) -> Iterator[pa.RecordBatch]:
            header = encoder.header()
            for lines in filter(None, (counted(batch) for _, batch in batches)):
                yield pa.record_batch([pa.array([(header + lines)[:-1]], pa.string())], ["value"])
                header = b""

        with self.mapped(task, "value string") as text:
            text.write.text(folder.uri)
        _keep_only_parts(folder)
        for number, (part, size) in enumerate(list(listing.files_in(folder))):
            if size:
                part.rename(folder / f"part-{number:05}.{encoder.form}")
            else:
                part.remove()

    def _write_table(
        self, work: Callable[[Batch], Batch], output: Output, encoder: Encoder
    ) -> None:
        for name in column_types.unwritable(encoder.schema):
            raise column_types.cannot_carry(encoder.schema, name, "Write Parquet files instead.")
        with self._rows(work, encoder) as rows:
            save_table(rows, output)

    @contextmanager
    def _rows(self, work: Callable[[Batch], Batch], encoder: Encoder) -> Iterator[DataFrame]:
        schema = column_types.to_spark(encoder.schema)
        counted = self._counting(lambda batch: encoder.encode(work(batch)))

        def task(batches: Iterator[tuple[int, Batch]]) -> Iterator[pa.RecordBatch]:
            for _, batch in batches:
                yield from column_types.as_spark_takes(counted(batch), schema)

        with self.mapped(task, schema) as rows:
            yield rows

    def _counting(self, work: Callable[[Batch], Any]) -> Callable[[Batch], Any]:
        """For work in a job's last stage, where Spark adds each task's count just once."""
        self.tally = Tally()
        total = self.spark.sparkContext.accumulator(self.tally, _Tallies())

        def counted(batch: Batch) -> Any:
            result = work(batch)
            total.add(batch.tally)
            return result

        return counted


class _MadeRunner(SparkRunner):
    def __init__(self, table: Table, made: SparkDataset[tuple[int, Batch]]) -> None:
        super().__init__(made.flow.spark, table)
        self._made = made

    @contextmanager
    def mapped(self, task: Task, schema: str | StructType) -> Iterator[DataFrame]:
        read = self._made.read
        with configured(self.spark, _WRITING):
            yield self._made.frame.mapInArrow(reporting(lambda b: task(iter(read(b)))), schema)


class _Tallies(AccumulatorParam[Tally]):
    def zero(self, value: Tally) -> Tally:  # noqa: ARG002
        return Tally()

    def addInPlace(self, value1: Tally, value2: Tally) -> Tally:
        value1.counts.update(value2.counts)
        value1.bad += value2.bad
        return value1


def _in_runs(
    batches: Iterator[tuple[int, Batch]],
) -> Iterator[tuple[tuple[int, int], Iterator[Batch]]]:
    runs = groupby(batches, lambda pair: (pair[1].source, pair[0]))
    return ((key, (batch for _, batch in run)) for key, run in runs)


def _keep_only_parts(folder: Location) -> None:
    """Spark leaves its own marker, and a lost task its draft."""
    for child in folder.children():
        if child.name == "_SUCCESS" or child.is_folder():
            child.remove()
