"""Deciding how a text file of pairs is laid out, from one bounded look at its head."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from sts_spark import compression
from sts_spark.errors import StsError
from sts_spark.limits import LONGEST_TEXT
from sts_spark.pairs.request import PairRequest
from sts_spark.pairs.roles import no_text_columns, text_columns
from sts_spark.storage import File

TEXTS = ("text_a", "text_b")
_DELIMITERS = "\t,;|"
_MOST_TITLE_LINES = 30
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)\s*")
_STS_BENCHMARK = ("genre", "file", "year", "id", "gold", *TEXTS)


@dataclass(frozen=True)
class Layout:
    path: str
    encoding: str
    columns: tuple[str, ...]
    delimiter: str | None = "\t"
    """None where a line is one value: a text, or a JSON object."""
    is_json: bool = False
    is_quoted: bool = False
    is_padded: bool = False
    """A space follows each delimiter."""
    header: tuple[str, ...] = ()
    first_line: int = 1
    """Where the rows begin."""
    has_notes: bool = False
    """Fields beyond the named ones say where the texts came from, and are not data."""
    gold: tuple[str, ...] | None = None
    """SemEval's gold file, line for line."""
    gold_path: str = ""

    def reader(self, lines: Iterator[str]) -> Any:
        csv.field_size_limit(4 * LONGEST_TEXT)
        quoting: Any = csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE
        delimiter = self.delimiter or ""
        return csv.reader(
            lines,
            delimiter=delimiter,
            quoting=quoting,
            skipinitialspace=self.is_padded,
            strict=True,
        )


def sniff(file: File, request: PairRequest) -> Layout:
    path, lines = str(file.location), head_lines(file, request.encoding)
    blank = Layout(path, request.encoding, ())
    filled = [line for line in lines if line.strip()]
    if not filled:
        raise StsError(f"{path} is empty. It should hold pairs of texts.")
    if re.match(r'\s*{\s*"', filled[0]):
        return replace(blank, columns=("json",), delimiter=None, is_json=True)
    if compression.inner_name(file.location.name).suffix.lower() in (".json", ".jsonl"):
        raise StsError(f"{path}, line 1 is not a JSON object. Save it as JSON Lines: one a line.")
    if request.columns and all(column.isdigit() for column in request.columns):
        return _with_header(blank, lines, request) or _by_position(blank, filled)
    layout = _with_header(blank, lines, request) or _known_without_header(blank, filled)
    if layout is None:
        raise no_text_columns(_first_row(blank, filled)[1], request, path)
    return layout


def head_lines(file: File, encoding: str) -> list[str]:
    """The whole lines at the start of a file."""
    head = compression.head(file)
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(head).removeprefix("\ufeff")
    except LookupError:
        raise StsError(f"Unknown --encoding {encoding!r}. Try cp1252, latin-1 or utf-16.") from None
    except UnicodeError as error:
        line = head[: getattr(error, "start", 0)].count(b"\n") + 1
        raise not_encoded(str(file.location), line, encoding) from None
    if "\0" in text[:4]:
        raise not_encoded(str(file.location), 1, encoding)
    lines = list(io.StringIO(text, newline=""))
    return lines[:-1] if len(head) >= compression.HEAD_BYTES and len(lines) > 1 else lines


def not_encoded(path: str, line: int, encoding: str) -> StsError:
    return StsError(
        f"{path}, line {line} is not {encoding.upper()} text. Give the file's encoding with "
        "--encoding: Excel on Windows writes cp1252 for CSV, and utf-16 for Unicode text."
    )


def _with_header(blank: Layout, lines: list[str], request: PairRequest) -> Layout | None:
    """The header is the first line that names both text columns. Anything above it is a title."""
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            layout = replace(blank, delimiter=delimiter, is_quoted=True, first_line=number + 1)
            layout = replace(layout, is_padded=line.count(f"{delimiter} ") == line.count(delimiter))
            header = next(iter(_rows(layout, [line]) or []), [])
            if text_columns(header, request):
                layout = replace(
                    layout, columns=_distinct(header, request, blank.path), header=tuple(header)
                )
                is_quoted = (
                    delimiter != "\t" or '"' in line or _tabs_are_quoted(layout, lines[number:])
                )
                return replace(layout, is_quoted=is_quoted)
    return None


