"""From batches to the content of an output file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from sts_spark.errors import StsError
from sts_spark.io import compression
from sts_spark.io.tables import cells, delimited, formulas
from sts_spark.io.tables.batch import Batch
from sts_spark.kernels.strings import Strings

Encoded = Any
"""Bytes or, for Parquet, a table."""

_DELIMITERS = {"csv": ord(","), "tsv": ord("\t")}
_ROW_GROUP_BYTES = 1 << 25


class Encoder:
    """Batches are encoded apart, on any thread or executor, and then written in order."""

    def __init__(self, form: str, name: str, schema: pa.Schema) -> None:
        """The file's `name` says how to compress it."""
        self.form, self.name, self.schema = form, name, schema

    def encode(self, batch: Batch) -> Encoded:
        batch.tally.counts["wrote"] += batch.size
        if self.form == "parquet":
            return batch.table(self.schema)
        with written_as_text(batch):
            return compression.compress(self.lines(batch), self.name)

    def lines(self, batch: Batch) -> bytes:
        if self.form == "jsonl":
            return _json_lines(batch)
        columns = []
        for column in batch.table(self.schema).columns:
            text = cells.as_strings(cells.as_text(column))
            if self.form == "csv" and cells.is_textual(column.type):
                text, count = formulas.guarded(text)
                batch.tally.counts["guarded"] += count
            columns.append(text)
        return delimited.join(columns, _DELIMITERS[self.form])

    def header(self) -> bytes:
        if self.form not in _DELIMITERS:
            return b""
        names = Strings.of(self.schema.names)
        names = formulas.guarded(names)[0] if self.form == "csv" else names
        columns = [names.take(slice(i, i + 1)).packed() for i in range(names.size)]
        return delimited.join(columns, _DELIMITERS[self.form])

    def write(self, pieces: Iterable[Encoded], file: BinaryIO) -> None:
        if self.form == "parquet":
            self._write_parquet(pieces, file)
            return
        file.write(compression.compress(self.header(), self.name))
        for piece in pieces:
            file.write(piece)

    def _write_parquet(self, tables: Iterable[pa.Table], file: BinaryIO) -> None:
        import pyarrow.parquet as pq

        with pq.ParquetWriter(file, self.schema) as writer:
            held: list[pa.Table] = []
            for table in tables:
                held.append(table)
                if sum(each.nbytes for each in held) > _ROW_GROUP_BYTES:
                    writer.write_table(pa.concat_tables(held))
                    held = []
            if held:
                writer.write_table(pa.concat_tables(held))


@contextmanager
def written_as_text(batch: Batch) -> Iterator[None]:
    """Parquet can hold strings that are not UTF-8, and times in zones that do not exist."""
    try:
        yield
    except pa.ArrowInvalid as error:
        rows = f"{batch.place} {batch.lines[0]} or one soon after"
        raise StsError(
            f"{rows} has a value with no form as text ({error}). Write Parquet."
        ) from None


def _json_lines(batch: Batch) -> bytes:
    """An object that came as JSON keeps its own text, and gains members."""
    members = cells.as_members(batch.columns)
    if batch.objects is None:
        return cells.as_strings(cells.joined("{", members, "}\n")).data.tobytes()
    objects = cells.as_strings(batch.objects)
    opened = objects._replace(ends=objects.ends - 1).to_arrow()
    has_members = pc.match_substring(opened, '"')
    comma = pc.if_else(has_members, cells.constant(","), cells.constant(""))
    return cells.as_strings(cells.joined(opened, comma, members, "}\n")).data.tobytes()
