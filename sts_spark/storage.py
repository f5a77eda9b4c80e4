"""Files on the local disk or on any Hadoop file system, behind one small interface.

A local path needs no JVM. Any other location goes through the running Spark session, so that it
gets Spark's file systems and credentials.
"""

import glob
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Self

from sts_spark.errors import StsError


class Location:
    """A file or folder on the driver's own disk."""

    def __init__(self, path: str) -> None:
        self.path = path

    def __str__(self) -> str:
        return self.path

    def __truediv__(self, name: str) -> Self:
        return type(self)(f"{self.path.rstrip('/')}/{name}")

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def parent(self) -> Self:
        return type(self)(self.path.rstrip("/").rpartition("/")[0] or "/")

    @property
    def uri(self) -> str:
        """As Spark's writers take it."""
        return f"file:{self.path}"

    @property
    def pattern(self) -> str:
        """As Spark's readers take it, which is as a glob."""
        return re.sub(r"([*?\[\]{}\\])", r"\\\1", self.uri)

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def is_folder(self) -> bool:
        return os.path.isdir(self.path)

    def qualified(self) -> Self:
        """Spelt as Spark reports it."""
        return self

    def matches(self) -> list[Self]:
        """What this path names when read as a glob."""
        return [type(self)(path) for path in sorted(glob.glob(self.path, recursive=True))]

    def children(self) -> list[Self]:
        return [self / name for name in sorted(os.listdir(self.path))]

    def size(self) -> int:
        return os.path.getsize(self.path)

    def read(self, start: int, length: int) -> bytes:
        with open(self.path, "rb") as file:
            file.seek(start)
            return file.read(length)

    def on_disk(self, scratch: Path) -> Path:  # noqa: ARG002
        """This file or folder on the local disk, copied into `scratch` if need be."""
        return Path(self.path)

    def receive(self, source: Path) -> None:
        """Move a local file or folder to this new place."""
        os.makedirs(self.parent.path, exist_ok=True)
        shutil.move(source, self.path)

    def rename(self, target: Self) -> None:
        """In one step, replacing a file that is there."""
        os.replace(self.path, target.path)

    def remove(self) -> None:
        if self.is_folder() and not os.path.islink(self.path):
            shutil.rmtree(self.path)
        else:
            Path(self.path).unlink(missing_ok=True)

    def lock(self) -> AbstractContextManager[object]:
        """Keep other jobs on this machine out of a folder."""
        from filelock import FileLock

        return FileLock((self / ".lock").path)


class _HadoopLocation(Location):
    @property
    def uri(self) -> str:
        return self.path

    @property
    def _hadoop(self) -> Any:
        return _spark()._jvm.org.apache.hadoop.fs

    @property
    def _at(self) -> Any:
        return self._hadoop.Path(self.path)

    @property
    def _system(self) -> Any:
        return self._at.getFileSystem(_spark()._jsc.hadoopConfiguration())

    def _listed(self, statuses: Any) -> list[Self]:
        return [type(self)(path) for path in sorted(s.getPath().toString() for s in statuses or ())]

    def exists(self) -> bool:
        return bool(self._system.exists(self._at))

    def is_folder(self) -> bool:
        return bool(self._system.isDirectory(self._at))

    def qualified(self) -> Self:
        return type(self)(self._system.makeQualified(self._at).toString())

    def matches(self) -> list[Self]:
        return self._listed(self._system.globStatus(self._at))

    def children(self) -> list[Self]:
        return self._listed(self._system.listStatus(self._at))

    def size(self) -> int:
        return int(self._system.getFileStatus(self._at).getLen())

    def read(self, start: int, length: int) -> bytes:
        stream = self._system.open(self._at)
        try:
            stream.seek(start)
            return bytes(stream.readNBytes(length))
        finally:
            stream.close()

    def on_disk(self, scratch: Path) -> Path:
        copy = Path(tempfile.mkdtemp(dir=scratch)) / self.name
        self._system.copyToLocalFile(False, self._at, self._hadoop.Path(f"file:{copy}"), True)
        return copy

    def receive(self, source: Path) -> None:
        self._system.copyFromLocalFile(True, self._hadoop.Path(f"file:{source}"), self._at)

    def rename(self, target: Self) -> None:
        if self._system.rename(self._at, target._at):
            return
        aside = type(self)(beside(target).path)  # HDFS does not rename onto a file that exists.
        if not (
            self._system.rename(target._at, aside._at) and self._system.rename(self._at, target._at)
        ):
            raise StsError(f"Could not move {self} to {target}. Check that you may write there.")
        aside.remove()

    def remove(self) -> None:
        self._system.delete(self._at, True)

    def lock(self) -> AbstractContextManager[object]:
        return nullcontext()


class File(NamedTuple):
    location: Location
    size: int


def locate(path: str | os.PathLike[str]) -> Location:
    """A path without a scheme is on the driver's disk."""
    text = os.fspath(path)
    if is_remote(text):
        return _HadoopLocation(text)
    return Location(os.path.abspath(os.path.expanduser(re.sub("^file:(//)?", "", text))))


def is_remote(path: str) -> bool:
    return bool(re.match(r"(?!file:)[A-Za-z][\w+.-]+:/", path))


def find(path: str) -> list[Location]:
    """What a path or a glob names."""
    location = locate(path)
    found = [location.qualified()] if location.exists() else location.matches()
    if not found:
        raise StsError(f"{path} does not exist. Check the path.")
    return found


def files_in(location: Location) -> Iterator[File]:
    """A file, or all files below a folder by name, less those that Spark hides: `_*` and `.*`."""
    if not location.is_folder():
        yield File(location, location.size())
        return
    for child in location.children():
        if not child.name.startswith(("_", ".")):
            yield from files_in(child)


def beside(target: Location) -> Location:
    """A new, hidden name in the same folder."""
    return target.parent / f".{target.name}.{uuid.uuid4().hex[:12]}"


def refuse_existing(target: Location, overwrite: bool) -> None:
    if target.exists() and not overwrite:
        raise StsError(f"{target} already exists. Choose another path, or add --overwrite.")


@contextmanager
def staged(target: Location) -> Iterator[Location]:
    """A place to write to, which takes the target's place only if the block succeeds."""
    draft = beside(target)
    try:
        yield draft
        if target.exists() and (target.is_folder() or draft.is_folder()):
            old = beside(target)
            target.rename(old)
            draft.rename(target)
            old.remove()
        else:
            draft.rename(target)
    finally:
        draft.remove()


@contextmanager
def written(target: Location) -> Iterator[Path]:
    """As `staged`, for code that writes to the local disk. A file never replaces a folder."""
    with staged(target) as draft, tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
        yield Path(scratch) / target.name
        if target.is_folder() and (Path(scratch) / target.name).is_file():
            raise StsError(f"{target} is a folder. Give the name of a file.")
        draft.receive(Path(scratch) / target.name)


@contextmanager
def fetched(path: str) -> Iterator[Path]:
    """One existing file, on the local disk for the length of the block."""
    location = locate(path)
    if not location.exists() or location.is_folder():
        raise StsError(f"{path} is not a file. Check the path.")
    with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
        yield location.on_disk(Path(scratch))


def _spark() -> Any:
    from pyspark import SparkContext

    if SparkContext._active_spark_context is None:
        raise StsError("A path on another file system needs a running Spark session. Start one.")
    return SparkContext._active_spark_context