def _known_without_header(blank: Layout, lines: list[str]) -> Layout | None:
    """`gold TAB text TAB text`, or the STS Benchmark. Neither has quoting."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines if line.strip()][:100]
    for columns in (("gold", *TEXTS), _STS_BENCHMARK):
        has_notes, at = columns == _STS_BENCHMARK, columns.index("gold")
        fits = [
            (len(row) == len(columns) or (has_notes and len(row) > len(columns)))
            and (not row[at] or bool(_NUMBER.fullmatch(row[at])))
            for row in rows
        ]
        if fits[0] and 2 * sum(fits) >= len(rows):
            return replace(blank, columns=columns, has_notes=has_notes)
    return None


def _by_position(blank: Layout, lines: list[str]) -> Layout:
    layout, row = _first_row(blank, lines)
    layout = replace(layout, columns=tuple(str(i + 1) for i in range(len(row))))
    return replace(layout, is_quoted=layout.delimiter != "\t" or _tabs_are_quoted(layout, lines))


def _first_row(blank: Layout, lines: list[str]) -> tuple[Layout, list[str]]:
    """Under the delimiter that gives the most lines one and the same number of fields."""

    def widest(layout: Layout) -> tuple[int, list[str]]:
        rows = [row for line in lines[:100] for row in _rows(layout, [line]) or [] if len(row) > 1]
        widths = [len(row) for row in rows]
        return max(
            ((widths.count(len(row)), row) for row in rows), key=lambda x: x[0], default=(0, [])
        )

    layouts = [replace(blank, delimiter=mark, is_quoted=mark != "\t") for mark in _DELIMITERS]
    best = max(layouts, key=lambda layout: widest(layout)[0])
    return best, widest(best)[1] or [lines[0].strip()]


def _tabs_are_quoted(layout: Layout, lines: list[str]) -> bool:
    """Whether quotes in a tab-separated file are CSV's or the text's own.

    They are CSV's if they all parse as such, and something shows why a writer added them.
    """
    quoted = _rows(replace(layout, is_quoted=True), lines)
    raw = _rows(replace(layout, is_quoted=False), lines) or []
    if quoted is None or any(
        len(row) != len(layout.columns) for row in quoted[:-1] if "".join(row).strip()
    ):
        return False
    if list(map(len, quoted)) != list(map(len, raw[: len(quoted)])):
        return True
    fields = [field for row in raw for field in row if '"' in field]
    wrapped = [field[1:-1] for field in fields if field.startswith('"')]
    needs_quotes = [field for field in wrapped if '""' in field or "," in field]
    return len(fields) == len(wrapped) == len(needs_quotes) or any(
        '""' in field for field in wrapped
    )


def _rows(layout: Layout, lines: list[str]) -> list[list[str]] | None:
    """None if the lines do not parse. The head may end inside a quoted field."""
    rows: list[list[str]] = []
    try:
        rows.extend(islice(layout.reader(iter(lines)), len(lines)))
    except csv.Error as error:
        is_cut = "end of data" in str(error) and sum(map(len, lines)) > compression.HEAD_BYTES // 8
        return rows if is_cut else None
    return rows


def _distinct(header: list[str], request: PairRequest, path: str) -> tuple[str, ...]:
    """Every column is kept, so each needs a name of its own. Spark ignores letter case."""
    folded = [name.strip().lower() for name in header]
    for name in text_columns(header, request) or ():
        if folded.count(name.strip().lower()) > 1:
            raise StsError(f"{path} has two columns called {name!r}. Rename one.")
    return tuple(
        f"{name or 'column'}_{i + 1}" if not name or folded[i] in folded[:i] else name
        for i, name in enumerate(header)
    )
