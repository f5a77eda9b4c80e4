"""From the paths that a user gives to the files of pairs among them, and their dataset names."""

import re
from collections import Counter
from pathlib import PurePosixPath
from typing import NamedTuple

from sts_spark import compression, storage
from sts_spark.errors import StsError
from sts_spark.pairs.layout import TEXTS, Layout, head_lines, sniff
from sts_spark.pairs.request import PairRequest
from sts_spark.storage import File, Location

SEMEVAL_INPUT = re.compile(r"(STS\d*)\.input\.(.+)\.(?:txt|ascii)", re.IGNORECASE)
_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".parquet")
_NOT_DATA = re.compile("readme|licen[sc]e|notice", re.IGNORECASE)
_PART = re.compile(r"part[-_.]?\d+")


class Source(NamedTuple):
    file: File
    dataset: str
    layout: Layout | None
    """None for Parquet."""
    root: Location
    """The path that it was found under."""


def find_sources(paths: list[str], request: PairRequest) -> list[Source]:
    found = {
        str(file.location): (file, root)
        for path in paths
        for root in storage.find(path)
        for file in storage.files_in(root)
    }
    official = tuple(f"{f.location.parent}/" for f, _ in found.values() if _is_official(f))
    kept = [(file, root) for file, root in found.values() if _holds_pairs(file, root, official)]
    if paths and not kept:
        raise StsError(
            f"No pair files in {', '.join(paths)}. Expected CSV, TSV, JSON Lines, Parquet or "
            "SemEval's STS.input.*.txt."
        )
    names = _dataset_names([file for file, _ in kept])
    return [
        Source(file, name, _layout(file, request), root)
        for (file, root), name in zip(kept, names, strict=True)
    ]


def _is_official(file: File) -> bool:
    return bool(SEMEVAL_INPUT.fullmatch(file.location.name)) and file.location.name.endswith(".txt")


def _holds_pairs(file: File, root: Location, official: tuple[str, ...]) -> bool:
    """A SemEval folder's other files are gold scores, ASCII twins and notes."""
    name, is_named = compression.inner_name(file.location.name), file.location is root
    is_table = name.suffix.lower() in _TABLE_SUFFIXES
    if _is_official(file):
        return True
    if str(file.location).startswith(official):
        return is_named and is_table
    if is_named:
        return True
    is_data = is_table or name.suffix.lower() == ".txt" or bool(_PART.match(name.name))
    return is_data and file.size > 0 and not _NOT_DATA.search(name.name)


def _layout(file: File, request: PairRequest) -> Layout | None:
    if file.location.name.startswith(("_", ".")):
        raise StsError(
            f"Spark does not read {file.location}: its name starts with _ or . Rename it."
        )
    magic = file.location.read(0, 4)
    if magic == b"PAR1":
        return None
    if magic == b"PK\3\4":
        raise StsError(f"{file.location} is a workbook or an archive. Save the pairs as CSV.")
    compression.check_bzip2(file)
    if request.parallel:
        head_lines(file, request.encoding)
        return Layout(str(file.location), request.encoding, ("text",), None)
    if official := SEMEVAL_INPUT.fullmatch(file.location.name):
        return _semeval_layout(file, f"{official[1]}.gs.{official[2]}.txt", request)
    return sniff(file, request)


def _semeval_layout(file: File, gold_name: str, request: PairRequest) -> Layout:
    at, gold = file.location.parent / gold_name, None
    if at.exists():
        gold = tuple(
            at.read(0, at.size()).decode(request.encoding, "replace").lstrip("\ufeff").splitlines()
        )
    elif request.needs_gold:
        raise StsError(
            f"{at} does not exist. It should hold the gold scores for {file.location.name}."
        )
    return Layout(
        str(file.location), request.encoding, TEXTS, has_notes=True, gold=gold, gold_path=str(at)
    )


def _dataset_names(files: list[File]) -> list[str]:
    """As short as tells them apart, with as many folders for all as any of them needs."""
    paths = [_dataset_path(file) for file in files]
    identities = {identity: parts for parts, identity in paths}
    for depth in range(1, max((len(parts) for parts, _ in paths), default=0) + 1):
        if len({parts[-depth:] for parts in identities.values()}) == len(set(identities.values())):
            break
    shared = Counter(identities.values())
    return [
        "/".join((parts if shared[parts] == 1 else identity)[-depth:]) for parts, identity in paths
    ]


def _dataset_path(file: File) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The path without extensions, and with them. Spark's part files belong to their folder."""
    *folders, name = PurePosixPath(file.location.path).parts
    if _PART.match(name):
        while "=" in folders[-1]:
            folders.pop()
        *folders, name = folders
    official = SEMEVAL_INPUT.fullmatch(name)
    stem = official[2] if official else compression.inner_name(name).stem.removesuffix(".test")
    return (*folders, stem), (*folders, name)
