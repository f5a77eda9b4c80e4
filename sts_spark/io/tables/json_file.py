"""Reading JSON Lines, or one array of objects.

Each object is kept as the text that it came as, and only the members that a job needs are parsed.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.io import compression
from sts_spark.io.tables import json_values
from sts_spark.io.tables.rows import BATCH_BYTES, Rows, text_schema
from sts_spark.io.tables.text_file import LONGEST_ROW, TextReader, split_lines
from sts_spark.kernels.strings import Strings

OBJECT = "object"
"""The one column of this reader's rows."""

_SAMPLE_ROWS = 200
_OPENING, _CLOSING = b"{}"
_SPACE = re.compile(r"[ \t\r\n]*")


@dataclass(frozen=True)
class JsonReader(TextReader):
    keys: Sequence[str]
    """Those of the first objects."""
    is_array: bool

    def __post_init__(self) -> None:
        vars(self).update(schema=text_schema(self.keys))

    def parse(self, content: BinaryIO) -> Iterator[Rows]:
        return self._elements(content) if self.is_array else self._lines(content)

    def _lines(self, content: BinaryIO) -> Iterator[Rows]:
        for line, block in self.blocks(content):
            objects = split_lines(block)
            if not _are_braced(objects):
                objects = Strings.of(text.strip(" \t") for text in objects.to_list())
            kept = np.flatnonzero(objects.lengths)
            yield _rows(objects.take(kept), line + kept, objects.size - len(kept))

    def _elements(self, content: BinaryIO) -> Iterator[Rows]:
        held: list[tuple[int, str]] = []
        size = 0
        for line, element in _ArrayScanner(self, content):
            held.append((line, element.replace("\n", " ").replace("\r", " ")))
            size += len(element)
            if size > BATCH_BYTES:
                yield _rows_of(held)
                held, size = [], 0
        if held:
            yield _rows_of(held)


class _ArrayScanner:
    """Gives the line and the text of each element, holding little more than one at a time."""

    def __init__(self, reader: TextReader, content: BinaryIO) -> None:
        self._path, self._chunks = reader.file.location, reader.texts(content)
        self._text, self._at, self._line = "", 0, 1

    def __iter__(self) -> Iterator[tuple[int, str]]:
        self._expect("[")
        while self._peek() != "]":
            yield self._line, self._take(self._end_of_value())
            if self._peek() != "]":
                self._expect(",")
        self._expect("]")
        if self._peek():
            raise self._invalid("there is more after the array")

    def _end_of_value(self) -> int:
        while True:
            try:
                return json_values.DECODER.raw_decode(self._text, self._at)[1]
            except (ValueError, RecursionError) as error:
                if len(self._text) - self._at > LONGEST_ROW or not self._read_more():
                    raise self._invalid(getattr(error, "msg", "it is nested too deeply")) from None

    def _peek(self) -> str:
        while True:
            self._take(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._invalid(f"expected {mark}")
        self._at += 1

    def _take(self, end: int) -> str:
        taken, self._at = self._text[self._at : end], end
        self._line += taken.count("\n")
        return taken

    def _read_more(self) -> bool:
        chunk = next(self._chunks, None)
        if chunk is not None:
            self._text, self._at = self._text[self._at :] + chunk, 0
        return chunk is not None

    def _invalid(self, problem: str) -> StsError:
        return StsError(f"{self._path}, line {self._line} is not valid JSON ({problem}). Mend it.")


def json_reader(text: TextReader, is_array: bool) -> JsonReader:
    with compression.opened(text.file.location) as content:
        first = next(JsonReader(text.file, text.encoding, [], is_array).parse(content))
    firsts = (json_values.parse(row)[0] for row in first.table[OBJECT][:_SAMPLE_ROWS].to_pylist())
    keys = dict.fromkeys(key for row in firsts for key in row)
    return JsonReader(text.file, text.encoding, list(keys), is_array)


def members(
    objects: pa.Array, names: Sequence[str], reserved: Sequence[str]
) -> tuple[dict[str, pa.Array], dict[int, str]]:
    """The named members as text, and what is wrong with any row. No key may be `reserved`."""
    with suppress(pa.ArrowException):
        return _members_by_arrow(objects, names, reserved), {}
    rows, problems = [], {}
    for row, text in enumerate(objects.to_pylist()):
        value, problem = json_values.parse(text)
        for name in reserved:
            if name in value:
                raise StsError(f"The rows already have a column {name!r}. Rename or drop it first.")
        rows.append(value)
        if problem:
            problems[row] = problem
    columns = {name: [json_values.as_text(row.get(name)) for row in rows] for name in names}
    return {name: pa.array(values, pa.string()) for name, values in columns.items()}, problems


def _members_by_arrow(objects: pa.Array, names: Sequence[str], reserved: Sequence[str]) -> Any:
    """Ten times as fast, if every row is sound and those members are strings."""
    import pyarrow.json

    strings = Strings.from_arrow(objects)
    if not _are_braced(strings):
        raise pa.ArrowInvalid("not objects")
    schema = pa.schema([*text_schema(names), *((name, pa.null()) for name in reserved)])
    lines = strings.terminated(b"\n")
    table = pyarrow.json.read_json(
        pa.BufferReader(lines),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines) + 1),
        pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore"),
    )
    if len(table) != len(objects):
        raise pa.ArrowInvalid("not one object a line")
    return {name: table[name].combine_chunks() for name in names}


def _are_braced(lines: Strings) -> bool:
    if not lines.lengths.all():
        return False
    return bool(
        (lines.data[lines.starts] == _OPENING).all()
        and (lines.data[lines.ends - 1] == _CLOSING).all()
    )


def _rows_of(elements: list[tuple[int, str]]) -> Rows:
    lines, texts = zip(*elements, strict=True)
    return _rows(Strings.of(texts), np.array(lines), 0)


def _rows(objects: Strings, lines: Any, skipped: int) -> Rows:
    return Rows(pa.table([objects.to_arrow()], [OBJECT]), lines, skipped=skipped)
