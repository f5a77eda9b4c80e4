"""A model on disk: `manifest.json`, and one content-named folder of `.npy` arrays for each part.

A part's files are in place before the manifest names them, and the manifest is replaced in one
step. A job that dies at any point therefore leaves the model as it was.
"""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sts_spark.errors import StsError
from sts_spark.io import storage
from sts_spark.io.storage import Location
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.digests import digest
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.records import from_arrays, to_arrays
from sts_spark.model.parts import STORED_KINDS

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_ADVICE = "Copy the model again, or rebuild it."
_PLAIN_NAME = re.compile(r"\w[\w.]*")


@dataclass(frozen=True)
class StoredPart:
    name: str
    checksums: Mapping[str, str]
    """The SHA-256 of each array's file."""
    facts: Mapping[str, Any]
    """How it was made: settings and corpus statistics."""
    model: Location

    @property
    def digest(self) -> str:
        return digest(json.dumps(self.checksums, sort_keys=True))

    @property
    def location(self) -> Location:
        return self.model / f"{self.name}-{self.digest}"

    def arrays(self) -> dict[str, Array]:
        return self._arrays

    @cached_property
    def record(self) -> Any:
        try:
            record: Any = from_arrays(STORED_KINDS[self.name].record, self.arrays())
            record.check()
        except StsError:
            raise
        except KeyError as error:
            raise StsError(f"{self.location} lacks the array {error}. {_ADVICE}") from None
        except (ValueError, TypeError) as error:
            raise StsError(f"{self.location} is damaged: {error}. {_ADVICE}") from None
        return record

    @cached_property
    def _arrays(self) -> dict[str, Array]:
        """Once mapped, they outlive their files."""
        if not self.location.exists():
            raise StsError(f"{self.location} is missing. {_ADVICE}")
        with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
            folder = self.location.on_disk(Path(scratch))
            return {name: self._mapped(folder / f"{name}.npy") for name in self.checksums}

    def _mapped(self, file: Path) -> Array:
        shown = self.location / file.name
        if not file.is_file() or _checksum(file) != self.checksums[file.stem]:
            raise StsError(f"{shown} is missing, truncated or altered. {_ADVICE}")
        try:
            return map_array(file)
        except (ValueError, EOFError, SyntaxError, OverflowError, TypeError):
            raise StsError(f"{shown} is not a plain array. {_ADVICE}") from None


class ModelFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.location = storage.locate(path)

    def load(self) -> dict[str, StoredPart]:
        """Every part, checked. They keep working whatever later jobs do to the folder."""
        parts = self.parts()
        if not (self.location / MANIFEST).exists():
            raise StsError(
                f"{self.location} is not a model: it has no {MANIFEST}. Check the path, or make "
                f"one with: sts-spark train CORPUS --model {self.location}"
            )
        return {name: part for name, part in parts.items() if part.record}

    def parts(self) -> dict[str, StoredPart]:
        """What the folder holds now: nothing, if it is yet to be made."""
        manifest = self.location / MANIFEST
        if not manifest.exists():
            if self.location.exists() and not self.location.is_folder():
                raise StsError(f"{self.location} is a file. A model is a folder.")
            return {}
        try:
            content = json.loads(manifest.read())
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
            if part.name not in STORED_KINDS:
                raise ValueError(f"part {part.name!r} is of no kind that this release knows")
        return parts

    def refuse_existing(self, names: list[str], overwrite: bool) -> None:
        """Before any work is done, and so too if the folder cannot be written."""
        held = [name for name in self.parts() if name in names]
        if held and not overwrite:
            raise StsError(
                f"{self.location} already has {', '.join(held)}. "
                "Choose another --model, or add --overwrite."
            )
        (self.location / MANIFEST).check_writable()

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
            with (self.location / MANIFEST).written() as draft:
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
            for file in folder.iterdir():
                with (part.location / file.name).written() as draft:
                    shutil.move(file, draft)
        return part


def map_array(file: Path) -> Array:
    """Mapped, so that processes share it. A file of pickled objects is refused, never run."""
    return np.asarray(np.lib.format.open_memmap(file, "r"))


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
