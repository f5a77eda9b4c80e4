"""Small text files that users bring, as lines."""

import io
from collections.abc import Iterator

from sts_spark.errors import StsError
from sts_spark.io import compression, storage


def read_lines(path: str) -> Iterator[str]:
    """Of a UTF-8 file, compressed or not."""
    try:
        with compression.opened(storage.existing_file(path)) as content:
            yield from io.TextIOWrapper(content, "utf-8-sig")
    except UnicodeError as error:
        raise StsError(f"{path} is not UTF-8 text ({error}). Save it again as UTF-8.") from None
