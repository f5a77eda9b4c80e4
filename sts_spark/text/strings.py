"""Many strings as spans of one UTF-8 buffer, so that no string needs a Python object."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sts_spark.compiled import Array, kernel
from sts_spark.text.ragged import SPARE, Ragged, copy


class Strings(NamedTuple):
    """String `i` is `data[starts[i]:ends[i]]`. Spans may overlap and leave gaps."""

    data: Array
    starts: Array
    ends: Array

    @staticmethod
    def of(strings: Iterable[str]) -> "Strings":
        """From Python strings, by way of NumPy alone: `pyarrow.array` would import pandas."""
        encoded = list(map(str.encode, strings))
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return Strings.of_lengths(np.frombuffer(b"".join(encoded), np.uint8), lengths)

    @staticmethod
    def of_lengths(data: Array, lengths: Array) -> "Strings":
        return Strings.of_offsets(*Ragged.of_lengths(data, lengths))

    @staticmethod
    def of_offsets(data: Array, offsets: Array) -> "Strings":
        return Strings(data, offsets[:-1], offsets[1:])

    @staticmethod
    def of_terminated(text: bytes) -> "Strings":
        data = np.frombuffer(text, np.uint8)
        ends = np.flatnonzero(data == 0)
        return Strings(data, np.append(0, ends + 1)[:-1], ends)

    @staticmethod
    def from_arrow(array: pa.Array) -> "Strings":
        """A view of an Arrow string array that has no nulls."""
        if array.type != pa.large_string():
            array = array.cast(pa.large_string())
        _, offset_buffer, data = array.buffers()
        offsets = np.frombuffer(offset_buffer, np.int64, len(array) + 1, 8 * array.offset)
        text = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
        return Strings.of_offsets(text, offsets - offsets[0])

    @staticmethod
    def join(*parts: "Strings") -> "Strings":
        """All the strings of the first part, then all of the second, and so on."""
        shifts = np.cumsum([0] + [len(part.data) for part in parts[:-1]])
        return Strings(
            np.concatenate([part.data for part in parts]),
            np.concatenate([part.starts + by for part, by in zip(parts, shifts, strict=True)]),
            np.concatenate([part.ends + by for part, by in zip(parts, shifts, strict=True)]),
        )

    @property
    def size(self) -> int:
        return len(self.starts)

    @property
    def lengths(self) -> Array:
        """In bytes."""
        return self.ends - self.starts

    def take(self, rows: Array | slice) -> "Strings":
        return Strings(self.data, self.starts[rows], self.ends[rows])

    def window(self, rows: slice) -> "Strings":
        """Some of strings that lie end to end, with only their own part of the buffer."""
        starts, ends = self.starts[rows], self.ends[rows]
        return Strings(self.data[starts[0] : ends[-1]], starts - starts[0], ends - starts[0])

    def packed(self) -> "Strings":
        """The same strings, end to end in a buffer of their own."""
        return Strings.of_offsets(*_pack(self))

    def terminated(self) -> bytes:
        """Each string and then a zero byte, which `normalise` leaves in no text."""
        data, offsets = _pack(self._replace(ends=self.ends + 1))
        data[offsets[1:] - 1] = 0
        return data.tobytes()

    def to_arrow(self) -> pa.Array:
        data, offsets = _pack(self)
        return pa.LargeStringArray.from_buffers(self.size, *map(pa.py_buffer, (offsets, data)))

    def to_list(self) -> list[str]:
        return list(self.to_arrow().to_pylist())


@kernel
def _pack(strings: Strings) -> tuple[Array, Array]:
    offsets = np.zeros(len(strings.starts) + 1, np.int64)
    for i, start in enumerate(strings.starts):
        offsets[i + 1] = offsets[i] + strings.ends[i] - start
    data = np.empty(offsets[-1] + SPARE, np.uint8)
    for i, start in enumerate(strings.starts):
        copy(strings.data, start, strings.ends[i] - start, data, offsets[i])
    return data[:-SPARE], offsets
