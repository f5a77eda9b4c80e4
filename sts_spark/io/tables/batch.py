"""A run of checked rows on its way through a job, and the count of what became of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_spark.errors import StsError
from sts_spark.io.tables import json_values
from sts_spark.io.tables.cells import as_text, constant, of_numbers, whole
from sts_spark.io.tables.rows import BadRow
from sts_spark.kernels.arrays import Array
from sts_spark.text.inputs import as_texts

MOST_BAD_ROWS = 1_000_000
_BLOCK_BYTES = 1 << 23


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

    @staticmethod
    def of_texts(lines: Array, texts: list[pa.Array], others: dict[str, pa.Array]) -> "Batch":
        """Rows of a frame. It refuses a text that is too long, or not UTF-8."""
        for text in texts:
            as_texts(text)
        return Batch(0, 0, "Row", "", lines, {}, None, texts, others, Tally())

    @property
    def size(self) -> int:
        return len(self.lines)

    @property
    def positions(self) -> Array:
        """They put all of a job's rows in the order of its input."""
        return self.first_position + self.lines

    @property
    def text(self) -> pa.Array:
        """Its text columns as one, with spaces between. It is empty if they all are, or null."""
        texts = [text.fill_null(constant("")) for text in self.texts]
        joined = pc.binary_join_element_wise(*texts, constant(" ")) if texts[1:] else texts[0]
        return pc.utf8_trim_whitespace(joined)

    def adding(self, columns: Mapping[str, pa.Array]) -> "Batch":
        return replace(self, columns={**self.columns, **columns})

    def take(self, rows: Array) -> "Batch":
        places = of_numbers(rows)
        return replace(
            self,
            lines=self.lines[rows],
            columns={name: _taken(column, places) for name, column in self.columns.items()},
            objects=None if self.objects is None else self.objects.take(places),
            texts=[column.take(places) for column in self.texts],
            others={role: column.take(places) for role, column in self.others.items()},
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


def in_blocks(batches: Iterable[Batch], size: int) -> Iterator[Batch]:
    """Batches that follow each other in one source, cut or joined to about this many rows."""
    held: list[Batch] = []
    for batch in batches:
        for start in range(0, max(batch.size, 1), size):
            rows = np.arange(start, min(start + size, batch.size))
            piece = batch if len(rows) == batch.size else batch.take(rows)
            held_bytes = sum(text.nbytes for each in held for text in each.texts)
            if sum(each.size for each in held) + piece.size > size or held_bytes > _BLOCK_BYTES:
                yield _joined(held)
                held = []
            held.append(replace(piece, tally=Tally()) if start else piece)
    if held:
        yield _joined(held)


def _joined(batches: Sequence[Batch]) -> Batch:
    def concatenated(columns: Iterable[Any]) -> pa.Array:
        chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
        return pa.concat_arrays(chunks)

    first = batches[0]
    if len(batches) == 1:
        return first
    return replace(
        first,
        lines=np.concatenate([batch.lines for batch in batches]),
        columns={name: concatenated(b.columns[name] for b in batches) for name in first.columns},
        objects=None if first.objects is None else concatenated(b.objects for b in batches),
        texts=list(map(concatenated, zip(*(batch.texts for batch in batches), strict=True))),
        others={role: concatenated(b.others[role] for b in batches) for role in first.others},
        tally=reduce(Tally.merged, (batch.tally for batch in batches), Tally()),
    )


def _taken(column: pa.Array, rows: pa.Array) -> pa.Array:
    if column.type in (pa.string_view(), pa.binary_view()):  # Arrow cannot take from these.
        plain = pa.large_string() if column.type == pa.string_view() else pa.large_binary()
        return whole(column.cast(plain)).take(rows).cast(column.type)
    return column.take(rows)
