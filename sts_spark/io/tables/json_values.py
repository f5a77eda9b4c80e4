"""JSON values as columns, without rounding a number or losing a key."""

import json
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import pyarrow as pa

MIXED = pa.large_string()
"""The type of a column that no one Arrow type fits. Its values are kept as JSON text."""

_EXACT_INT = pa.int32()
"""Stands, during a survey, for integers that a double would hold exactly."""
_DEEPEST = 20


class Number(str):
    """As it was written."""

    __slots__ = ()

    @property
    def value(self) -> int | float:
        return int(self) if self.lstrip("-").isdigit() and len(self) < 40 else float(self)


DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number)


def parse(text: str) -> tuple[dict[str, Any], str | None]:
    """An object, or an empty one and what is wrong."""
    try:
        value = DECODER.decode(text)
        if "\\u" in text or text.count("[") + text.count("{") > 100:
            as_json(value).encode()
    except (ValueError, RecursionError) as error:
        return {}, f"it is not valid JSON ({getattr(error, 'msg', type(error).__name__)})"
    return (value, None) if isinstance(value, dict) else ({}, "it is not a JSON object")


def as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else as_json(value)


def as_json(value: Any) -> str:
    match value:
        case Number():
            return str(value)
        case list():
            return f"[{','.join(map(as_json, value))}]"
        case dict():
            return f"{{{','.join(f'{as_json(k)}:{as_json(v)}' for k, v in value.items())}}}"
    return json.dumps(value, ensure_ascii=False)


def survey(objects: Iterable[str]) -> dict[str, pa.DataType]:
    """The type that each key's values need, to be merged with those of other rows."""
    types: dict[str, pa.DataType] = {}
    for text in objects:
        types = merge_types(types, {k: _type_of(v) for k, v in parse(text)[0].items()})
    return types


def merge_types(
    first: Mapping[str, pa.DataType], second: Mapping[str, pa.DataType]
) -> dict[str, pa.DataType]:
    return {**first, **{k: _either(first.get(k, kind), kind) for k, kind in second.items()}}


def settled(kind: pa.DataType) -> pa.DataType:
    """From a type of the survey to that of a column."""
    if pa.types.is_list(kind):
        return pa.list_(settled(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, settled(field.type)) for field in kind])
    return pa.int64() if kind == _EXACT_INT else kind


def as_columns(objects: Iterable[str], types: Mapping[str, pa.DataType]) -> dict[str, pa.Array]:
    """A column of type `string` takes any value, as text."""
    rows = [parse(text)[0] for text in objects]
    return {
        key: pa.array([_converted(row.get(key), kind) for row in rows], kind)
        for key, kind in types.items()
    }


def _converted(value: Any, kind: pa.DataType) -> Any:
    if value is None or kind == pa.string():
        return as_text(value)
    if kind == MIXED:
        return as_json(value)
    match value:
        case list():
            return [_converted(item, kind.value_type) for item in value]
        case dict():
            return {key: _converted(item, kind[key].type) for key, item in value.items()}
    return value.value if isinstance(value, Number) else value


def _type_of(value: Any, depth: int = 0) -> pa.DataType:
    match value:
        case None:
            return pa.null()
        case bool():
            return pa.bool_()
        case Number():
            return _type_of_number(value)
        case str():
            return pa.string()
        case list() if depth < _DEEPEST:
            return pa.list_(reduce(_either, (_type_of(v, depth + 1) for v in value), pa.null()))
        case dict() if value and depth < _DEEPEST:
            return pa.struct([(key, _type_of(v, depth + 1)) for key, v in value.items()])
    return MIXED


def _type_of_number(number: Number) -> pa.DataType:
    value = number.value
    if isinstance(value, int):
        return _EXACT_INT if abs(value) <= 2**53 else pa.int64() if abs(value) < 2**63 else MIXED
    is_too_long = len(number) > 25 or (abs(value) == float("inf") and number[-1].isdigit())
    return MIXED if is_too_long else pa.float64()


def _either(a: pa.DataType, b: pa.DataType) -> pa.DataType:
    if a == b or pa.types.is_null(b):
        return a
    if pa.types.is_null(a):
        return b
    if _EXACT_INT in (a, b) and (wider := b if a == _EXACT_INT else a) in (
        pa.int64(),
        pa.float64(),
    ):
        return wider
    if pa.types.is_list(a) and pa.types.is_list(b):
        return pa.list_(_either(a.value_type, b.value_type))
    if pa.types.is_struct(a) and pa.types.is_struct(b):
        first, second = ({field.name: field.type for field in kind} for kind in (a, b))
        if first.keys() == second.keys():
            return pa.struct(merge_types(first, second))
    return MIXED
