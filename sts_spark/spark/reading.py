"""Getting a table's rows to the tasks. The readers are those that the local runner uses.

A task opens a `file:` path itself. From another file system, Spark streams it a text file's bytes,
or a Parquet file's rows. What only the driver can read, the driver sends.
"""

import io
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sts_spark.io.progress import say
from sts_spark.io.tables.parquet_file import ParquetReader
from sts_spark.io.tables.rows import BATCH_BYTES, Reader, Rows
from sts_spark.io.tables.sources import Spooled
from sts_spark.io.tables.table import Table
from sts_spark.io.tables.text_file import TextReader
from sts_spark.spark import blobs, column_types
from sts_spark.spark.catalog import CatalogReader
from sts_spark.spark.columns import named
from sts_spark.spark.failures import plain_path, reporting
from sts_spark.spark.session import task_slots

_TASK_BYTES = 1 << 26
_SLOW_BYTES = 1 << 15
_MOST_BYTES_THROUGH_DRIVER = 1 << 33
_FILE, _LINE = "_sts_file", "_sts_line"


class Read(NamedTuple):
    source: int
    run: int
    """Rows of one source and run follow each other, and are in one task. Runs sort in order."""
    rows: Rows


class Feed(NamedTuple):
    frame: DataFrame
    read: Callable[[Iterator[pa.RecordBatch]], Iterator[Read]]
    """In a task, from the frame's batches."""


def settings(table: Table) -> dict[str, str]:
    """For the session, while the feeds are made and used."""
    readers = [s.reader for s in table.sources if not s.reader.file.location.is_local]
    found = {
        "spark.sql.caseSensitive": "true",
        "spark.sql.legacy.parquet.nanosAsLong": "true",
        "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
        "spark.sql.parquet.int96RebaseModeInRead": "CORRECTED",
    }
    if any(isinstance(reader, TextReader) for reader in readers):  # A quoted field can span lines.
        found["spark.sql.files.maxPartitionBytes"] = str(1 << 44)
        found["spark.sql.files.openCostInBytes"] = str(1 << 44)
    if sizes := [
        reader.batch_rows() for reader in readers[:20] if isinstance(reader, ParquetReader)
    ]:
        found["spark.sql.parquet.columnarReaderBatchSize"] = str(min(*sizes, 4096))
        found["spark.sql.execution.arrow.maxRecordsPerBatch"] = str(min(sizes))
    return found


def feeds(spark: SparkSession, table: Table, is_slow: bool) -> list[Feed]:
    groups: dict[tuple[Any, Any], dict[int, Any]] = defaultdict(dict)
    for number, source in enumerate(table.sources):
        groups[_way(source.reader)][number] = source.reader
    made = [make(spark, readers) for (make, _), readers in groups.items()]
    if not is_slow or sum(file.size for file in table.files) > _TASK_BYTES * task_slots(spark):
        return made
    return [_cut_small(feed, 4 * task_slots(spark)) for feed in made]


def _way(reader: Reader) -> tuple[Callable[[SparkSession, dict[int, Any]], Feed], object]:
    """Also what must be equal for files to share a feed."""
    location = reader.file.location
    if isinstance(reader, CatalogReader):
        return _catalog_table, reader.name
    if isinstance(location, Spooled) or not isinstance(reader, TextReader | ParquetReader):
        return _sent_by_driver, None
    if location.is_local:
        return _opened_in_tasks, isinstance(reader, TextReader)
    if isinstance(reader, TextReader):
        is_hidden = location.name.startswith(("_", ".")) or ":" in location.name
        return _sent_by_driver if is_hidden else _streamed_text, None
    for name in column_types.unreadable(reader.schema):
        if reader.file.size > _MOST_BYTES_THROUGH_DRIVER:
            raise column_types.cannot_carry(reader.schema, name, f"Drop it from {location}.")
        say(f"Spark cannot carry the column {name!r}, so the driver reads {location}.")
        return _sent_by_driver, None
    return _scanned_parquet, str(reader.schema)


def _opened_in_tasks(spark: SparkSession, readers: dict[int, Reader]) -> Feed:
    pieces = [(n, *piece) for n, reader in readers.items() for piece in enumerate(reader.pieces())]

    def read(batches: Iterator[pa.RecordBatch]) -> Iterator[Read]:
        for batch in batches:
            for source, run, piece in map(pieces.__getitem__, batch["id"].to_pylist()):
                yield from (Read(source, run, rows) for rows in readers[source].read(piece))

    tasks = max(1, min(len(pieces), _task_count(spark, readers.values())))
    return _shared_out(spark, Feed(spark.range(0, len(pieces), 1, tasks), read), readers, tasks)


def _streamed_text(spark: SparkSession, readers: dict[int, TextReader]) -> Feed:
    numbers = {reader.file.location.path: number for number, reader in readers.items()}

    def read(batches: Iterator[pa.RecordBatch]) -> Iterator[Read]:
        for path, chunks in groupby(_by_file(batches), itemgetter(0)):
            reader = readers[numbers[path]]
            joined = (b"\n".join(lines["line"].to_pylist()) for _, lines in chunks)
            is_wide = "16" in reader.encoding or "32" in reader.encoding
            content = io.BufferedReader(_Rejoined(joined, b"" if is_wide else b"\n"))
            yield from (Read(numbers[path], 0, rows) for rows in reader.parse(content))

    text = spark.read.text(_patterns(readers), lineSep="\n", recursiveFileLookup=True)
    line = F.col("value").cast("binary").alias("line")
    frame = text.select(F.col("_metadata.file_path").alias(_FILE), line)
    return _shared_out(spark, Feed(frame, read), readers, len(readers))


