"""Reading CSV and its kin. Every value stays text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from sts_spark.io.tables import delimited
from sts_spark.io.tables.delimited import Dialect, Split, State
from sts_spark.io.tables.headers import Header
from sts_spark.io.tables.rows import BadRow, Rows, text_schema
from sts_spark.io.tables.text_file import LONGEST_ROW, TextReader
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import fingerprints
from sts_spark.kernels.ragged import offsets_of
from sts_spark.kernels.strings import Strings


@dataclass(frozen=True)
class CsvReader(TextReader):
    dialect: Dialect
    names: Sequence[str]
    header: Header | None = None
    has_notes: bool = False
    """Fields beyond the named ones say where the texts came from, and are not data."""

    def __post_init__(self) -> None:
        vars(self).update(schema=text_schema(self.names), has_names=self.header is not None)

    def parse(self, content: BinaryIO) -> Iterator[Rows]:
        line, held = 1, b""
        for block in chain((block for _, block in self.blocks(content)), [None]):
            held += block or b""
            while held:
                split = delimited.split(
                    held, self.dialect, len(self.names), block is None, LONGEST_ROW
                )
                if not len(split.records):
                    break
                lines = line + offsets_of(split.records["lines"])
                yield self._rows(held, split, lines[:-1])
                end = int(split.records["end"][-1])
                line, held = int(lines[-1]), held[end + 1 + held.startswith(b"\r\n", end) :]

    def _rows(self, data: bytes, split: Split, lines: Array) -> Rows:
        records, width = split.records, len(self.names)
        fits = records["fields"] >= width
        if not self.has_notes:
            fits &= records["filled"] <= width
        is_sound = (records["state"] == State.SOUND) & fits
        is_skipped = records["state"] == State.BLANK
        header_line = self.header.line if self.header else 0
        is_skipped |= lines < header_line
        if self.header and self.header.is_distinct:
            is_skipped[_repeats(split, np.flatnonzero(is_sound), self.header.cells)] = True
        is_data = ~is_skipped & (lines != header_line)

        bad = [
            BadRow(int(line), self._problem(record), data[record["start"] : record["end"]].decode())
            for record, line in zip(
                records[is_data & ~is_sound], lines[is_data & ~is_sound], strict=True
            )
        ]
        kept = np.flatnonzero(is_data & is_sound)
        columns = [split.column(i, kept).to_arrow().cast(pa.string()) for i in range(width)]
        skipped = int((is_skipped & (lines != header_line)).sum())
        return Rows(pa.Table.from_arrays(columns, schema=self.schema), lines[kept], bad, skipped)

    def _problem(self, record: np.void) -> str:
        if record["state"] == State.SOUND:
            return f"it has {record['fields']} field(s) where {len(self.names)} are expected"
        return "its quotes do not pair up"


def _repeats(split: Split, rows: Array, header: list[str]) -> Array:
    cells = Strings.of(header)
    for column, (length, key) in enumerate(zip(cells.lengths, fingerprints(cells), strict=True)):
        rows = rows[split.column(column, rows).lengths == length]
        rows = rows[fingerprints(split.column(column, rows)) == key]
    return rows
