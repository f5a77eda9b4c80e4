"""Callers' texts, in whatever container, as checked UTF-8. No other text reaches a kernel."""

from collections.abc import Mapping, Set
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.lazy import loaded_once
from sts_spark.kernels.strings import Strings

LONGEST_TEXT = 1_000_000
"""In characters: about ten long articles."""
TOO_LONG = f"a text is longer than the limit of {LONGEST_TEXT:,} characters"

_FEW = 200
"""A list of fewer texts is quicker to encode in Python than in Arrow."""


class Texts(NamedTuple):
    strings: Strings
    """They lie end to end. A null text is empty."""
    is_null: Array | None

    def window(self, rows: slice) -> "Texts":
        is_null = None if self.is_null is None else self.is_null[rows]
        return Texts(self.strings.window(rows), is_null)


def as_texts(texts: Any) -> Texts:
    """From a list, NumPy, pandas, Polars or Arrow."""
    if isinstance(texts, list) and len(texts) < _FEW:
        with suppress(TypeError, UnicodeError):
            return Texts(_limited(Strings.of(texts)), None)
    array = as_arrow(texts)
    if not array.null_count:
        return Texts(_limited(Strings.from_arrow(array)), None)
    _prepare_arrow()
    is_null = array.is_null().to_numpy(zero_copy_only=False)
    return Texts(_limited(Strings.from_arrow(array.fill_null(""))), is_null)


def as_arrow(texts: Any) -> pa.Array:
    if isinstance(texts, str | bytes):
        raise StsError("Expected a sequence of texts, and got one text. Put it in a list.")
    if isinstance(texts, Set | Mapping) or hasattr(texts, "columns"):
        raise StsError(
            f"Expected a sequence of texts, and got a {type(texts).__name__}. "
            "Give a list, or one column."
        )
    try:
        array = _array(texts)
        if pa.types.is_dictionary(array.type):
            array = array.cast(array.type.value_type)
        if not is_text(array.type) and array.null_count < len(array):
            raise TypeError(f"they are of type {array.type}")
        array = array.cast(pa.large_string())
        if isinstance(array, pa.ChunkedArray):
            array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
        if not isinstance(texts, list):  # Python's own strings encode to valid UTF-8, or fail.
            array.validate(full=True)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise StsError(f"Texts must be strings of valid Unicode, or null: {error}.") from None
    return array


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def overlong(strings: Strings) -> list[int]:
    """The rows past the limit. Characters are counted only where the bytes are too many."""
    if len(strings.data) <= LONGEST_TEXT:
        return []
    rows = np.flatnonzero(strings.lengths > LONGEST_TEXT)
    texts = strings.take(rows).to_list()
    return [row for row, text in zip(rows.tolist(), texts, strict=True) if len(text) > LONGEST_TEXT]


def _array(texts: Any) -> Any:
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        return texts
    _prepare_arrow()
    if hasattr(texts, "to_arrow"):  # Polars.
        return texts.to_arrow()
    return pa.array(texts, from_pandas=True)


@loaded_once
def _prepare_arrow() -> None:
    """The first conversion imports pandas, and the first cast Arrow's own functions."""
    pa.array([""]).cast(pa.large_string())


def _limited(strings: Strings) -> Strings:
    for row in overlong(strings):
        (text,) = strings.take(slice(row, row + 1)).to_list()
        raise StsError(f"Row {row}, {text[:40]!r}...: {TOO_LONG}. Split or shorten it.")
    return strings
