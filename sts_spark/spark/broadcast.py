"""Broadcasting arrays so that an executor holds them once, however many Python workers it has.

Spark gives each worker its own unpickled copy of a broadcast. Here only the first worker opens it,
writes the arrays to the executor's private scratch folder and lets go; all workers map those files.
"""

import os
import shutil
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.lib.format import write_array_header_1_0
from pyspark.sql import SparkSession

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.records import from_arrays
from sts_spark.model.folder import map_array
from sts_spark.spark import pyspark_internals

_PIECE_ITEMS = 1 << 23
"""Spark holds a whole broadcast in the heap while it sends it, so large arrays go in pieces."""


class BroadcastArrays:
    """Made on the driver and opened in tasks. A later version of a name replaces the earlier."""

    def __init__(
        self,
        spark: SparkSession,
        name: str,
        arrays: Mapping[str, Array],
        kind: type | None = None,
        version: int = 0,
    ) -> None:
        self.digest, self._kind, self._version = name, kind, version
        self._shapes = {key: (array.shape, array.dtype) for key, array in arrays.items()}
        self._pieces = {
            key: [
                spark.sparkContext.broadcast(piece)
                for piece in np.array_split(array.reshape(-1), 1 + array.size // _PIECE_ITEMS)
            ]
            for key, array in arrays.items()
        }

    def arrays(self) -> dict[str, Array]:
        return _mapped(self.unpacked())

    @property
    def record(self) -> Any:
        """The arrays as their `kind`, kept from task to task with the indexes that it builds."""
        return _record(self.unpacked(), self._kind)

    def unpacked(self) -> Path:
        home = Path(os.environ["SPARK_LOCAL_DIRS"].split(",")[0]) / f"sts-spark-{self.digest}"
        folder = home / str(self._version)
        if not folder.exists():
            home.mkdir(mode=0o700, exist_ok=True)
            with FileLock(home / "lock"):
                if not folder.exists():
                    for earlier in filter(Path.is_dir, home.iterdir()):
                        shutil.rmtree(earlier)
                    self._write(home / "draft")
                    (home / "draft").rename(folder)
        return folder

    def discard(self) -> None:
        for piece in chain.from_iterable(self._pieces.values()):
            piece.destroy()

    def _write(self, folder: Path) -> None:
        folder.mkdir()
        for key, (shape, dtype) in self._shapes.items():
            with (folder / f"{key}.npy").open("wb") as file:
                descr = np.lib.format.dtype_to_descr(dtype)
                write_array_header_1_0(
                    file, {"descr": descr, "fortran_order": False, "shape": shape}
                )
                for piece in self._pieces[key]:
                    file.write(piece.value.data)
                    pyspark_internals.release(piece)


def _mapped(folder: Path) -> dict[str, Array]:
    return {file.stem: map_array(file) for file in folder.iterdir()}


@lru_cache(maxsize=16)
def _record(folder: Path, kind: type) -> Any:
    return from_arrays(kind, _mapped(folder))
