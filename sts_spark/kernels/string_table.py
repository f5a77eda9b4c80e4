"""Numbering distinct strings, and remembering what is known about each from batch to batch."""

from collections.abc import Callable
from functools import wraps
from itertools import chain
from typing import Any, Concatenate, ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from sts_spark.kernels.arrays import Array, with_room
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.index import Index, fingerprints, prefetch_slots, slot_of
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import SPARE, Ragged, copy
from sts_spark.kernels.strings import Strings

P = ParamSpec("P")
Values = TypeVar("Values", Array, Ragged)

_FIRST_ROOM = 1000
_ENTRY_BYTES = 40


class StringTable:
    """Distinct strings, numbered in order of arrival. It is for one thread."""

    def __init__(self) -> None:
        self._index = Index.of_keys(np.empty(0, np.uint64), _FIRST_ROOM)
        self._text = Ragged(np.empty(0, np.uint8), np.zeros(_FIRST_ROOM + 1, np.int64))
        self._count = np.zeros(1, np.int64)
        self.columns: dict[Any, _Column] = {}
        self.columns_by_part: WeakKeyDictionary[Any, dict[Any, _Column]] = WeakKeyDictionary()

    @property
    def size(self) -> int:
        return self._count.item()

    @property
    def text_bytes(self) -> int:
        return self._text.offsets.item(self.size)

    @property
    def keys(self) -> Array:
        return self._index.keys[: self.size]

    @property
    def strings(self) -> Strings:
        size, (data, offsets) = self.size, self._text
        return Strings(data[: offsets[size]], offsets[:size], offsets[1 : size + 1])

    @property
    def total_bytes(self) -> int:
        """Roughly, with all that is known of the strings."""
        every = chain(self.columns.values(), *map(dict.values, self.columns_by_part.values()))
        derived = self.derived.total_bytes if "derived" in vars(self) else 0
        return self.text_bytes + _ENTRY_BYTES * self.size + derived + sum(c.nbytes for c in every)

    @cached_property
    def derived(self) -> "StringTable":
        """A table for the strings that columns derive from these."""
        return StringTable()

    def add(self, strings: Strings) -> Array:
        """The number of each string."""
        keys = fingerprints(strings)
        ids = np.empty(len(keys), np.uint32)
        left = len(keys)
        while left := _add(self._index, self._text, self._count, strings, keys, ids, left):
            self._grow(int(strings.ends[-left] - strings.starts[-left]))
        return ids

    def _grow(self, more_bytes: int) -> None:
        data, offsets = self._text
        is_full = self.size == len(offsets) - 1
        room = 4 * self.size if is_full else len(offsets) - 1
        if is_full:
            self._index = Index.of_keys(self.keys, room)
        data = with_room(data, self.text_bytes + more_bytes + SPARE)
        self._text = Ragged(data, with_room(offsets, room + 1)[: room + 1])


def intern(strings: Strings) -> tuple[Strings, Array]:
    """The distinct strings in order of appearance, and each string's position among them."""
    table = StringTable()
    ids = table.add(strings)
    return table.strings, ids


def column(
    describe: Callable[Concatenate[StringTable, slice, P], Values],
) -> Callable[Concatenate[StringTable, P], Values]:
    """Make a function that describes a table's new strings into one that describes them all.

    It is asked about each string once. It may take one more argument, a part of a model: what it
    said is then kept for as long as that part is.
    """

    @wraps(describe)
    def described(table: StringTable, part: Any = None, /) -> Any:
        columns = table.columns if part is None else table.columns_by_part.setdefault(part, {})
        held = columns.get(describe) or columns.setdefault(describe, _Column())
        if held.size < table.size or held.values is None:
            parts = () if part is None else (part,)
            held.extend(cast(Any, describe)(table, slice(held.size, table.size), *parts))
        return held.values

    return cast(Any, described)


class _Column:
    """What one function has said so far, in arrays with room for more."""

    __slots__ = ("_offsets", "_room", "size", "values")

    def __init__(self) -> None:
        self._room: Array | None = None
        self._offsets: Array | None = None
        self.values: Any = None
        self.size = 0

    @property
    def nbytes(self) -> int:
        return sum(room.nbytes for room in (self._room, self._offsets) if room is not None)

    def extend(self, new: Any) -> None:
        if isinstance(new, Ragged):
            start = 0 if self._offsets is None else self._offsets.item(self.size)
            size = self.size + len(new.offsets) - 1
            self._room = _put(self._room, start, new.values)
            self._offsets = _put(self._offsets, self.size, new.offsets + start)
            self.values = Ragged(self._room[: start + len(new.values)], self._offsets[: size + 1])
        else:
            size = self.size + len(new)
            self._room = _put(self._room, self.size, new)
            self.values = self._room[:size]
        self.size = size


def _put(room: Array | None, start: int, rows: Array) -> Array:
    if room is None:
        return rows
    room = with_room(room, start + len(rows))
    room[start : start + len(rows)] = rows
    return room


@kernel
def _add(
    index: Index, text: Ragged, count: Array, strings: Strings, keys: Array, ids: Array, left: int
) -> int:
    """Number the last `left` strings. Returns how many are left if the table fills up."""
    for i in range(len(keys) - left, len(keys)):
        prefetch_slots(index, keys, i)
        slot = slot_of(index, keys[i])
        if index.slots[slot] < 0:
            new, length = count[0], strings.ends[i] - strings.starts[i]
            start = text.offsets[new]
            if new + 1 == len(text.offsets) or start + length + SPARE > len(text.values):
                return len(keys) - i
            copy(strings.data, strings.starts[i], length, text.values, start)
            text.offsets[new + 1] = start + length
            index.keys[new] = keys[i]
            index.slots[slot] = new
            count[0] += 1
        ids[i] = index.slots[slot]
    return 0
