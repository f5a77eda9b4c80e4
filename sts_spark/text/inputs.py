"""Callers' texts, in whatever container, as checked UTF-8."""

from typing import Any

import numpy as np
import pyarrow as pa

from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.limits import LONGEST_TEXT, TOO_LONG
from sts_spark.text.strings import Strings


def as_strings(texts: Any) -> tuple[Strings, Array]:
    """From a list, NumPy, pandas or Arrow. Also which are null; their strings mean nothing."""
    if isinstance(texts, str | bytes):
        raise StsError("Expected a sequence of texts, and got one text. Put it in a list.")
    try:
        array = (
            texts
            if isinstance(texts, pa.Array | pa.ChunkedArray)
            else pa.array(texts, from_pandas=True)
        )
        if pa.types.is_dictionary(array.type):
            array = array.cast(array.type.value_type)
        if "string" not in str(array.type) and array.null_count < len(array):
            raise TypeError(f"they are of type {array.type}")
        array = array.cast(pa.large_string())
        if isinstance(array, pa.ChunkedArray):
            array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
        array.validate(full=True)
    except (pa.ArrowException, TypeError, UnicodeError) as error:
        raise StsError(f"Texts must be strings of valid Unicode, or null: {error}.") from None
    if array.null_count:
        return _limited(array.fill_null("")), array.is_null().to_numpy(zero_copy_only=False)
    return _limited(array), np.zeros(len(array), np.bool_)


def check_length(text: str, row: int) -> None:
    if len(text) > LONGEST_TEXT:
        raise StsError(f"Row {row}, {text[:40]!r}...: {TOO_LONG}. Split or shorten it.")


def _limited(array: pa.Array) -> Strings:
    strings = Strings.from_arrow(array)
    for row in np.flatnonzero(strings.lengths > LONGEST_TEXT).tolist():
        check_length(array[row].as_py(), row)
    return strings
