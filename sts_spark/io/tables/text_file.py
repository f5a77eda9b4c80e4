"""Text files as blocks of checked UTF-8, for the readers of lines."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from typing import BinaryIO

import numpy as np

from sts_spark.errors import StsError
from sts_spark.io import compression
from sts_spark.io.storage import File
from sts_spark.io.tables.rows import BATCH_BYTES, Reader, Rows
from sts_spark.kernels.strings import Strings

LONGEST_ROW = 1 << 26
"""In bytes, with all its columns."""
_LINE_FEED, _RETURN = b"\n\r"


@dataclass(frozen=True)
class TextReader(Reader):
    file: File
    encoding: str

    def read(self, _piece: object) -> Iterator[Rows]:
        with compression.opened(self.file.location) as content:
            yield from self.parse(content)

    def parse(self, content: BinaryIO) -> Iterator[Rows]:
        """From the file's bytes, after any decompression."""
        raise NotImplementedError

    def blocks(self, content: BinaryIO, size: int = BATCH_BYTES) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with the number of its first line."""
        line, held = 1, b""
        for chunk in chain(self._utf8_chunks(content, size), [None]):
            held += chunk or b""
            end = len(held) if chunk is None else _last_line_end(held)
            if end:
                block, held = held[:end], held[end:]
                block = block.removeprefix(codecs.BOM_UTF8) if line == 1 else block
                self._check(block, line)
                yield line, block
                line += count_lines(block)
            elif len(held) > LONGEST_ROW:
                raise too_long_a_row(self.file, line)

    def texts(self, content: BinaryIO, size: int = BATCH_BYTES) -> Iterator[str]:
        """Pieces of the text, cut anywhere."""
        chunks, line = iter(partial(content.read, size), b""), 1
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise StsError(
                f"Unknown --encoding {self.encoding!r}. Try cp1252, latin-1 or utf-16."
            ) from None
        try:
            for number, text in enumerate(codecs.iterdecode(chunks, self.encoding)):
                yield text.removeprefix("\ufeff") if number == 0 else text
                line += text.count("\n")
        except UnicodeError as error:
            before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
            raise self._not_encoded(line + before.count(b"\n")) from None

    def head(self) -> tuple[bytes, bool]:
        """The first lines, and whether they are all that there is."""
        with compression.opened(self.file.location) as content:
            blocks, head = self.blocks(content, compression.HEAD_BYTES), b""
            while len(head) < compression.HEAD_BYTES // 2:
                if (block := next(blocks, None)) is None:
                    return head, True
                head += block[1]
        return head, False

    def _utf8_chunks(self, content: BinaryIO, size: int) -> Iterator[bytes]:
        if self.encoding.lower() in ("utf-8", "utf8"):
            return iter(partial(content.read, size), b"")
        return (text.encode(errors="surrogatepass") for text in self.texts(content, size))

    def _check(self, block: bytes, line: int) -> None:
        if line == 1 and b"\0" in block[:4]:
            raise self._not_encoded(line)
        whole = Strings.of_offsets(np.frombuffer(block, np.uint8), np.array([0, len(block)]))
        if not whole.is_utf8():
            valid = block.decode(errors="surrogateescape").encode(errors="replace")
            first = next(i for i in count() if valid[i] != block[i])
            raise self._not_encoded(line + count_lines(block[:first]))

    def _not_encoded(self, line: int) -> StsError:
        return StsError(
            f"{self.file.location}, line {line} is not {self.encoding.upper()} text. Give the "
            "file's encoding with --encoding: Excel on Windows writes cp1252 for CSV, and utf-16 "
            "for Unicode text."
        )


def too_long_a_row(file: File, line: int) -> StsError:
    limit = f"{LONGEST_ROW >> 20} MB"
    return StsError(f"{file.location}, line {line} is longer than the limit of {limit} for a row.")


def count_lines(block: bytes) -> int:
    """Those that end in it."""
    feeds = int(np.count_nonzero(np.frombuffer(block, np.uint8) == _LINE_FEED))
    return feeds + block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else feeds


def split_lines(block: bytes) -> Strings:
    """Without their endings."""
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == _LINE_FEED)
    if block and not block.endswith(b"\n"):
        ends = np.append(ends, len(data))
    return Strings(data, np.append(0, ends + 1)[:-1], ends)


def _last_line_end(data: bytes) -> int:
    """A return at the very end may be the first half of an ending."""
    after_feed = data.rfind(b"\n") + 1
    return max(after_feed, data.rfind(b"\r", after_feed, -1) + 1)
