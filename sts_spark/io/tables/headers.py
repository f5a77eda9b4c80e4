"""Whether a table has a header, and where. A row of data is never taken for one, or passed over."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sts_spark.errors import StsError
from sts_spark.io.tables.request import TableRequest
from sts_spark.io.tables.roles import are_plain_words, is_position, text_columns

NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")
_MOST_TITLE_ROWS = 30
_NEARLY_ALL = 0.9


class Row(NamedTuple):
    """One of the first rows that are not blank."""

    line: int
    cells: list[str]


class Header(NamedTuple):
    line: int
    cells: list[str]
    is_distinct: bool
    """Whether it is so unlike the rows that a repeat of it cannot be one of them."""

    @property
    def names(self) -> list[str]:
        """Every column is kept, so each needs a name of its own."""
        names: dict[str, None] = {}
        for position, cell in enumerate(self.cells, 1):
            name = cell
            while not name or name in names or (name != cell and name in self.cells):
                name = f"{name or 'column'}_{position}"
            names[name] = None
        return list(names)


class AmbiguousHeaderError(StsError):
    def __init__(self, path: str, line: int, doubt: str) -> None:
        super().__init__(
            f"{path}, line {line} could be the header or a row: {doubt}. Add --header {line}, "
            "or give --no-header and the columns' positions."
        )


def find_header(rows: Sequence[Row], request: TableRequest, path: str) -> Header | None:
    if request.header is not None:
        at = next((i for i, row in enumerate(rows) if row.line == request.header), None)
        if at is None and request.header:
            raise StsError(f"{path} has no row at line {request.header} to be its --header.")
        return None if at is None else _header(rows, at, request, path)
    if is_by_position(request):
        return _header(rows, 0, request, path) if _opens_with_header(rows, request, path) else None
    at = naming_row(rows, request)
    if at is None:
        return None
    if doubt := _doubt(rows, at, request):
        raise AmbiguousHeaderError(path, rows[at].line, doubt)
    return _header(rows, at, request, path)


def is_by_position(request: TableRequest) -> bool:
    return bool(request.columns) and all(map(is_position, request.columns or ()))


def naming_row(rows: Sequence[Row], request: TableRequest) -> int | None:
    """The first that holds the names of the text columns."""
    first = enumerate(rows[:_MOST_TITLE_ROWS])
    return next((i for i, row in first if text_columns(row.cells, request.columns)), None)


class _Contrast(NamedTuple):
    """How a row compares with those beneath it."""

    words_over_numbers: int
    numbers_over_numbers: int
    names_over_phrases: bool
    """In every text column."""
    numeric_columns: list[int]


def _contrast(rows: Sequence[Row], at: int, texts: Sequence[int]) -> _Contrast:
    own = rows[at].cells
    beneath = [
        row.cells for row in rows[at + 1 :] if row.cells != own and len(row.cells) >= len(own)
    ]
    columns = [[row[i] for row in beneath if not _is_missing(row[i])] for i in range(len(own))]

    def nearly_all(column: int, test: object) -> bool:
        passed = list(filter(test, columns[column]))  # type: ignore[call-overload]
        return len(passed) >= _NEARLY_ALL * len(columns[column]) > 0

    numeric = [i for i in range(len(own)) if nearly_all(i, NUMBER.fullmatch)]
    over = [bool(NUMBER.fullmatch(own[i])) for i in numeric if not _is_missing(own[i])]
    is_name = text_columns([own[i] for i in texts], None) is not None
    stands_out = all(
        (is_name or not _is_phrase(own[i]))
        and not _is_missing(own[i])
        and nearly_all(i, _is_phrase)
        for i in texts
    )
    return _Contrast(over.count(False), over.count(True), stands_out, numeric)


def _doubt(rows: Sequence[Row], at: int, request: TableRequest) -> str | None:
    """Why the row that names the text columns might be data."""
    cells, texts = rows[at].cells, _text_positions(rows[at].cells, request)
    seen = _contrast(rows, at, texts)
    has_evidence = seen.words_over_numbers or seen.names_over_phrases or at + 1 == len(rows)
    for line, above in rows[:at]:
        filled = [i for i, cell in enumerate(above) if cell.strip()]
        fits = len(above) >= len(cells) > filled[-1] if filled else False
        has_word_for_number = any(
            i in filled and not (NUMBER.fullmatch(above[i]) or _is_missing(above[i]))
            for i in seen.numeric_columns
        )
        is_title = has_word_for_number or (len(filled) == 1 < len(cells) and has_evidence)
        if fits and not is_title:
            return f"line {line}, above it, fits the table too"
    if request.columns or seen.words_over_numbers:
        return None
    if seen.numbers_over_numbers:
        return "it has a number where the rows have"
    if are_plain_words([cells[i] for i in texts]) and not has_evidence:
        return "the rows beneath it look just the same"
    return None


def _opens_with_header(rows: Sequence[Row], request: TableRequest, path: str) -> bool:
    """With only positions to go by. One sign of a header is too few, and too many to ignore."""
    line, cells = rows[0]
    texts = _text_positions(cells, request)
    if not texts:
        return False
    seen = _contrast(rows, 0, texts)
    counts_columns = [cell for cell in cells if cell] in (
        [str(first + i) for i in range(sum(map(bool, cells)))] for first in (0, 1)
    )
    if counts_columns and not set(texts) & set(seen.numeric_columns):
        raise AmbiguousHeaderError(path, line, "it only counts the columns")
    has_usual_names = text_columns([cells[i] for i in texts], None) is not None
    signs = seen.words_over_numbers + seen.names_over_phrases + has_usual_names
    if not signs or (seen.numbers_over_numbers and not seen.words_over_numbers):
        return False
    if seen.numbers_over_numbers or not seen.words_over_numbers or signs < 2:
        raise AmbiguousHeaderError(path, line, "it is somewhat unlike the rows beneath it")
    return True


def _header(rows: Sequence[Row], at: int, request: TableRequest, path: str) -> Header:
    line, cells = rows[at]
    texts = _text_positions(cells, request)
    folded = [cell.strip().lower() for cell in cells]
    for i in [] if is_by_position(request) else texts:
        if folded.count(folded[i]) > 1:
            raise StsError(f"{path} has two columns called {cells[i]!r}. Rename one.")
    seen = _contrast(rows, at, texts)
    return Header(line, cells, bool(seen.words_over_numbers or (texts and seen.names_over_phrases)))


def _text_positions(cells: list[str], request: TableRequest) -> list[int]:
    if is_by_position(request):
        positions = [int(column) - 1 for column in request.columns or ()]
        return positions if all(0 <= i < len(cells) for i in positions) else []
    return list(map(cells.index, text_columns(cells, request.columns) or ()))


def _is_phrase(cell: str) -> bool:
    return " " in cell.strip() or not cell.isascii()


def _is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING
