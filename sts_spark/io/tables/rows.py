"""What every reader gives: a run of rows, with those that it could not read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from sts_spark.io.storage import File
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
