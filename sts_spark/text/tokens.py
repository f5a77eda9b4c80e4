"""Tokenised texts. Each distinct token, or *type*, is stored and worked on once."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import fingerprints
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.text.characters import lower_bytes, shapes
from sts_spark.text.moses import moses_spans

Value = TypeVar("Value")

_MOST_BYTES = 1 << 28
_BYTES_BETWEEN_CHECKS = 1 << 16
"""Of the types' own text."""
_thread = threading.local()


class Tokens(NamedTuple):
    """The tokens of text `i` are the `types` numbered `ids[offsets[i]:offsets[i + 1]]`."""

    types: StringTable
    ids: Array
    offsets: Array

    @staticmethod
    def of_spans(spans: Strings, offsets: Array, types: StringTable | None = None) -> "Tokens":
        """With no table to add them to, the types are those of these texts alone."""
        types = types or StringTable()
        return Tokens(types, types.add(spans), offsets)

    @staticmethod
    def of_lists(texts: Sequence[Sequence[str]]) -> "Tokens":
        spans = Strings.of(token for text in texts for token in text)
        return Tokens.of_spans(spans, np.cumsum([0, *map(len, texts)]))

    @property
    def lists(self) -> Ragged:
        return Ragged(self.ids, self.offsets)

    def by_text(self, values: Array) -> Ragged:
        """One value per token, grouped into texts."""
        return Ragged(values, self.offsets)

    def to_lists(self) -> list[list[str]]:
        words = self.types.strings.take(self.ids).to_list()
        return [words[i:j] for i, j in zip(self.offsets, self.offsets[1:], strict=False)]


def tokenise(texts: Strings, types: StringTable | None = None) -> Tokens:
    """Split texts that have been through `normalise`."""
    return Tokens.of_spans(*moses_spans(texts), types)


def remembered_types(name: str = "tokens") -> StringTable:
    """This thread's table. When it is full it starts afresh, and the common words are soon back."""
    types, next_check = getattr(_thread, name, (None, 0))
    if types is None or types.text_bytes > next_check:
        if types is None or types.total_bytes > _MOST_BYTES:
            types = StringTable()
        setattr(_thread, name, (types, types.text_bytes + _BYTES_BETWEEN_CHECKS))
    return types


def remembered(make: Callable[[], Value]) -> Value:
    """This thread's, until `forget_types`."""
    own = vars(_thread)
    return own.get(make.__qualname__) or own.setdefault(make.__qualname__, make())


def forget_types() -> None:
    """In every thread."""
    global _thread
    _thread = threading.local()


os.register_at_fork(after_in_child=forget_types)


def lower_types(types: StringTable) -> Strings:
    return Strings.of_offsets(*_lower_bytes(types))


@column
def _lower_bytes(types: StringTable, new: slice) -> Ragged:
    return lower_bytes(types.strings.take(new))


@column
def lower_keys(types: StringTable, new: slice) -> Array:
    return fingerprints(lower_types(types).take(new))


@column
def type_shapes(types: StringTable, new: slice) -> Array:
    return shapes(types.strings.take(new))
