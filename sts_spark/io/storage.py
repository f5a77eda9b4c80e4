"""Files on the local disk or on any Hadoop file system, behind one small interface."""

import glob
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple, Self

from sts_spark.errors import StsError


class Location:
    """A file or folder on this machine's disk. `spark.hadoop` has the other kind."""

    is_local = True
    renames_are_copies = False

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

    def is_stream(self) -> bool:
        """A pipe, a device or a descriptor: read once or written to, and never replaced."""
        is_descriptor = re.match(r"/dev/(std|fd/)|/proc/", self.path) is not None
        return is_descriptor or (
            self.exists() and not (self.is_folder() or os.path.isfile(self.path))
        )

    def qualified(self) -> Self:
        """Spelt as Spark reports it."""
        return self

    def resolved(self) -> Self:
        """With links followed, so that one file has one name."""
        return type(self)(os.path.realpath(self.path))

    def matches(self) -> list[Self]:
        """What this path names when read as a glob."""
        return [type(self)(path) for path in sorted(glob.glob(self.path, recursive=True))]

    def children(self) -> list[Self]:
        return [self / name for name in sorted(os.listdir(self.path))]

    def size(self) -> int:
        return os.path.getsize(self.path)

    def open(self) -> BinaryIO:
        return open(self.path, "rb")

    def read(self, start: int = 0, length: int = -1) -> bytes:
        with self.open() as file:
            if start:  # A pipe cannot seek.
                file.seek(start)
            return file.read(length)

    def on_disk(self, scratch: Path) -> Path:  # noqa: ARG002
        """This file or folder on the local disk, copied into `scratch` if need be."""
        return Path(self.path)

    @contextmanager
    def written(self) -> Iterator[Path]:
        """A local file to write, which takes this one's place, whole, if the block succeeds."""
        if self.is_stream():
            yield Path(self.path)
            return
        target = self.resolved()
        if target.is_folder():
            raise StsError(f"{self} is a folder. Give the name of a file.")
        with target.workshop() as folder:
            draft = folder / target.name
            yield Path(draft.path)
            draft.take_permissions_of(target)
            draft.rename(target)

    @contextmanager
    def workshop(self) -> Iterator[Self]:
        """A hidden folder beside this place, which no other user may enter."""
        folder = self.parent / f".{self.name[:100]}.{uuid.uuid4().hex[:12]}"
        try:
            folder.make_folder(private=True)
            yield folder
        finally:
            folder.remove()

    def make_folder(self, private: bool = False) -> None:
        os.makedirs(self.path, 0o700 if private else 0o777, exist_ok=True)

    def take_permissions_of(self, other: Self) -> None:
        if other.exists():
            owner = os.stat(other.path)
            with suppress(OSError):  # Only root may give a file away.
                os.chown(self.path, -1, owner.st_gid)
                os.chown(self.path, owner.st_uid, -1)
            shutil.copymode(other.path, self.path)

    def check_writable(self) -> None:
        folder = self.resolved().parent
        while not folder.exists():
            folder = folder.parent
        if not self.is_stream() and not (folder.is_folder() and os.access(folder.path, os.W_OK)):
            raise StsError(f"Cannot write {self}: {folder} is not a folder that you may write to.")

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


class File(NamedTuple):
    location: Location
    size: int


locate_remote: Callable[[str], Location]
"""Other file systems are reached through Spark, with its credentials. The package sets this."""


def locate(path: str | os.PathLike[str]) -> Location:
    """A path without a scheme is on this machine's disk."""
    if not isinstance(path, str | os.PathLike):
        raise StsError(f"Expected a path, and got {path!r}.")
    text = os.fspath(path)
    if is_remote(text):
        return locate_remote(text)  # noqa: F821
    return Location(os.path.abspath(os.path.expanduser(re.sub("^file:(//)?(?=/)", "", text))))


def is_remote(path: str) -> bool:
    return bool(re.match(r"(?!file:)[A-Za-z][\w+.-]+:/", path))


def new_file(path: str, overwrite: bool) -> Location:
    """A place for a job's result, checked before any work is done."""
    target = locate(path)
    if target.exists() and not (overwrite or target.is_stream()):
        raise StsError(f"{target} already exists. Choose another path, or add --overwrite.")
    target.check_writable()
    return target


def existing_file(path: str) -> Location:
    location = locate(path)
    if not location.exists() or location.is_folder():
        raise StsError(f"{path} is not a file. Check the path.")
    return location
