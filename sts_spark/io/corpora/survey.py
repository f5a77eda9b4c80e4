"""Listing a corpus's files and telling their formats, on the driver."""

import codecs
from collections import defaultdict
from collections.abc import Iterator

from sts_spark.errors import CorruptFileError, StsError
from sts_spark.io import compression, listing
from sts_spark.io.corpora.registry import FORMATS
from sts_spark.io.storage import File

_SAMPLES = 6
"""How many files are opened, of those under one path that have the same extension."""


def survey(path: str, format_name: str | None) -> Iterator[tuple[str | None, list[File]]]:
    """The files under a path, grouped by format. Those that are no part of the corpus have None.

    Plain text that comes with a corpus in another format is its documentation or its index.
    """
    groups = defaultdict(list)
    for location in listing.find(path):
        for file in listing.files_in(location):
            if file.size:
                groups[_kind(file)].append(file)
    if format_name:
        yield from ((format_name, files) for files in groups.values())
        return
    found = [(_recognise(files), files) for files in groups.values()]
    is_structured = any(name not in ("text", None) for name, _ in found)
    if found and not any(name for name, _ in found):
        compression.head(found[0][1][0].location)
        raise StsError(
            f"{found[0][1][0].location} is not UTF-8 text. Convert it, or give --format."
        )
    yield from (
        (None if is_structured and name == "text" else name, files) for name, files in found
    )


def check_whole(file: File, format_name: str) -> None:
    """Catch the truncations that Spark would read without complaint."""
    compression.check_bzip2(file)
    ending, name = FORMATS[format_name].ending, file.location.name
    if ending and compression.inner_name(name).name == name:
        tail = file.location.read(max(file.size - 1024, 0), 1024)
        if ending.encode() not in tail and FORMATS[format_name].recognises(_start(file)):
            raise CorruptFileError(file.location, f"it does not end with {ending}")


def _kind(file: File) -> str:
    """The extension, or the first letters where there is none, as in `wiki_00` and `README`."""
    name = compression.inner_name(file.location.name)
    return name.suffix if name.suffix[1:].isalpha() else name.name[:4]


def _start(file: File) -> bytes:
    return compression.head(file.location).removeprefix(codecs.BOM_UTF8).lstrip()


def _recognise(files: list[File]) -> str | None:
    starts = []
    for file in files[:: -(-len(files) // _SAMPLES)]:
        try:
            starts.append(_start(file))
        except StsError:  # A corrupt file is named when it is read; an archive is passed over.
            if file.location.name.endswith((".gz", ".bz2")) and ".tar." not in file.location.name:
                starts.append(b"")
    return next((name for name, form in FORMATS.items() if any(map(form.recognises, starts))), None)
