"""Splitting delimited text into cells, and joining cells into it.

The CSV readers of Arrow and Spark mend stray quotes in silence and know no line numbers, and
Python's is too slow to keep up with scoring.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel, step
from sts_spark.kernels.ragged import SPARE, copy
from sts_spark.kernels.simd import load_padded, lowest_bit, range_mask
from sts_spark.kernels.strings import Strings

QUOTE, BACKSLASH, NO_QUOTING = ord('"'), ord("\\"), 0
NO_DELIMITER = ord("\n")
_LINE_FEED, _RETURN, _SPACE = b"\n\r "
_BLOCK = 64
_MOST_CELLS = 1 << 19


class Dialect(NamedTuple):
    delimiter: int
    escape: int
    """What comes before a quote inside quotes: another, as is standard, or Spark's backslash."""
    is_padded: bool = False
    """A space follows each delimiter."""


class State(IntEnum):
    SOUND = 0
    BLANK = 1
    STRAY_QUOTE = 2
    OPEN_QUOTE = 3


_SOUND, _BLANK, _STRAY_QUOTE, _OPEN_QUOTE = map(int, State)
_RECORD = record_type(int64="start end lines fields filled state")
"""`filled` counts the fields up to the last that is not empty, and `lines` those that it spans."""


class Split(NamedTuple):
    records: Array
    text: Array
    """Each cell, where it starts in the data, with its escapes undone."""
    starts: Array
    ends: Array
    """By record and column, in the text."""

    def column(self, number: int, rows: Array) -> Strings:
        return Strings(self.text, self.starts[rows, number], self.ends[rows, number])


