"""A run of checked rows on its way through a job, and the count of what became of them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.io.tables import json_values
from sts_spark.io.tables.cells import as_text, whole
from sts_spark.io.tables.rows import BadRow
from sts_spark.kernels.arrays import Array

MOST_BAD_ROWS = 1_000_000


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    bad: list[tuple[int, BadRow]] = field(default_factory=list)
    """Each with the number of its source."""

    def merged(self, other: "Tally") -> "Tally":
        """In place."""
        self.counts.update(other.counts)
        self.bad += other.bad
        if len(self.bad) > MOST_BAD_ROWS:
            _, first = min(self.bad)
            raise StsError(
                f"More than {MOST_BAD_ROWS:,} rows are bad, from line {first.line}, where "
                f"{first.problem}. Check the file's layout."
            )
        return self


@dataclass(frozen=True)
class Batch:
    source: int
    first_position: int
    place: str
    """How a message names a row, up to its number."""
    dataset: str
    lines: Array
    columns: dict[str, pa.Array]
    """Those that pass through, beside any `objects`."""
    objects: pa.Array | None
    """Each row as the JSON text that it came as."""
    texts: list[pa.Array]
    others: dict[str, pa.Array]
    """As text, by role."""
    tally: Tally

    @staticmethod
    def of_columns(columns: Mapping[str, pa.Array]) -> "Batch":
        """Rows that a job has made, to be written."""
        lines = np.arange(len(next(iter(columns.values()))))
        return Batch(0, 0, "", "", lines, dict(columns), None, [], {}, Tally())

    @property
    def size(self) -> int:
        return len(self.lines)

    @property
    def positions(self) -> Array:
        """They put all of a job's rows in the order of its input."""
        return self.first_position + self.lines

    def adding(self, columns: Mapping[str, pa.Array]) -> "Batch":
        return replace(self, columns={**self.columns, **columns})

    def take(self, rows: Array) -> "Batch":
        return replace(
            self,
            lines=self.lines[rows],
            columns={name: _taken(column, rows) for name, column in self.columns.items()},
            objects=None if self.objects is None else self.objects.take(rows),
            texts=[column.take(rows) for column in self.texts],
            others={role: column.take(rows) for role, column in self.others.items()},
        )

    def table(self, schema: pa.Schema) -> pa.Table:
        """With these columns. One that it lacks is null, and one of another type becomes text."""
        columns = dict(self.columns)
        if self.objects is not None:
            types = {f.name: f.type for f in schema if f.name not in columns}
            columns |= json_values.as_columns(self.objects.to_pylist(), types)
        spellings = {name.lower(): name for name in columns if name not in schema.names}
        arrays = []
        for wanted in schema:
            name = wanted.name if wanted.name in columns else spellings.get(wanted.name.lower(), "")
            column = columns.get(name, pa.nulls(self.size, wanted.type))
            if column.type != wanted.type:
                is_text = wanted.type in (pa.string(), pa.large_string())
                column = (as_text(column) if is_text else column).cast(wanted.type)
            arrays.append(column)
        return pa.Table.from_arrays(arrays, schema=schema)


def _taken(column: pa.Array, rows: Array) -> pa.Array:
    if column.type in (pa.string_view(), pa.binary_view()):  # Arrow cannot take from these.
        plain = pa.large_string() if column.type == pa.string_view() else pa.large_binary()
        return whole(column.cast(plain)).take(rows).cast(column.type)
    return column.take(rows)
