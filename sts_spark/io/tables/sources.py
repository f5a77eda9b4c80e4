"""From the paths that a user gives to the table files among them, and their dataset names."""

import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from sts_spark.errors import StsError
from sts_spark.io import compression, listing, storage
from sts_spark.io.storage import File, Location
from sts_spark.io.tables.line_files import SEMEVAL_INPUT

_TABLE_SUFFIXES = (
    ".csv",
    ".tsv",
    ".jsonl",
    ".ndjson",
    ".json",
    ".parquet",
    ".parq",
    ".pq",
    ".xlsx",
)
_NOT_DATA = re.compile(r"readme|licen[sc]e|notice|dataset_(infos?|dict)\.json|^~\$", re.IGNORECASE)
_SHARD = re.compile(
    r"part[-_.]?\d+|\d{6}_\d+|\d{8}_\d{6}_\d{5}_|data_\d+\.parquet|0\d{3,}\.parquet"
    r"|[\da-f]{32}|[\da-f]{8}(-[\da-f]{4}){3}-"
)
"""How Spark and Dask, Hive, Trino, DuckDB, Polars and Arrow start the name of a table's part."""
_NUMBERED_SHARD = re.compile(r"-\d{4,}-of-\d{4,}(-[\da-f]+)?(?=\.|$)")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Found(NamedTuple):
    file: File
    dataset: str
    partition: dict[str, str | None]
    """From its `key=value` folders, as written."""


class Spooled(Location):
    """A copy of what came through a pipe, under the pipe's name."""

    def __init__(self, path: str, shown: str = "") -> None:
        super().__init__(path)
        self._shown = shown or path

    def __str__(self) -> str:
        return self._shown


def find_files(paths: Sequence[str], scratch: Path) -> list[Found]:
    found = {
        file.location.path: (file, root, top)
        for number, path in enumerate(paths)
        for file, root, top in _listed(path, scratch / str(number))
    }
    official = tuple(f"{f.location.parent}/" for f, *_ in found.values() if _is_official(f))
    kept = [(file, top) for file, root, top in found.values() if _is_table(file, root, official)]
    if paths and not kept:
        raise StsError(
            f"No table files in {', '.join(paths)}. Expected CSV, TSV, JSON, Parquet, .xlsx or "
            "SemEval's STS.input.*.txt."
        )
    partitions = [_partition(file, top) for file, top in kept]
    names = _dataset_names(
        [_dataset_path(f, len(p)) for (f, _), p in zip(kept, partitions, strict=True)]
    )
    return list(map(Found, (file for file, _ in kept), names, partitions))


def _listed(path: str, scratch: Path) -> Iterator[tuple[File, Location, int]]:
    """Each file, the place that it was found under, and how many folders deep the path is fixed."""
    location = storage.locate(path)
    if path == "-" or location.is_stream():
        file = _spooled(None if path == "-" else location, scratch)
        yield file, file.location, len(PurePosixPath(file.location.path).parts)
        return
    fixed = (
        location.qualified().path
        if location.exists()
        else re.split(r"[^/]*[*?[{]", location.path)[0]
    )
    for root in listing.find(path):
        for file in listing.files_in(root):
            yield file, root, len(PurePosixPath(fixed).parts)


def _spooled(pipe: Location | None, scratch: Path) -> File:
    """A job may read its input more than once."""
    scratch.mkdir()
    copy = scratch / (pipe.name if pipe else "stdin")
    with pipe.open() if pipe else sys.stdin.buffer as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return File(Spooled(str(copy), str(pipe or "Standard input")), copy.stat().st_size)


def _is_official(file: File) -> bool:
    return bool(SEMEVAL_INPUT.fullmatch(file.location.name)) and file.location.name.endswith(".txt")


def _is_table(file: File, root: Location, official: tuple[str, ...]) -> bool:
    """A SemEval folder's other files are gold scores, ASCII twins and notes."""
    name, is_named = compression.inner_name(file.location.name), file.location is root
    is_table = name.suffix.lower() in _TABLE_SUFFIXES
    if _is_official(file):
        return True
    if str(file.location).startswith(official):
        return is_named and is_table
    if is_named:
        return True
    is_shard = _SHARD.match(name.name) or (not name.suffix and "=" in file.location.parent.name)
    is_data = is_table or name.suffix.lower() == ".txt" or bool(is_shard)
    return is_data and file.size > 0 and not _NOT_DATA.search(name.name)


def _partition(file: File, fixed_depth: int) -> dict[str, str | None]:
    partition: dict[str, str | None] = {}
    for folder in PurePosixPath(file.location.path).parts[fixed_depth:-1]:
        key, equals, value = map(unquote, folder.partition("="))
        partition = partition | {key: None if value == _NULL_PARTITION else value} if equals else {}
    return partition


def _dataset_path(file: File, partitions: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The path without extensions, and with them. The shards of a table share one."""
    *folders, name = PurePosixPath(file.location.path).parts
    if partitions or _SHARD.match(name):
        while "=" in folders[-1]:
            folders.pop()
        return tuple(folders), tuple(folders)
    name = _NUMBERED_SHARD.sub("", name) or name
    official = SEMEVAL_INPUT.fullmatch(name)
    stem = official[2] if official else compression.inner_name(name).stem.removesuffix(".test")
    return (*folders, stem), (*folders, name)


def _dataset_names(paths: list[tuple[tuple[str, ...], tuple[str, ...]]]) -> list[str]:
    """As short as tells them apart, with as many folders for all as any of them needs."""
    identities = {identity: parts for parts, identity in paths}
    for depth in range(1, max((len(parts) for parts, _ in paths), default=0) + 1):
        if len({parts[-depth:] for parts in identities.values()}) == len(set(identities.values())):
            break
    shared = Counter(identities.values())
    return [
        "/".join((parts if shared[parts] == 1 else identity)[-depth:]) for parts, identity in paths
    ]
