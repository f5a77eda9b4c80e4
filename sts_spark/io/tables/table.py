"""Any mix of files as one table: its sources, its columns, and the check of each batch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.io.storage import File
from sts_spark.io.tables import cells, delimited, formulas, json_file
from sts_spark.io.tables.batch import Batch, Tally
from sts_spark.io.tables.csv_file import CsvReader
from sts_spark.io.tables.formats import reader_for
from sts_spark.io.tables.json_file import JsonReader
from sts_spark.io.tables.line_files import ParallelReader
from sts_spark.io.tables.request import TableRequest
from sts_spark.io.tables.roles import Roles, find_roles
from sts_spark.io.tables.rows import BadRow, Reader, Rows
from sts_spark.io.tables.sources import find_files
from sts_spark.io.tables.text_file import TextReader
from sts_spark.kernels.lazy import cached_property
from sts_spark.text.inputs import TOO_LONG, overlong

CATALOG = "table:"


class Source(NamedTuple):
    reader: Reader
    dataset: str
    leading: dict[str, pa.DataType]
    """The columns that say where a row came from."""
    partition: dict[str, str | None]
    roles: Roles

    @property
    def fields(self) -> list[pa.Field]:
        partition = [pa.field(name, pa.string()) for name in self.partition]
        return [
            *map(pa.field, self.leading, self.leading.values()),
            *self.reader.schema,
            *partition,
        ]


@dataclass(frozen=True)
class Table:
    sources: Sequence[Source]
    keeps_bad_rows: bool
    reserved: Sequence[str] = ()
    """The columns that the job adds."""

    @property
    def files(self) -> list[File]:
        readers = (getattr(source.reader, "sides", [source.reader]) for source in self.sources)
        return [reader.file for some in readers for reader in some]

    @property
    def has_json(self) -> bool:
        return any(isinstance(source.reader, JsonReader) for source in self.sources)

    def reserving(self, names: Sequence[str]) -> "Table":
        for source in self.sources:
            check_free([field.name for field in source.fields], names)
        return replace(self, reserved=names)

    def schema(self, json_types: Mapping[str, pa.DataType]) -> pa.Schema:
        """By name. A column of different types in different sources becomes text."""
        merged: dict[str, pa.Field] = {}
        for source in self.sources:
            own = {field.name: field for field in source.fields}
            if isinstance(source.reader, JsonReader):
                own |= {key: pa.field(key, kind) for key, kind in json_types.items()}
            spellings = {name.lower(): name for name in merged if name not in own}
            for name, field in own.items():
                is_respelt = name not in merged and not isinstance(source.reader, JsonReader)
                known = spellings.get(name.lower(), name) if is_respelt else name
                merged[known] = _either(merged[known], field) if known in merged else field
        first = self.sources[0].reader.schema
        if all(source.reader.schema == first for source in self.sources):
            return pa.schema(merged.values(), _pandas_metadata(first))
        return pa.schema(field.with_nullable(True) for field in merged.values())

    def read(self) -> Iterator[tuple[int, Rows]]:
        """In order, each with the number of its source."""
        for number, source in enumerate(self.sources):
            for piece in source.reader.pieces():
                yield from ((number, rows) for rows in source.reader.read(piece))

    def check(self, number: int, rows: Rows) -> Batch:
        source = self.sources[number]
        batch, problems = self._batch(number, source, rows)
        for text in batch.texts:
            problems |= dict.fromkeys(overlong(cells.as_strings(text)), TOO_LONG)
        bad = list(rows.bad)
        if problems:
            faulty = batch.take(np.array(list(problems)))
            bad += map(
                BadRow, faulty.lines.tolist(), problems.values(), _as_written(faulty, source)
            )
            batch = batch.take(np.delete(np.arange(batch.size), list(problems)))
        if bad and not self.keeps_bad_rows:
            line, problem, row = min(bad)
            raise StsError(
                f"{batch.place} {line}: {problem}: {row[:60]!r}. "
                "Mend it, or set such rows aside with --bad-rows PATH."
            )
        batch.tally.bad += [(number, row) for row in bad]
        batch.tally.counts.update(read=batch.size + len(bad), skipped=rows.skipped)
        return batch

    @cached_property
    def _first_positions(self) -> list[int]:
        return list(accumulate((source.reader.last_line for source in self.sources), initial=0))

    def _batch(self, number: int, source: Source, rows: Rows) -> tuple[Batch, dict[int, str]]:
        reader, size = source.reader, len(rows.lines)
        origin = {
            "dataset": cells.repeated(source.dataset, size),
            "line": cells.of_numbers(rows.lines),
        }
        columns = {name: origin[name] for name in source.leading}
        partition = {key: cells.repeated(value, size) for key, value in source.partition.items()}
        objects = None
        problems: dict[int, str] = {}
        if isinstance(reader, JsonReader):
            objects = cells.whole(rows.table[json_file.OBJECT])
            wanted = [name for name in source.roles.names if name in reader.keys]
            reserved = [*self.reserved, *source.leading, *partition]
            known, problems = json_file.members(objects, wanted, reserved)
        else:
            known = dict(zip(rows.table.column_names, rows.table.columns, strict=True))
            columns |= known
        columns |= partition
        known |= columns
        texts = {name: _checked_text(known[name], problems) for name in source.roles.names}
        if isinstance(reader, CsvReader):
            texts |= {name: formulas.unguarded(texts[name]) for name in source.roles.texts}
        batch = Batch(
            number,
            self._first_positions[number],
            f"{reader.file.location}, {reader.unit}",
            source.dataset,
            rows.lines,
            columns,
            objects,
            [texts[name] for name in source.roles.texts],
            {role: texts[name] for role, name in source.roles.others.items()},
            Tally(),
        )
        return batch, problems


def open_table(
    request: TableRequest, scratch: Path, from_catalog: Callable[[str], Reader]
) -> Table:
    found = find_files([path for path in request.paths if not path.startswith(CATALOG)], scratch)
    names = [path.removeprefix(CATALOG) for path in request.paths if path.startswith(CATALOG)]
    parts: list[tuple[Reader, str, dict[str, str | None]]]
    if request.parallel:
        if len(found) != 2 or names:
            raise StsError(f"--parallel takes two text files, and was given {len(found + names)}.")
        first, second = (TextReader(each.file, request.encoding) for each in found)
        parts = [(ParallelReader(first, second), found[0].dataset, {})]
    else:
        parts = [(reader_for(file, request), dataset, keys) for file, dataset, keys in found]
        parts += [(from_catalog(name), name, {}) for name in names]
    has_several = len({dataset for _, dataset, _ in parts}) > 1
    return Table([_source(*part, has_several, request) for part in parts], request.keeps_bad_rows)


def check_free(columns: Sequence[str], names: Sequence[str]) -> None:
    for column in columns:
        if column.lower() in names:
            raise StsError(f"The rows already have a column {column!r}. Rename or drop it first.")


def _source(
    reader: Reader,
    dataset: str,
    keys: dict[str, str | None],
    has_several: bool,
    request: TableRequest,
) -> Source:
    """`dataset` and `line` are added where they help, unless there are such columns."""
    path, names = str(reader.file.location), reader.schema.names
    if len(set(names)) < len(names):
        raise StsError(
            f"{path} has two columns called {max(names, key=names.count)!r}. Rename one."
        )
    partition = {key: value for key, value in keys.items() if key not in names}
    leading = {"dataset": pa.string()} if has_several or not reader.has_names else {}
    leading |= {} if reader.has_names else {"line": pa.int64()}
    taken = [name.lower() for name in [*names, *partition]]
    leading = {name: kind for name, kind in leading.items() if name not in taken}
    roles = find_roles([*names, *partition], request, path, list(leading))
    return Source(reader, dataset, leading, partition, roles)


def _checked_text(column: pa.Array, problems: dict[int, str]) -> pa.Array:
    """Parquet does not vouch for its strings, and Hive may store them as plain bytes."""
    column = cells.whole(column)
    if not (cells.is_textual(column.type) or cells.is_binary(column.type)):
        return cells.as_text(column)
    raw = column.cast(pa.large_binary())
    try:
        return raw.cast(cells.TEXT)
    except pa.ArrowInvalid:
        values = raw.to_pylist()
        texts = [value and value.decode(errors="replace") for value in values]
        for row, (value, text) in enumerate(zip(values, texts, strict=True)):
            if value and value != text.encode():
                problems[row] = "a text is not UTF-8"
        return pa.array(texts, cells.TEXT)


def _as_written(batch: Batch, source: Source) -> list[str]:
    if batch.objects is not None:
        return batch.objects.to_pylist()
    own = {name: _checked_text(batch.columns[name], {}) for name in source.reader.schema.names}
    if isinstance(source.reader, CsvReader):
        strings = [cells.as_strings(column) for column in own.values()]
        rows = (
            [column.take(slice(i, i + 1)).packed() for column in strings] for i in range(batch.size)
        )
        return [delimited.join(row, source.reader.dialect.delimiter)[:-1].decode() for row in rows]
    return cells.joined("{", cells.as_members(own), "}").to_pylist()


def _either(first: pa.Field, second: pa.Field) -> pa.Field:
    if first.type == second.type or pa.types.is_null(second.type):
        return first
    return first.with_type(second.type if pa.types.is_null(first.type) else pa.string())


def _pandas_metadata(schema: pa.Schema) -> dict[bytes, bytes]:
    """It holds the index and dtypes. Spark's lists the columns, and would hide those added."""
    return {key: value for key, value in (schema.metadata or {}).items() if key == b"pandas"}
