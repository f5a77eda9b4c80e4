"""Columns of any Arrow type as text and as JSON, with every digit kept."""

import json
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings
from sts_spark.text.inputs import is_text

TEXT = pa.large_string()
_DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """In one piece, and without a dictionary or an extension's wrapping."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if isinstance(column, pa.ExtensionArray):
        return whole(column.storage)
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def takeable(table: pa.Table) -> pa.Table:
    """Arrow cannot take rows from views."""
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return table.cast(pa.schema(f.with_type(plain.get(f.type, f.type)) for f in table.schema))


def is_binary(kind: pa.DataType) -> bool:
    return "binary" in str(kind) and not pa.types.is_nested(kind)


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Times are written as in ISO 8601, bytes in hexadecimal, and nested values as JSON."""
    column = whole(column)
    kind = column.type
    if pa.types.is_nested(kind):
        return pc.if_else(column.is_valid(), as_json(column), pa.nulls(len(column), TEXT))
    if is_binary(kind):
        return _each(column, lambda value: value.hex().upper())
    if pa.types.is_duration(kind):
        shift = -_DECIMALS[kind.unit]
        return _each(column.cast(pa.int64()), lambda count: f"PT{Decimal(count).scaleb(shift):f}S")
    if pa.types.is_float16(kind):
        column = column.cast(pa.float32())
    text = column.cast(TEXT)
    text.validate(full=True)
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(
            pc.replace_substring(text, " ", "T"), r"([-+]\d\d)(\d\d)$", r"\1:\2"
        )
    if pa.types.is_floating(kind):
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        return pc.if_else(is_whole, joined(text, ".0"), text) if is_whole.true_count else text
    return text


def as_json(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A null is written out."""
    column = whole(column)
    kind = column.type
    if pa.types.is_struct(kind):
        members = as_members(
            {f.name: child for f, child in zip(kind, column.flatten(), strict=True)}
        )
        text = joined("{", members, "}") if kind.num_fields else repeated("{}", len(column))
    elif pa.types.is_map(kind):
        entries = joined(as_json(as_text(column.keys)), ":", as_json(column.items))
        text = joined("{", _listed(entries, column.offsets.cast(pa.int64())), "}")
    elif pa.types.is_nested(kind):
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        offsets = of_numbers(np.append(0, lengths.cumsum(dtype=np.int64)))
        text = joined("[", _listed(as_json(column.flatten()), offsets), "]")
    elif pa.types.is_floating(kind):
        text = as_text(column)
        is_finite = pc.is_finite(column.cast(pa.float64()))
        text = (
            pc.if_else(is_finite, text, joined('"', text, '"')) if is_finite.false_count else text
        )
    elif pa.types.is_integer(kind) or pa.types.is_decimal(kind) or pa.types.is_boolean(kind):
        text = as_text(column)
    else:
        text = _each(as_text(column), json.encoder.encode_basestring)
    return pc.if_else(column.is_valid(), text, constant("null")) if column.null_count else text


def as_members(columns: dict[str, Any]) -> pa.Array | str:
    """For each row, what goes between a JSON object's braces."""
    parts: list[Any] = []
    for name, column in columns.items():
        parts += [f"{',' if parts else ''}{json.dumps(name, ensure_ascii=False)}:", as_json(column)]
    return joined(*parts) if parts else ""


def as_strings(text: pa.Array) -> Strings:
    """A null is empty."""
    return Strings.from_arrow(text.fill_null(constant("")) if text.null_count else text)


def joined(*parts: pa.Array | str) -> pa.Array:
    pieces = (constant(part) if isinstance(part, str) else part for part in parts)
    return pc.binary_join_element_wise(*pieces, constant(""))


def constant(text: str) -> pa.Scalar:
    """`pyarrow.scalar` and `pyarrow.array` import pandas, which would double a small job's time."""
    return Strings.of([text]).to_arrow()[0]


def repeated(text: str | None, count: int) -> pa.Array:
    return pa.nulls(count, TEXT) if text is None else pa.repeat(constant(text), count)


def of_numbers(values: Array) -> pa.Array:
    """NaN becomes null."""
    values = np.ascontiguousarray(values)
    is_valid = values == values
    valid = None if is_valid.all() else pa.py_buffer(np.packbits(is_valid, bitorder="little"))
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(values.dtype), len(values), [valid, pa.py_buffer(values)]
    )


def or_null(numbers: Array) -> pa.Array:
    """Whole numbers, where -1 becomes null."""
    return of_numbers(np.where(numbers < 0, np.nan, numbers)).cast(pa.int64())


def is_textual(kind: pa.DataType) -> bool:
    return is_text(kind.value_type if pa.types.is_dictionary(kind) else kind)


def _listed(items: pa.Array, offsets: pa.Array) -> pa.Array:
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, items), constant(","))


def _each(column: pa.Array, convert: Any) -> pa.Array:
    text = Strings.of("" if value is None else convert(value) for value in column.to_pylist())
    if not column.null_count:
        return text.to_arrow()
    return pc.if_else(column.is_valid(), text.to_arrow(), pa.nulls(len(column), TEXT))
