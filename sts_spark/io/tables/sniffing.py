"""Telling a delimited file's dialect and layout, from one bounded look at its head."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from sts_spark.errors import StsError
from sts_spark.io.compression import inner_name
from sts_spark.io.tables import delimited, headers
from sts_spark.io.tables.csv_file import CsvReader
from sts_spark.io.tables.delimited import BACKSLASH, NO_DELIMITER, NO_QUOTING, QUOTE, Dialect, State
from sts_spark.io.tables.headers import NUMBER, AmbiguousHeaderError, Row
from sts_spark.io.tables.request import TableRequest
from sts_spark.io.tables.roles import no_text_columns
from sts_spark.io.tables.text_file import LONGEST_ROW, TextReader
from sts_spark.kernels.ragged import offsets_of
from sts_spark.kernels.strings import Strings

TEXTS = ("text_a", "text_b")
PLAIN_TABS = Dialect(ord("\t"), NO_QUOTING)
_DELIMITERS = b"\t,;|"
_SAMPLE_ROWS = 200
_MOST_COLUMNS = 20_000
_STS_BENCHMARK = ("genre", "file", "year", "id", "gold", *TEXTS)
_STS_BENCHMARK_ROW = re.compile(r"main[-\w]*\t[^\t]+\t201\d\w*\t\d+\t[0-5](\.\d*)?\t[^\t]*\t")


class _Head(NamedTuple):
    data: bytes
    is_whole: bool

    def records(self, dialect: Dialect, width: int = 0) -> delimited.Split:
        return delimited.split(self.data, dialect, width, self.is_whole, LONGEST_ROW)

    def rows(self, dialect: Dialect) -> list[Row]:
        """The first that are not blank. A malformed one is left out."""
        records = self.records(dialect).records[:_SAMPLE_ROWS]
        rows = []
        for record, line in zip(records, 1 + offsets_of(records["lines"]), strict=False):
            if record["state"] == State.SOUND and record["fields"] <= _MOST_COLUMNS:
                alone = _Head(self.data[record["start"] : record["end"]], True)
                _, text, starts, ends = alone.records(dialect, int(record["fields"]))
                rows.append(Row(int(line), Strings(text, starts[0], ends[0]).to_list()))
        return rows

    def regularity(self, dialect: Dialect) -> tuple[int, int]:
        """How many bytes lie in records of the commonest width above 1, and that width."""
        records = self.records(dialect).records[: 5 * _SAMPLE_ROWS]
        sizes: Counter[int] = Counter()
        for start, end, _, fields, _, state in records.tolist():
            sizes[fields] += (end - start) * (state == State.SOUND and fields > 1)
        width, size = max(sizes.items(), key=lambda item: item[1], default=(1, 0))
        return size, width if size else 1


def sniff(text: TextReader, data: bytes, is_whole: bool, request: TableRequest) -> CsvReader:
    path, head = str(text.file.location), _Head(data, is_whole)
    dialect = _dialect(head, request, inner_name(path).suffix.lower() == ".txt")
    rows = head.rows(dialect)
    if not rows:
        raise StsError(
            f"{path} has no row that can be read: each is blank, or its quotes are open."
        )
    known = None if request.header else _known_layout(text, head, request)
    try:
        header = headers.find_header(rows, request, path)
    except AmbiguousHeaderError:
        if known is None:
            raise
        header = None
    if header:
        return CsvReader(text.file, text.encoding, dialect, header.names, header)
    width = head.regularity(dialect)[1]
    first = next((row.cells for row in rows if len(row.cells) == width), rows[0].cells)
    if headers.is_by_position(request):
        return CsvReader(text.file, text.encoding, dialect, [str(i + 1) for i in range(len(first))])
    if known:
        return known
    raise no_text_columns(first, request, path)


def _dialect(head: _Head, request: TableRequest, is_prose: bool) -> Dialect:
    """The first under which a row names the columns, or else the most regular."""
    dialects = [_with_quoting(head, mark) for mark in _DELIMITERS if mark in head.data] or [
        _with_quoting(head, _DELIMITERS[0])
    ]
    wants_one = len(request.columns or ()) == 1
    if not headers.is_by_position(request):
        for dialect in dialects:
            rows = head.rows(dialect)
            at = headers.naming_row(rows, request)
            if at is not None:
                if len(rows[at].cells) == 1:
                    return _with_quoting(head, NO_DELIMITER)
                is_padded = all(cell.startswith(" ") for cell in rows[at].cells[1:])
                return dialect._replace(is_padded=is_padded)
    if is_prose and wants_one:  # Its commas are the text's own.
        dialects = [_with_quoting(head, PLAIN_TABS.delimiter)]
    best = max(dialects, key=lambda dialect: head.regularity(dialect)[0])
    if wants_one and 2 * head.regularity(best)[0] < min(len(head.data), 50 * _SAMPLE_ROWS):
        return _with_quoting(head, NO_DELIMITER)
    return best


def _with_quoting(head: _Head, delimiter: int) -> Dialect:
    """With tabs, or one text a line, quotes may be the text's own."""
    quoted = Dialect(delimiter, BACKSLASH if _is_sparks(head, delimiter) else QUOTE)
    if delimiter in (PLAIN_TABS.delimiter, NO_DELIMITER) and not _writer_quoted(head, quoted):
        return Dialect(delimiter, NO_QUOTING)
    return quoted