def split(data: bytes, dialect: Dialect, width: int, is_last: bool, longest: int) -> Split:
    """As many records as there is room for, each with its first `width` cells.

    A record that is malformed ends with its first line, so that it takes no good ones with it. One
    whose quote is still open is left for the next call, until it is `longest` bytes long.
    """
    source = np.frombuffer(data, np.uint8)
    room = min(len(data), _MOST_CELLS // max(width, 1) + 1)
    starts, ends = np.empty((2, room, width), np.int64)
    found = Split(np.empty(room, _RECORD), np.empty(len(data) + SPARE, np.uint8), starts, ends)
    count = _split(source, dialect, 0 if is_last else longest, found)
    return Split(found.records[:count], found.text, starts[:count], ends[:count])


def join(columns: Sequence[Strings], delimiter: int) -> bytes:
    """A line for each row, with quotes only where they are needed."""
    cells = Strings.join(*columns)
    out = np.empty(2 * int(cells.lengths.sum()) + 3 * cells.size + SPARE, np.uint8)
    return out[: _join(cells, len(columns), delimiter, out)].tobytes()


def rehearse() -> None:
    split(b"", Dialect(NO_DELIMITER, QUOTE), 1, True, 0)
    join([Strings.of([])], NO_DELIMITER)


@step
def _next_of(data: Array, position: int, end: int, first: int, second: int) -> int:
    """The first place from here that holds one of two bytes or ends a line, or else `end`."""
    while position < end:
        text = load_padded(data, position, _BLOCK)
        found = range_mask(text, first, first) | range_mask(text, second, second)
        found |= range_mask(text, _LINE_FEED, _LINE_FEED) | range_mask(text, _RETURN, _RETURN)
        position += lowest_bit(found)
        if found:
            break
    return min(position, end)


@inline
def _byte(data: Array, position: int) -> int:
    """The end of the data is the end of a line."""
    return data[np.uint64(position)] if position < len(data) else _LINE_FEED


@inline
def _is_half_an_ending(data: Array, position: int) -> bool:
    is_return = position + 1 < len(data) and data[position] == _RETURN
    return is_return and data[position + 1] == _LINE_FEED


@step
def _unquote(data: Array, position: int, escape: int, text: Array) -> tuple[int, int, int]:
    """From after an opening quote to the closing one, the cell's end in `text`, and lines ended."""
    written, lines = position, 0
    while True:
        stop = _next_of(data, position, len(data), QUOTE, escape)
        copy(data, position, stop - position, text, written)
        written += stop - position
        byte, following = _byte(data, stop), _byte(data, stop + 1)
        is_escape = byte == escape and (following == QUOTE or following == escape)
        if stop == len(data) or (byte == QUOTE and not is_escape):
            return stop, written, lines
        lines += (byte == _LINE_FEED or byte == _RETURN) and not _is_half_an_ending(data, stop)
        text[written] = following if is_escape else byte
        written += 1
        position = stop + 1 + is_escape


@step
def _read_record(
    data: Array, start: int, dialect: Dialect, escape: int, out: Split, n: int
) -> None:
    record, position = out.records[n], start
    record.lines = 1
    record.fields = record.filled = 0
    record.state = _BLANK
    while True:
        while dialect.is_padded and _byte(data, position) == _SPACE:
            position += 1
        if escape != NO_QUOTING and _byte(data, position) == QUOTE:
            first = position + 1
            position, last, lines = _unquote(data, first, escape, out.text)
            if position == len(data):
                record.state = _OPEN_QUOTE
                return
            record.lines += lines
            position += 1
        else:
            first = position
            position = last = _next_of(data, first, len(data), dialect.delimiter, dialect.delimiter)
            copy(data, first, last - first, out.text, first)
        if record.fields < out.starts.shape[1]:
            out.starts[n, record.fields] = first
            out.ends[n, record.fields] = last
        record.fields += 1
        if last > first:
            record.filled = record.fields
        while record.state == _BLANK and first < last:
            record.state = _BLANK if out.text[first] <= _SPACE else _SOUND
            first += 1
        byte = _byte(data, position)
        if byte == _LINE_FEED or byte == _RETURN:
            record.end = position
            return
        if byte != dialect.delimiter:
            record.state = _STRAY_QUOTE
            return
        position += 1


@kernel
def _split(data: Array, dialect: Dialect, longest: int, out: Split) -> int:
    start, width = 0, out.starts.shape[1]
    for n in range(len(out.records)):
        if start >= len(data):
            return n
        record, escape = out.records[n], dialect.escape
        record.start = start
        for _ in range(2):  # A record that is malformed under one escape may use the other.
            _read_record(data, start, dialect, escape, out, n)
            if record.state == _OPEN_QUOTE and len(data) - start < longest:
                return n
            is_misfit = record.lines > 1 and width > 0 and record.fields != width
            if record.state < _STRAY_QUOTE and not is_misfit:
                break
            record.state = _STRAY_QUOTE
            escape = QUOTE + BACKSLASH - escape
        else:
            record.end = _next_of(data, start, len(data), _RETURN, _RETURN)
            record.lines = 1
        start = record.end + 1 + _is_half_an_ending(data, record.end)
    return len(out.records)


@kernel
def _join(cells: Strings, width: int, delimiter: int, out: Array) -> int:
    """The cells come a column at a time."""
    height, written = len(cells.starts) // width, 0
    for row in range(height):
        for column in range(width):
            start, end = cells.starts[column * height + row], cells.ends[column * height + row]
            stop = _next_of(cells.data, start, end, QUOTE, delimiter)
            is_quoted = stop < end
            out[written] = QUOTE
            written += is_quoted
            while True:
                copy(cells.data, start, stop - start, out, written)
                written += stop - start
                if stop == end:
                    break
                out[written] = out[written + 1] = cells.data[stop]
                written += 1 + (cells.data[stop] == QUOTE)
                start = stop + 1
                stop = _next_of(cells.data, start, end, QUOTE, QUOTE)
            out[written] = QUOTE
            written += is_quoted
            out[written] = delimiter if column + 1 < width else _LINE_FEED
            written += 1
    return written
