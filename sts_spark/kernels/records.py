"""Dataclasses to and from named plain arrays, which is how every table is stored.

Kernels do not check their indices, so arrays from outside the package are checked when they arrive.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.strings import Strings

Record = TypeVar("Record")


def to_arrays(record: Any) -> dict[str, Array]:
    """Fields are arrays, `Strings` or `Ragged`; the last two are stored with their lengths."""
    arrays = {}
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if isinstance(value, Strings | Ragged):
            arrays[f"{field.name}.lengths"] = value.lengths.astype(np.int32)
            value = value.packed().data if isinstance(value, Strings) else value.values
        arrays[field.name] = np.asarray(value)
    return arrays


def from_arrays(kind: type[Record], arrays: Mapping[str, Array]) -> Record:
    values: dict[str, Any] = {}
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        name = field.name
        value: Any = arrays[name]
        if field.type is Strings or field.type is Ragged:
            lengths = arrays[f"{name}.lengths"]
            check_array(f"{name}.lengths", lengths, np.int32, (lengths.size,), least=0)
            check_array(name, value, value.dtype.type, (lengths.sum(),))
            value = field.type.of_lengths(value, lengths)
        values[name] = value
    return kind(**values)


def check_array(
    name: str,
    array: Array,
    dtype: type,
    shape: tuple[int, ...],
    least: float = -1e15,
    most: float = 1e15,
) -> None:
    """Raises `ValueError`, which names the array."""
    if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
        expected = f"{np.dtype(dtype)} of shape {tuple(map(int, shape))}"
        raise ValueError(f"{name} is {array.dtype} of shape {array.shape}, not {expected}")
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} does not hold numbers")
    if array.size and not least <= array.min() <= array.max() <= most:
        raise ValueError(f"{name} has values outside {least:g} to {most:g}")


def check_strings(name: str, strings: Strings) -> None:
    check_array(name, strings.data, np.uint8, strings.data.shape)
    if not strings.is_utf8():
        raise ValueError(f"{name} is not UTF-8")
