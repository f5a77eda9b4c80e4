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

from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.model.folder import map_arrays
from sts_spark.records import Record, from_arrays

_PIECE_ITEMS = 1 << 23
"""Spark holds a whole broadcast in the heap while it sends it, so large arrays go in pieces."""


class Parcel:
    """Made on the driver and opened in tasks. A later version of a name replaces the earlier."""

    def __init__(
        self, spark: SparkSession, name: str, arrays: Mapping[str, Array], version: int = 0
    ) -> None:
        self.name, self._version = name, version
        self._shapes = {key: (array.shape, array.dtype) for key, array in arrays.items()}
        self._pieces = {
            key: [
                context(spark).broadcast(piece)
                for piece in np.array_split(array.reshape(-1), 1 + array.size // _PIECE_ITEMS)
            ]
            for key, array in arrays.items()
        }

    def arrays(self) -> dict[str, Array]:
        return map_arrays(self.unpacked())

    def record(self, kind: type[Record]) -> Record:
        """The arrays as a dataclass, kept from task to task with the indexes that it builds."""
        return _record(self.unpacked(), kind)  # type: ignore[arg-type]

    def unpacked(self) -> Path:
        home = Path(os.environ["SPARK_LOCAL_DIRS"].split(",")[0]) / f"sts-spark-{self.name}"
        folder = home / str(self._version)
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
                header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
                write_array_header_1_0(file, header)
                for piece in self._pieces[key]:
                    file.write(piece.value.data)
                    del piece._value  # Or this worker would keep it. Spark can read it again.


def context(spark: SparkSession) -> Any:
    if type(spark).__module__.startswith("pyspark.sql.connect"):
        raise StsError(
            "sts-spark broadcasts its model, which a Spark Connect session cannot do: "
            "use a classic session."
        )
    return spark.sparkContext


@lru_cache(maxsize=16)
def _record(folder: Path, kind: type) -> Any:
    return from_arrays(kind, map_arrays(folder))