def _is_sparks(head: _Head, delimiter: int) -> bool:
    """Whether more quoted cells are well formed with Spark's escape than with the standard one."""
    if b'\\"' not in head.data:
        return False
    edge = re.escape(bytes([delimiter])) + rb"\r\n"
    cell = rb'(?<![^%b])"(?:%%b)*+"(?![^%b])' % (edge, edge)
    standard, spark = (re.findall(cell % body, head.data) for body in (rb'[^"]|""', rb'[^"\\]|\\.'))
    return len(spark) > len(standard)


def _writer_quoted(head: _Head, quoted: Dialect) -> bool:
    """Whether the quotes all parse as CSV's, and something shows why a writer added them."""
    if b'"' not in head.data:
        return True
    records = head.records(quoted).records
    raw = head.records(quoted._replace(escape=NO_QUOTING)).records
    sound = records[records["state"] != State.BLANK]
    widths = set(sound["fields"][sound["filled"] > 1].tolist())
    if (sound["state"] != State.SOUND).any() or len(widths) > 1:
        return False
    if (
        records["fields"].tolist() != raw["fields"][: len(records)].tolist()
        or (records["lines"] > 1).any()
    ):
        return True
    cells = re.split(rb"[%c\r\n]" % quoted.delimiter, head.data)
    with_quotes = [cell for cell in cells if b'"' in cell]
    wrapped = [cell[1:-1] for cell in with_quotes if cell.startswith(b'"')]
    is_header_wrapped = all(
        cell.startswith(b'"') for cell in cells[: int(raw["fields"][0])] if cell
    )
    return (
        is_header_wrapped
        or any(b'""' in cell or b'\\"' in cell for cell in wrapped)
        or len(with_quotes) == sum(b"," in cell for cell in wrapped)
    )


def _known_layout(text: TextReader, head: _Head, request: TableRequest) -> CsvReader | None:
    """`gold TAB text TAB text`, or the STS Benchmark. Neither has a header or quoting."""
    rows = [row.cells for row in head.rows(PLAIN_TABS)]
    if not rows or headers.is_by_position(request):
        return None
    firsts = [row[0][:20] for row in rows]
    are_ids = len(rows) > 6 and all(
        a.isdecimal() and b == str(int(a) + 1) for a, b in pairwise(firsts)
    )
    is_rated = [len(row) == 3 and (not row[0] or bool(NUMBER.fullmatch(row[0]))) for row in rows]
    is_benchmark = [bool(_STS_BENCHMARK_ROW.match("\t".join(row))) for row in rows]
    for names, fits in ((("gold", *TEXTS), is_rated), (_STS_BENCHMARK, is_benchmark)):
        if fits[0] and 2 * sum(fits) >= len(rows) and not are_ids:
            return CsvReader(text.file, text.encoding, PLAIN_TABS, names, None, len(names) > 3)
    return None
