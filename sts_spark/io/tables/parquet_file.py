"""Reading Parquet, in batches of a bounded size whatever the length of its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from sts_spark.errors import CorruptFileError, StsError
from sts_spark.io.storage import File
from sts_spark.io.tables.rows import BATCH_BYTES, Reader, Rows
from sts_spark.kernels.ragged import runs_of_size

_PIECE_BYTES = 1 << 26
_PROBE_ROWS, _MOST_ROWS = 32, 20_000
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"


class ParquetReader(Reader):
    unit = "row"

    def __init__(self, file: File) -> None:
        self.file = file
        self._int96_unit = "us"
        with self._opened() as parquet:
            groups = list(map(parquet.metadata.row_group, range(parquet.num_row_groups)))
            self._sizes = np.array([group.total_byte_size for group in groups], np.int64)
            self._firsts = np.cumsum([1, *(group.num_rows for group in groups)])
            int96 = [c.path for c in parquet.schema if c.physical_type == "INT96"]
            is_sparks = _SPARK_SCHEMA in (parquet.metadata.metadata or {})
        if int96 and not is_sparks and file.location.is_local:
            self._int96_unit = self._exact_unit(int96)
        with self._opened() as parquet:
            self.schema = parquet.schema_arrow
        for name in set(int96).intersection(self.schema.names) if is_sparks else ():
            at = self.schema.get_field_index(name)  # Spark means an instant.
            self.schema = self.schema.set(at, self.schema[at].with_type(pa.timestamp("us", "UTC")))

    def pieces(self) -> list[range]:
        """Runs of row groups."""
        return [range(run.start, run.stop) for run in runs_of_size(self._sizes, _PIECE_BYTES)]

    def read(self, piece: Any) -> Iterator[Rows]:
        line = int(self._firsts[piece.start])
        with self._opened() as parquet:
            for group in piece:
                size = self._batch_rows(parquet, group)
                for batch in parquet.iter_batches(size, [group], use_threads=False):
                    batch.validate()
                    table = pa.Table.from_batches([batch]).cast(self.schema)
                    yield Rows(table, np.arange(line, line + len(batch)))
                    line += len(batch)

    def batch_rows(self) -> int:
        with self._opened() as parquet:
            return self._batch_rows(parquet, 0) if parquet.num_row_groups else _MOST_ROWS

    def _batch_rows(self, parquet: Any, group: int) -> int:
        """The stored size hides values that repeat, so the first rows are weighed too."""
        stored = self._sizes[group] / max(self._firsts[group + 1] - self._firsts[group], 1)
        first = next(parquet.iter_batches(_PROBE_ROWS, [group], use_threads=False), None)
        seen = first.nbytes / len(first) if first else 0
        return int(np.clip(BATCH_BYTES / max(stored, seen, 1), 1, _MOST_ROWS))

    def _exact_unit(self, columns: list[str]) -> str:
        """The old timestamps reach year 9999 and the nanosecond. Arrow's must choose."""
        counts = {}
        for unit in ("us", "ns"):
            with self._opened(unit) as parquet:
                table = parquet.read([name for name in columns if "." not in name])
            counts[unit] = [c.drop_null().cast(pa.int64()).to_numpy() for c in table.columns]
        pairs = list(zip(counts["us"], counts["ns"], strict=True))
        if all((micro * 1000 == nano).all() for micro, nano in pairs):
            return "us"
        if all((nano // 1000 == micro).all() for micro, nano in pairs):
            return "ns"
        raise StsError(
            f"{self.file.location}: no timestamp type holds both the far dates and the nanoseconds "
            f"of {', '.join(columns)}. Round them to microseconds."
        )

    @contextmanager
    def _opened(self, int96_unit: str | None = None) -> Iterator[Any]:
        import pyarrow.parquet as pq

        location, unit = self.file.location, int96_unit or self._int96_unit
        with pa.OSFile(location.path) if location.is_local else location.open() as file:
            try:
                yield pq.ParquetFile(
                    file, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit=unit
                )
            except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
                raise CorruptFileError(location, error) from None
