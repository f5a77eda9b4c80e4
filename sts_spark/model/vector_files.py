"""Vectors in the word2vec, GloVe and fastText `.vec` formats."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sts_spark.errors import StsError
from sts_spark.io import compression
from sts_spark.io.storage import Location
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings
from sts_spark.model.vectors import Vectors
from sts_spark.text.characters import normalise

_HEADER = re.compile(rb"(\d{1,12})[ \t]+(\d{1,6})\s*")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|-?nan|-?inf", re.IGNORECASE)
_LONGEST_LINE = 1 << 24
_LONGEST_WORD = 10_000

Entries = Iterator[tuple[bytes, bytes]]
"""Each word, and its vector as float32."""


def read_vectors(location: Location) -> Vectors:
    """The format is told from the first two lines. Of a repeated word, the first stands."""
    words: dict[bytes, None] = {}
    values, count = bytearray(), 0
    try:
        with compression.opened(location) as file:
            promised, entries = _entries(file)
            for word, vector in entries:
                count += 1
                if word not in words:
                    words[word] = None
                    values += vector
        if promised not in (None, count):
            raise ValueError(f"line 1 says that it has {promised:,} words, but it has {count:,}")
        terms = normalise(Strings.of(word.decode(errors="replace") for word in words))
        table = np.frombuffer(values, np.float32).reshape(len(words), -1)
        vectors = Vectors(terms, np.zeros(len(words), np.int64), np.array(False), table)
        vectors.check()
    except StsError:
        raise
    except ValueError as error:
        raise StsError(
            f"{location} is not a whole word2vec, GloVe or fastText .vec file: {error}. "
            "Unpack an archive first; of fastText's two files, use the .vec."
        ) from None
    return vectors


def write_vectors(vectors: Vectors, path: Path) -> None:
    is_binary = compression.inner_name(path.name).suffix == ".bin"

    def entry(word: str, vector: Array) -> bytes:
        numbers = vector.tobytes() if is_binary else " ".join(map(str, vector)).encode()
        return b"%b %b\n" % (word.encode(), numbers)

    with path.open("wb") as file:
        file.write(compression.compress(b"%d %d\n" % vectors.table.shape, path.name))
        for rows in (slice(start, start + 1000) for start in range(0, vectors.terms.size, 1000)):
            entries = map(entry, vectors.terms.take(rows).to_list(), vectors.table[rows])
            file.write(compression.compress(b"".join(entries), path.name))


def _entries(file: BinaryIO) -> tuple[int | None, Entries]:
    """Also the number of words, if there is a header."""
    first = file.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    header = _HEADER.fullmatch(first)
    if header is None:
        fields = first.split()[1:]
        width = next(
            (n for n, f in enumerate(reversed(fields)) if not _NUMBER.fullmatch(f)), len(fields)
        )
        if not width:
            raise ValueError("line 1 is neither a count and a width, nor a word and its numbers")
        return None, _text_entries(chain([first], file), width, 1)
    start, width = file.tell(), int(header[2])
    fields = file.readline(_LONGEST_LINE).split()
    file.seek(start)
    is_text = len(fields) > 1 and all(map(_NUMBER.fullmatch, fields[1:][-width:]))
    return int(header[1]), _text_entries(file, width, 2) if is_text else _binary_entries(
        file, width
    )


def _text_entries(lines: Iterator[bytes], width: int, first_line: int) -> Entries:
    """A word may hold spaces, as some of GloVe's do, unless they are followed by numbers."""
    for number, line in enumerate(lines, first_line):
        if line.strip():
            word, *values = line.rsplit(None, width)
            _, *others = word.split() or [b""]
            try:
                if len(values) != width or (others and all(map(_NUMBER.fullmatch, others))):
                    raise ValueError
                yield word, np.array(values, np.float32).tobytes()
            except ValueError:
                raise ValueError(f"line {number} is not a word and {width} numbers") from None


def _binary_entries(file: BinaryIO, width: int) -> Entries:
    held, at = b"", 0
    while True:
        if len(held) - at < _LONGEST_WORD + 4 * width:
            held, at = held[at:] + file.read(_LONGEST_LINE), 0
        space = held.find(b" ", at + 1, at + _LONGEST_WORD)
        if space < 0 or space + 4 * width >= len(held):
            if held[at:].strip():
                raise ValueError("it ends in the middle of a vector")
            return
        yield held[at:space].lstrip(b"\n"), held[space + 1 : space + 1 + 4 * width]
        at = space + 1 + 4 * width