def _scanned_parquet(spark: SparkSession, readers: dict[int, Reader]) -> Feed:
    numbers = {reader.file.location.path: number for number, reader in readers.items()}

    def read(batches: Iterator[pa.RecordBatch]) -> Iterator[Read]:
        for path, batch in _by_file(batches):
            yield _as_read(numbers[path], readers[numbers[path]], batch)

    rows = spark.read.parquet(*_patterns(readers), recursiveFileLookup=True)
    origin = {_FILE: F.col("_metadata.file_path"), _LINE: F.col("_metadata.row_index") + 1}
    return Feed(
        rows.select(*map(named, rows.columns), *(c.alias(n) for n, c in origin.items())), read
    )


def _catalog_table(spark: SparkSession, readers: dict[int, CatalogReader]) -> Feed:
    ((number, reader),) = readers.items()
    rows = spark.table(reader.name).withColumn(_LINE, F.monotonically_increasing_id() + 1)
    return Feed(rows, partial(map, partial(_as_read, number, reader)))


def _sent_by_driver(spark: SparkSession, readers: dict[int, Reader]) -> Feed:
    """A piece at a time, to the executors' disks."""
    frames, held, size = [], [], 0
    pieces = ((n, reader.read(piece)) for n, reader in readers.items() for piece in reader.pieces())
    for run, (source, rows) in enumerate((n, rows) for n, some in pieces for rows in some):
        held.append((run, run, pickle.dumps(Read(source, run, rows))))
        size += len(held[-1][-1])
        if size > _TASK_BYTES:
            frames.append(spark.createDataFrame(held, blobs.SCHEMA).localCheckpoint())
            held, size = [], 0
    frames.append(spark.createDataFrame(held, blobs.SCHEMA))
    return Feed(reduce(DataFrame.union, frames), blobs.unpack)


def _shared_out(spark: SparkSession, feed: Feed, readers: dict[int, Any], tasks: int) -> Feed:
    """If there are too few files or row groups to go round, their readers only pass batches on."""
    wanted = _task_count(spark, readers.values())
    if 2 * tasks > wanted:
        return feed
    size = sum(reader.file.size for reader in readers.values())
    run_length = max(size // wanted // BATCH_BYTES, 1)

    return _dealt(feed, wanted, run_length)


def _cut_small(feed: Feed, tasks: int) -> Feed:
    """For a method so slow that even a small file is work for every core."""
    read_files = feed.read

    def read(batches: Iterator[pa.RecordBatch]) -> Iterator[Read]:
        for whole in read_files(batches):
            yield from (whole._replace(rows=rows) for rows in whole.rows.cut(_SLOW_BYTES))

    return _dealt(Feed(feed.frame, read), tasks, 1)


def _dealt(feed: Feed, tasks: int, run_length: int) -> Feed:
    read_files = feed.read

    def send(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for (source, _), reads in groupby(read_files(batches), itemgetter(0, 1)):
            for number, read in enumerate(reads):
                if number % run_length == 0:
                    run = int(read.rows.lines[0]) if len(read.rows.lines) else 0
                yield blobs.pack(read._replace(run=run), hash((source, run)), number)

    sent = feed.frame.mapInArrow(reporting(send), blobs.SCHEMA)
    return Feed(
        sent.repartition(tasks, "run").sortWithinPartitions("run", "position"), blobs.unpack
    )


def _task_count(spark: SparkSession, readers: Iterable[Reader]) -> int:
    size = sum(reader.file.size for reader in readers)
    busy = min(4 * spark.sparkContext.defaultParallelism, 1 + size // BATCH_BYTES)
    return max(busy, size // _TASK_BYTES)


def _patterns(readers: dict[int, Any]) -> list[str]:
    return [reader.file.location.pattern for reader in readers.values()]


def _by_file(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[str, pa.RecordBatch]]:
    for batch in batches:
        files = batch[_FILE].dictionary_encode()
        starts = np.flatnonzero(np.diff(files.indices.to_numpy(), prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(batch)], strict=True):
            yield plain_path(files[start].as_py()), batch[start:end]


def _as_read(source: int, reader: Reader, batch: pa.RecordBatch) -> Read:
    table = pa.Table.from_batches([batch]).select(reader.schema.names).cast(reader.schema)
    return Read(source, -1, Rows(table, batch[_LINE].to_numpy()))


class _Rejoined(io.RawIOBase):
    """The file again: chunks of lines, with the line feeds that Spark took off."""

    def __init__(self, chunks: Iterator[bytes], ending: bytes) -> None:
        self._pieces, self._piece = self._joined(chunks, ending), io.BytesIO()

    @staticmethod
    def _joined(chunks: Iterator[bytes], ending: bytes) -> Iterator[bytes]:
        yield next(chunks)
        yield from (b"\n" + chunk for chunk in chunks)
        yield ending

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._piece.readinto(buffer)):
            if (piece := next(self._pieces, None)) is None:
                break
            self._piece = io.BytesIO(piece)
        return count
