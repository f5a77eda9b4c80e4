"""Reading and writing through the compression that a file's name announces."""

import bz2
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from sts_spark.errors import CorruptFileError, StsError
from sts_spark.io.storage import File, Location

HEAD_BYTES = 1 << 20

_CODECS: dict[str, Any] = {".gz": gzip, ".bz2": bz2}
_ARCHIVES = {".zip", ".tar", ".tgz", ".7z", ".xz", ".zst", ".lz4", ".rar"}
_BZIP2_END, _BZIP2_TAIL = 0x177245385090, 11


def inner_name(name: str) -> PurePosixPath:
    """A file's name without `.gz` or `.bz2`."""
    path = PurePosixPath(name)
    return path.with_suffix("") if path.suffix.lower() in _CODECS else path


def is_compressed(name: str) -> bool:
    return inner_name(name).name != name


@contextmanager
def opened(location: Location) -> Iterator[BinaryIO]:
    if inner_name(location.name).suffix.lower() in _ARCHIVES | _CODECS.keys():
        raise StsError(f"{location} is packed. Unpack it, or compress it as .gz or .bz2.")
    with location.open() as file:
        if not is_compressed(location.name):
            yield file
            return
        try:
            yield _CODECS[PurePosixPath(location.name).suffix.lower()].open(file)
        except (OSError, EOFError, zlib.error) as error:
            raise CorruptFileError(location, error) from None


def head(location: Location) -> bytes:
    """The first `HEAD_BYTES` of the content, or all of it if there is less."""
    with opened(location) as content:
        return content.read(HEAD_BYTES)


def compress(data: bytes, name: str) -> bytes:
    """Pieces that are compressed apart make one valid file when they are joined."""
    match PurePosixPath(name).suffix.lower():
        case ".gz":
            return gzip.compress(data, compresslevel=4, mtime=0)
        case ".bz2":
            return bz2.compress(data)
    return data


def check_bzip2(file: File) -> None:
    """Hadoop reads a file with no bzip2 block in it as empty, so look for the end marker first."""
    if file.location.name.endswith(".bz2"):
        tail = int.from_bytes(file.location.read(max(file.size - _BZIP2_TAIL, 0), _BZIP2_TAIL))
        before_checksum = (tail >> (32 + padding) for padding in range(8))
        if not any(bits % (1 << 48) == _BZIP2_END for bits in before_checksum):
            raise CorruptFileError(file.location, "it does not end as a bzip2 file does")
