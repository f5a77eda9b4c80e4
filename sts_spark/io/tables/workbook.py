"""Reading a sheet of an Excel workbook. A sheet has at most about a million rows."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.io.storage import File
from sts_spark.io.tables import headers
from sts_spark.io.tables.headers import Row
from sts_spark.io.tables.request import TableRequest
from sts_spark.io.tables.roles import no_text_columns
from sts_spark.io.tables.rows import Reader, Rows

_SAMPLE_ROWS, _BATCH_ROWS = 200, 20_000
_MOST_CELLS = 50_000_000
_MOST_ROWS = 1 << 20

Sheet = dict[int, list[Any]]
"""The cells of each row that is not blank, by its number."""


class WorkbookReader(Reader):
    """It holds the sheet, as a column's type depends on all its cells."""

    unit = "row"

    def __init__(self, file: File, request: TableRequest) -> None:
        self.file, path = file, str(file.location)
        sheet = _chosen(_sheets(file), request, path)
        width = max(map(len, sheet.values()))
        if width * len(sheet) > _MOST_CELLS:
            raise StsError(f"{path} has more than {_MOST_CELLS:,} cells. Save it as CSV.")
        header = headers.find_header(_head(sheet), request, path)
        if header is None and not headers.is_by_position(request):
            raise no_text_columns(_head(sheet)[0].cells, request, path)
        self.has_names = header is not None
        names = [str(i + 1) for i in range(width)]
        rows = sheet
        if header:
            names = header._replace(cells=_padded(header.cells, width, "")).names
            repeat = sheet[header.line] if header.is_distinct else None
            rows = {n: cells for n, cells in sheet.items() if n > header.line and cells != repeat}
        self._skipped = max(sheet) - len(rows) - self.has_names
        self._lines = np.array(list(rows), np.int64)
        padded = [_padded(cells, width, None) for cells in rows.values()]
        self._table = pa.table([_column([row[i] for row in padded]) for i in range(width)], names)
        self.schema = self._table.schema

    def read(self, _piece: object) -> Iterator[Rows]:
        for start in range(0, len(self._lines), _BATCH_ROWS):
            rows = np.arange(start, min(start + _BATCH_ROWS, len(self._lines)))
            yield Rows(
                self._table.take(rows), self._lines[rows], skipped=self._skipped * (not start)
            )


def _sheets(file: File) -> dict[str, Sheet]:
    """A formula gives the value that Excel saved for it, or else its own text."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Of styles that it does not know.
            sheets = _read(file, formulas=True)
            cells = (cell for sheet in sheets.values() for row in sheet.values() for cell in row)
            if any(_text(cell).startswith("=") for cell in cells):
                for title, values in _read(file, formulas=False).items():
                    for number, row in values.items():
                        written = sheets[title][number]
                        written[: len(row)] = map(_first_given, row, written)
    except StsError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise StsError(
            f"{file.location} is an archive, or a damaged workbook ({type(error).__name__}). "
            "Unpack it, or save it again as .xlsx or CSV."
        ) from None
    return sheets


def _read(file: File, formulas: bool) -> dict[str, Sheet]:
    import openpyxl

    with (
        file.location.open() as content,
        closing(openpyxl.load_workbook(content, read_only=True, data_only=not formulas)) as book,
    ):
        return {sheet.title: dict(_filled_rows(sheet)) for sheet in book.worksheets}


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    sheet.reset_dimensions()  # Some writers state them wrongly.
    total = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        total += len(row)
        if number > _MOST_ROWS or total > _MOST_CELLS:
            raise StsError(f"The sheet {sheet.title!r} is past the limit of {_MOST_CELLS:,} cells.")
        cells = [getattr(cell, "text", cell) for cell in row]  # An array formula is an object.
        while cells and cells[-1] is None:
            cells.pop()
        if any(_text(cell).strip() for cell in cells):
            yield number, cells


def _chosen(sheets: dict[str, Sheet], request: TableRequest, path: str) -> Sheet:
    filled = {title: sheet for title, sheet in sheets.items() if sheet}
    if not filled:
        raise StsError(f"{path} is empty. It should hold a table of texts.")
    fitting = [
        title
        for title, sheet in filled.items()
        if (
            title == request.sheet
            if request.sheet
            else len(filled) == 1 or _names_texts(sheet, request)
        )
    ]
    if len(fitting) != 1:
        raise StsError(f"Say which sheet of {path} to read, with --sheet: {', '.join(filled)}.")
    return filled[fitting[0]]


def _names_texts(sheet: Sheet, request: TableRequest) -> bool:
    return headers.naming_row(_head(sheet), request) is not None


def _head(sheet: Sheet) -> list[Row]:
    first = list(islice(sheet.items(), _SAMPLE_ROWS))
    width = max(len(cells) for _, cells in first)
    return [Row(number, _padded(list(map(_text, cells)), width, "")) for number, cells in first]


def _column(cells: list[Any]) -> pa.Array:
    kinds = {type(cell) for cell in cells} - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        try:
            return pa.array(cells)
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array([None if cell is None else _text(cell) for cell in cells], pa.string())


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _first_given(value: Any, otherwise: Any) -> Any:
    return otherwise if value is None else value


def _padded(cells: list[Any], width: int, blank: Any) -> list[Any]:
    return cells + [blank] * (width - len(cells))
