"""Parsing text files of pairs, in the executors.

Spark's CSV reader knows no line numbers and mends malformed rows in silence. So Spark only streams
each file's bytes, from any file system and through its compression, and Python's `csv` reads them.
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.failures import plain_path
from sts_spark.limits import LONGEST_TEXT, TOO_LONG
from sts_spark.pairs.layout import Layout, not_encoded

SCHEMA = "source int, line long, fields array<string>, problem string"
_ARROW_TYPES = [pa.int32(), pa.int64(), pa.list_(pa.string()), pa.string()]
_UNDECODED = re.compile("[\udc80-\udcff]")
_CHARACTERS_PER_BATCH = 1 << 22


class Row(NamedTuple):
    line: int
    fields: list[str]
    """For a row with a problem, its one field is the row as written."""
    problem: str | None = None


def parse(
    layouts: Mapping[str, tuple[int, Layout]], keep_bad: bool, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """From the lines of whole files, as `file_path` and `line`, to rows of `SCHEMA`."""
    for path, chunks in groupby(_chunks(batches), lambda chunk: chunk[0]):
        source, layout = layouts[path]
        held, size = [], 0
        for row in _rows(layout, _lines(layout, (data for _, data in chunks))):
            if row.problem and not keep_bad:
                raise StsError(
                    f"{layout.path}, line {row.line}: {row.problem}: {row.fields[0][:60]!r}. "
                    "Mend it, or set such rows aside with --bad-rows PATH."
                )
            held.append(row)
            size += sum(map(len, row.fields)) + 50
            if size > _CHARACTERS_PER_BATCH:
                yield _batch(source, held)
                held, size = [], 0
        if held:
            yield _batch(source, held)


def _batch(source: int, rows: list[Row]) -> pa.RecordBatch:
    columns = [[source] * len(rows), *zip(*rows, strict=True)]
    return pa.record_batch(list(map(pa.array, columns, _ARROW_TYPES)), ["source", *Row._fields])


def _chunks(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[str, bytes]]:
    for batch in batches:
        files, lines = batch["file_path"].dictionary_encode(), batch["line"].to_pylist()
        starts = np.flatnonzero(np.diff(files.indices.to_numpy(), prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
            yield plain_path(files[start].as_py()), b"\n".join(lines[start:end])


class _Stream(io.RawIOBase):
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


def _lines(layout: Layout, chunks: Iterator[bytes]) -> Iterator[str]:
    is_wide = len("\n".encode(layout.encoding)) in (2, 8) or "16" in layout.encoding
    stream = io.BufferedReader(_Stream(chunks, b"" if is_wide else b"\n"))
    number = 0
    try:
        lines = io.TextIOWrapper(stream, layout.encoding, "surrogateescape", newline="")
        for number, line in enumerate(lines, 1):
            if not line.isascii() and _UNDECODED.search(line):
                raise not_encoded(layout.path, number, layout.encoding)
            yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError:
        raise not_encoded(layout.path, number + 1, layout.encoding) from None


def _rows(layout: Layout, lines: Iterator[str]) -> Iterable[Row]:
    if layout.delimiter is not None:
        rows = _delimited(layout, lines)
        return rows if layout.gold is None else _with_gold(layout, layout.gold, rows)
    numbered = enumerate((line.rstrip("\r\n") for line in lines), 1)
    if layout.is_json:
        return (Row(n, [line], _json_problem(line)) for n, line in numbered if line.strip())
    return (Row(n, [line]) for n, line in numbered)


def _delimited(layout: Layout, lines: Iterator[str]) -> Iterator[Row]:
    written: list[str] = []

    def noted() -> Iterator[str]:
        for line in islice(lines, layout.first_line - 1, None):
            written.append(line)
            yield line

    reader, width, header = layout.reader(noted()), len(layout.columns), list(layout.header)
    while True:
        line, problem = layout.first_line + reader.line_num, None
        written.clear()
        try:
            fields = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problem = TOO_LONG if "limit" in str(error) else f"its quotes do not pair up ({error})"
        else:
            if fields == header or not any(map(str.strip, fields)):
                continue
            if len(fields) != width and (
                len(fields) < width or (any(fields[width:]) and not layout.has_notes)
            ):
                problem = f"it has {len(fields)} field(s) where {width} are expected"
            elif max(map(len, fields)) > LONGEST_TEXT:
                problem = TOO_LONG
        yield Row(line, ["".join(written).rstrip("\r\n")] if problem else fields[:width], problem)


def _with_gold(layout: Layout, gold: tuple[str, ...], rows: Iterator[Row]) -> Iterator[Row]:
    last = 0
    for row in rows:
        last = row.line
        if last <= len(gold):
            yield row if row.problem else row._replace(fields=[*row.fields, gold[last - 1]])
    if last != len(gold):
        raise StsError(
            f"{layout.gold_path} has {len(gold):,} lines and {layout.path} has {last:,}. They must "
            "match line for line, with a blank gold line for a pair that is not rated."
        )


def _json_problem(line: str) -> str | None:
    try:
        row = json.loads(line)
        if "\\u" in line:
            json.dumps(row, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        return f"it is not valid JSON ({getattr(error, 'msg', type(error).__name__)})"
    if not isinstance(row, dict):
        return "it is not a JSON object"
    is_long = any(isinstance(value, str) and len(value) > LONGEST_TEXT for value in row.values())
    return TOO_LONG if is_long else None
