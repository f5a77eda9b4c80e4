"""What every reader gives: a run of rows, with those that it could not read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sts_spark.io.storage import File
from sts_spark.io.tables.cells import takeable
from sts_spark.kernels.arrays import Array

BATCH_BYTES = 1 << 22


class BadRow(NamedTuple):
    line: int
    problem: str
    row: str
    """As it was written."""


@dataclass(frozen=True)
class Rows:
    table: pa.Table
    lines: Array
    """The line or row that each comes from, counting from 1."""
    bad: Sequence[BadRow] = field(default_factory=list)
    skipped: int = 0
    """Blank rows, titles and repeats of the header."""

    def cut(self, size: int) -> Iterator["Rows"]:
        """Into runs of about this many bytes."""
        step = max(len(self.lines) * size // max(self.table.nbytes, 1), 1)
        if step >= len(self.lines):
            yield self
            return
        for start in range(0, len(self.lines), step):
            rows = np.arange(start, min(start + step, len(self.lines)))
            some = Rows(takeable(self.table).take(rows), self.lines[rows])
            yield some if start else replace(self, table=some.table, lines=some.lines)


class Reader:
    """Knows one file's format and columns, from a bounded look at it. Tasks get a copy."""

    file: File
    schema: pa.Schema
    unit = "line"
    """What the numbers in `Rows.lines` count."""
    last_line = 1 << 38
    """No row has a higher number."""
    has_names = True
    """False if the columns are known only by their places."""

    def pieces(self) -> Sequence[object]:
        """The parts of the file that can be read apart."""
        return [None]

    def read(self, piece: object) -> Iterator[Rows]:
        raise NotImplementedError


def text_schema(names: Sequence[str]) -> pa.Schema:
    return pa.schema([(name, pa.string()) for name in names])
