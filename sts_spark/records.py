"""Dataclasses to and from named plain arrays, which is how every table is stored."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from sts_spark.compiled import Array
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings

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
        values[field.name] = arrays[field.name]
        if field.type is Strings or field.type is Ragged:
            lengths = arrays[f"{field.name}.lengths"]
            values[field.name] = field.type.of_lengths(values[field.name], lengths)
    return kind(**values)
