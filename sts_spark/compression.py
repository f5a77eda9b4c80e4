"""Looking at the start of a file, through the compression that its name announces."""

import bz2
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath

from sts_spark.errors import StsError, corrupt
from sts_spark.storage import File

HEAD_BYTES = 1 << 20
"""One bzip2 block is at most 900 kB, so this much always yields some text."""


def _gunzip(data: bytes) -> bytes:
    text = b""
    while data and len(text) < HEAD_BYTES:
        member = zlib.decompressobj(wbits=31)
        text, data = text + member.decompress(data, HEAD_BYTES), member.unused_data
    return text


def _bunzip(data: bytes) -> bytes:
    text = b""
    while data and len(text) < HEAD_BYTES:
        stream = bz2.BZ2Decompressor()
        text, data = text + stream.decompress(data, HEAD_BYTES), stream.unused_data
    return text


_CODECS: dict[str, Callable[[bytes], bytes]] = {".gz": _gunzip, ".bz2": _bunzip}
_ARCHIVES = {".zip", ".tar", ".tgz", ".7z", ".xz", ".zst", ".lz4", ".rar"}


def inner_name(name: str) -> PurePosixPath:
    """A file's name without `.gz` or `.bz2`."""
    path = PurePosixPath(name)
    return path.with_suffix("") if path.suffix in _CODECS else path


def head(file: File) -> bytes:
    """About the first `HEAD_BYTES` of the content, or all of it if there is less."""
    name = file.location.name
    if inner_name(name).suffix.lower() in _ARCHIVES | _CODECS.keys():
        raise StsError(f"{file.location} is packed. Unpack it, or compress it as .gz or .bz2.")
    data = file.location.read(0, HEAD_BYTES)
    try:
        return _CODECS.get(PurePosixPath(name).suffix, bytes)(data)
    except (OSError, zlib.error) as error:
        raise corrupt(file.location, str(error)) from None


def check_bzip2(file: File) -> None:
    """Hadoop reads a file with no bzip2 block in it as empty, so look for the end marker first."""
    if file.location.name.endswith(".bz2"):
        tail = int.from_bytes(file.location.read(max(file.size - 11, 0), 11))
        if not any(tail >> 32 + padding & (1 << 48) - 1 == 0x177245385090 for padding in range(8)):
            raise corrupt(file.location, "it does not end as a bzip2 file does")
