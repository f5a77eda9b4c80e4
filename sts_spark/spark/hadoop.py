"""Files on any Hadoop file system, through the running session and so with its credentials."""

import io
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, Self

from py4j.protocol import Py4JJavaError

from sts_spark.errors import StsError
from sts_spark.io.storage import Location
from sts_spark.spark import pyspark_internals

_OBJECT_STORES = ("s3", "s3a", "s3n", "gs", "wasb", "wasbs", "oss", "cos", "cosn", "obs", "swift")
_BUFFER_BYTES = 1 << 20


class HadoopLocation(Location):
    is_local = False

    @property
    def renames_are_copies(self) -> bool:  # type: ignore[override]
        return self.path.partition(":")[0] in _OBJECT_STORES

    @property
    def uri(self) -> str:
        return self.path

    @property
    def parent(self) -> Self:
        above = self._at.getParent()
        return self if above is None else type(self)(above.toString())

    @property
    def _at(self) -> Any:
        return pyspark_internals.hadoop_path(self.path)

    @property
    def _system(self) -> Any:
        return self._at.getFileSystem(pyspark_internals.hadoop_configuration())

    def _listed(self, statuses: Any) -> list[Self]:
        return [type(self)(path) for path in sorted(s.getPath().toString() for s in statuses or ())]

    def exists(self) -> bool:
        return bool(self._system.exists(self._at))

    def is_folder(self) -> bool:
        return bool(self._system.isDirectory(self._at))

    def is_stream(self) -> bool:
        return False

    def qualified(self) -> Self:
        return type(self)(self._system.makeQualified(self._at).toString())

    def resolved(self) -> Self:
        return self.qualified()

    def matches(self) -> list[Self]:
        return self._listed(self._system.globStatus(self._at))

    def children(self) -> list[Self]:
        return self._listed(self._system.listStatus(self._at))

    def size(self) -> int:
        return int(self._system.getFileStatus(self._at).getLen())

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Stream(self._system.open(self._at), self.size()), _BUFFER_BYTES)

    def on_disk(self, scratch: Path) -> Path:
        copy = Path(tempfile.mkdtemp(dir=scratch)) / self.name
        self._system.copyToLocalFile(False, self._at, _local_path(copy), True)
        return copy

    @contextmanager
    def written(self) -> Iterator[Path]:
        if self.is_folder():
            raise StsError(f"{self} is a folder. Give the name of a file.")
        with tempfile.TemporaryDirectory(prefix="sts-spark-") as scratch:
            yield Path(scratch) / self.name
            if self.renames_are_copies:  # There an upload appears whole, or not at all.
                self._upload(Path(scratch) / self.name)
                return
            with self.workshop() as folder:
                draft = folder / self.name
                draft._upload(Path(scratch) / self.name)
                draft.take_permissions_of(self)
                draft.rename(self)

    def make_folder(self, private: bool = False) -> None:  # noqa: ARG002
        self._system.mkdirs(self._at)

    def take_permissions_of(self, other: Self) -> None:
        if other.exists():
            self._system.setPermission(
                self._at, self._system.getFileStatus(other._at).getPermission()
            )

    def check_writable(self) -> None:
        folder = self if self.is_folder() else self.parent
        probe = folder / f".sts-spark-{uuid.uuid4().hex[:12]}"
        try:
            self._system.create(probe._at).close()
            probe.remove()
        except Py4JJavaError as error:
            raise StsError(f"Cannot write {self}: {error.java_exception.getMessage()}") from None

    def rename(self, target: Self) -> None:
        """Onto a file that exists, HDFS returns false and S3A throws, so that file steps aside."""
        aside = target.parent / f".{target.name}.{uuid.uuid4().hex[:12]}"
        target.parent.make_folder()
        moves = [(target, aside), (self, target)] if target.exists() else [(self, target)]
        for source, destination in moves:
            if not self._system.rename(source._at, destination._at):
                raise StsError(f"Could not move {source} to {destination}. May you write there?")
        if len(moves) > 1:
            aside.remove()

    def remove(self) -> None:
        self._system.delete(self._at, True)

    def lock(self) -> AbstractContextManager[object]:
        return nullcontext()

    def _upload(self, source: Path) -> None:
        self._system.copyFromLocalFile(False, True, _local_path(source), self._at)


class _Stream(io.RawIOBase):
    def __init__(self, stream: Any, size: int) -> None:
        self._stream, self._size, self._position = stream, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        self._stream.seek(self._position)
        data = self._stream.readNBytes(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()


def _local_path(path: Path) -> Any:
    return pyspark_internals.hadoop_path(f"file:{path}")
