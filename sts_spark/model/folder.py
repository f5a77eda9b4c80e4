"""A model on disk: `manifest.json`, and one content-named folder of `.npy` arrays for each part.

A part's files are in place before the manifest names them, and the manifest is replaced in one
step. A job that dies at any point therefore leaves the model as it was.
"""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sts_spark import storage
from sts_spark.compiled import Array
from sts_spark.digests import digest
from sts_spark.errors import StsError
from sts_spark.records import Record, from_arrays, to_arrays
from sts_spark.storage import Location

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_PLAIN_NAME = re.compile(r"\w[\w.]*")


@dataclass(frozen=True)
class StoredPart:
    name: str
    checksums: Mapping[str, str]
    """The SHA-256 of each array's file."""
    facts: Mapping[str, Any]
    """How it was made: settings and corpus statistics."""
    model: Location
    _records: dict[type, Any] = field(default_factory=dict, compare=False)

    @property
    def digest(self) -> str:
        return digest(json.dumps(self.checksums, sort_keys=True))

    @property
    def location(self) -> Location:
        return self.model / f"{self.name}-{self.digest}"

    def verified(self) -> Path:
        """The part's folder on the local disk, once its files are known to be whole."""
        return self._folder

    @cached_property
    def _folder(self) -> Path:
        advice = "Copy the model again, or rebuild it."
        if not self.location.exists():
            raise StsError(f"{self.location} is missing. {advice}")
        folder = self.location.on_disk(Path(_downloads().name))
        for name, checksum in self.checksums.items():
            file = folder / f"{name}.npy"
            if not file.is_file() or _checksum(file) != checksum:
                raise StsError(
                    f"{self.location / file.name} is missing, truncated or altered. {advice}"
                )
        return folder

    def arrays(self) -> dict[str, Array]:
        folder = self.verified()
        try:
            return map_arrays(folder)
        except ValueError:
            raise StsError(f"{self.location} holds a file that is not a plain array.") from None

    def record(self, kind: type[Record]) -> Record:
        if kind not in self._records:
            try:
                self._records[kind] = from_arrays(kind, self.arrays())
            except KeyError as error:
                raise StsError(f"{self.location} lacks the array {error}. Rebuild it.") from None
        return self._records[kind]


class ModelFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.location = storage.locate(path)

    def exists(self) -> bool:
        return (self.location / MANIFEST).exists()

    def parts(self) -> dict[str, StoredPart]:
        """What the folder holds now: nothing, if it is yet to be made."""
        manifest = self.location / MANIFEST
        if not manifest.exists():
            if self.location.exists() and not self.location.is_folder():
                raise StsError(f"{self.location} is a file. A model is a folder.")
            return {}
        try:
            content = json.loads(manifest.read(0, manifest.size()))
            version = content["format_version"]
            parts = {} if version > FORMAT_VERSION else self._parse(content["parts"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StsError(f"{manifest} is damaged ({error}). Copy the model again.") from None
        if version > FORMAT_VERSION:
            raise StsError(
                f"{manifest} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade sts-spark."
            )
        return parts

    def _parse(self, entries: Mapping[str, Any]) -> dict[str, StoredPart]:
        parts = {
            name: StoredPart(name, entry["sha256"], entry["facts"], self.location)
            for name, entry in entries.items()
        }
        for part in parts.values():
            if not all(map(_PLAIN_NAME.fullmatch, [part.name, *part.checksums])):
                raise ValueError(f"part {part.name!r} names a file outside the model")
        return parts

    def refuse_existing(self, names: list[str], overwrite: bool) -> None:
        held = [name for name in self.parts() if name in names]
        if held and not overwrite:
            raise StsError(
                f"{self.location} already has {', '.join(held)}. "
                "Choose another --model, or add --overwrite."
            )

    def add(
        self, records: Mapping[str, tuple[Any, Mapping[str, Any]]], drop: Collection[str] = ()
    ) -> None:
        """Store parts, each given as its record and its facts, and drop others: all or none."""
        added = {name: self._write(name, *record) for name, record in records.items()}
        with self.location.lock():
            before = self.parts()
            after = {name: part for name, part in before.items() if name not in drop} | added
            entries = {
                name: {"sha256": part.checksums, "facts": part.facts}
                for name, part in sorted(after.items())
            }
            content = {"format_version": FORMAT_VERSION, "parts": entries}
            with storage.written(self.location / MANIFEST) as draft:
                draft.write_text(json.dumps(content, indent=2) + "\n")
            for name, part in before.items():
                if name not in after or after[name].digest != part.digest:
                    part.location.remove()

    def _write(self, name: str, record: Any, facts: Mapping[str, Any]) -> StoredPart:
        with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
            folder = Path(scratch) / name
            folder.mkdir()
            for key, array in to_arrays(record).items():
                np.save(folder / f"{key}.npy", array, allow_pickle=False)
            checksums = {file.stem: _checksum(file) for file in sorted(folder.iterdir())}
            part = StoredPart(name, checksums, facts, self.location)
            with storage.staged(part.location) as draft:
                draft.receive(folder)
        return part


def map_arrays(folder: Path) -> dict[str, Array]:
    """Mapped, so that processes share them. A file of pickled objects is refused, never run."""
    return {
        file.stem: np.asarray(np.load(file, mmap_mode="r", allow_pickle=False))
        for file in folder.glob("[!.]*.npy")
    }


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@cache
def _downloads() -> tempfile.TemporaryDirectory[str]:
    """Holds the parts of models on other file systems until the process ends."""
    return tempfile.TemporaryDirectory(prefix="sts-spark-")
