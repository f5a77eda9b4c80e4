"""Keeping a spreadsheet from running or computing a cell of a CSV file, by a leading apostrophe."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_spark.io.tables.cells import as_strings
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings

_APOSTROPHE = ord("'")
_OPENERS = np.zeros(256, np.bool_)
_OPENERS[list(b"=+-@ \t\r\n")] = True

_NUMBER = r"\$?(\d[\d.,]*|\.\d+)(e[-+]?\d+)?%*"
_REFERENCE = r"((\w+|'[^']*')!)?\$?[a-z]{1,3}\$?\d+"
_OPERATOR = r"[-+*/^&=<>:]"
_OPERAND = rf'[-+(\s]*({_NUMBER}|{_REFERENCE}|"[^"]*")[)\s]*'
_SIGN = r"^\s*[-+@]"
_FORMULA = "(?is)" + "|".join(
    [
        r"^\s*=",
        rf"{_SIGN}.*[a-z_][\w.]*\(([^s]|s[^)])",  # A call, which "item(s)" is not.
        rf"{_SIGN}[-+(\s]*[a-z_][\w.]*\s*\(.*[\"'/:\d]",  # Excel allows a space before the bracket.
        rf"{_SIGN}.*\|.*!",  # A link to another program.
        rf"{_SIGN}[-+(\s]*(\[.*\].*!|{_REFERENCE}[)\s]*($|{_OPERATOR}))",
        rf"{_SIGN}{_OPERAND}{_OPERATOR}+{_OPERAND}($|{_OPERATOR})",
    ]
)
_PHONE = r"(?i)^\s*\+\(?\d([ ().-]{0,2}\d){6,14}\s*((x|ext\.?)\s*\d+)?\s*$"


def guarded(texts: Strings) -> tuple[Strings, int]:
    """Also how many were."""
    filled = np.flatnonzero(texts.lengths)
    rows = _formulas(texts, filled[_OPENERS[texts.data[texts.starts[filled]]]])
    if not len(rows):
        return texts, 0
    return texts.replaced(rows, Strings.of(f"'{t}" for t in texts.take(rows).to_list())), len(rows)


def unguarded(column: pa.Array) -> pa.Array:
    """The texts that a guarded file was written from."""
    texts = as_strings(column)
    filled = np.flatnonzero(texts.lengths > 1)
    marked = filled[texts.data[texts.starts[filled]] == _APOSTROPHE]
    rows = _formulas(texts._replace(starts=texts.starts + 1), marked)
    if not len(rows):
        return column
    starts = texts.starts.copy()
    starts[rows] += 1
    return texts._replace(starts=starts).to_arrow()


def _formulas(texts: Strings, rows: Array) -> Array:
    """Arrow's regular expressions take linear time."""
    if not len(rows):
        return rows
    suspects = texts.take(rows).to_arrow()
    runs, is_phone = (pc.match_substring_regex(suspects, rule) for rule in (_FORMULA, _PHONE))
    return rows[np.array(pc.and_not(runs, is_phone).to_pylist(), np.bool_)]
