"""Many strings as spans of one UTF-8 buffer, so that no string needs a Python object."""

from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.ragged import gather, offsets_of


class Strings(NamedTuple):
    """String `i` is `data[starts[i]:ends[i]]`. Spans may overlap and leave gaps."""

    data: Array
    starts: Array
    ends: Array

    @staticmethod
    def of(strings: Iterable[str]) -> "Strings":
        """From Python strings, by way of NumPy alone: `pyarrow.array` would import pandas."""
        encoded = list(map(str.encode, strings))
        offsets = np.array([0, *accumulate(map(len, encoded))], np.int64)
        return Strings(np.frombuffer(b"".join(encoded), np.uint8), offsets[:-1], offsets[1:])

    @staticmethod
    def of_lengths(data: Array, lengths: Array) -> "Strings":
        return Strings.of_offsets(data, offsets_of(lengths))

    @staticmethod
    def of_offsets(data: Array, offsets: Array) -> "Strings":
        return Strings(data, offsets[:-1], offsets[1:])

    @staticmethod
    def of_terminated(text: bytes) -> "Strings":
        data = np.frombuffer(text, np.uint8)
        ends = (data == 0).nonzero()[0]
        starts = np.zeros(len(ends), np.int64)
        starts[1:] = ends[:-1] + 1
        return Strings(data, starts, ends)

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
        starts, ends, shift = [], [], 0
        for part in parts:
            starts.append(part.starts + shift)
            ends.append(part.ends + shift)
            shift += len(part.data)
        data = np.concatenate([part.data for part in parts])
        return Strings(data, np.concatenate(starts), np.concatenate(ends))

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
        if len(starts) == len(self.starts):
            return self
        return Strings(self.data[starts[0] : ends[-1]], starts - starts[0], ends - starts[0])

    def replaced(self, rows: Array, others: "Strings") -> "Strings":
        order = np.arange(self.size)
        order[rows] = self.size + np.arange(len(rows))
        return Strings.join(self, others).take(order)

    def packed(self) -> "Strings":
        """The same strings, end to end in a buffer of their own."""
        return Strings.of_offsets(*self._end_to_end())

    def terminated(self, ending: bytes = b"\0") -> bytes:
        """Each string and then one byte. `normalise` leaves no zero byte in a text."""
        data, offsets = gather(self.data, self.starts, self.ends + 1)
        data[offsets[1:] - 1] = ord(ending)
        return data.tobytes()

    def to_arrow(self) -> pa.Array:
        data, offsets = self._end_to_end()
        return pa.LargeStringArray.from_buffers(self.size, *map(pa.py_buffer, (offsets, data)))

    def is_utf8(self) -> bool:
        try:
            self.to_arrow().validate(full=True)
        except pa.ArrowInvalid:
            return False
        return True

    def to_list(self) -> list[str]:
        data, spans = self.data.data, zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [str(data[start:end], "utf-8") for start, end in spans]

    def _end_to_end(self) -> tuple[Array, Array]:
        offsets = offsets_of(self.lengths)
        if offsets[-1] == len(self.data) and np.array_equal(offsets[:-1], self.starts):
            return self.data, offsets
        return gather(*self)
