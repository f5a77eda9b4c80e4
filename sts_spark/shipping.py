"""Broadcasting arrays so that an executor holds them once, however many Python workers it has.

Spark gives each worker its own unpickled copy of a broadcast. Here only the first worker opens it,
writes the arrays to the executor's private scratch folder and lets go; all workers map those files.
"""

import os
import shutil
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock
from pyspark.sql import SparkSession

from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.model.folder import map_arrays, save_arrays
from sts_spark.records import Record, from_arrays


class Parcel:
    """Made on the driver and opened in tasks. A later version of a name replaces the earlier."""

    def __init__(
        self, spark: SparkSession, name: str, arrays: Mapping[str, Array], version: int = 0
    ) -> None:
        self.name, self._version = name, version
        self._broadcast = context(spark).broadcast(dict(arrays))

    def arrays(self) -> dict[str, Array]:
        return map_arrays(self.unpacked())

    def record(self, kind: type[Record]) -> Record:
        """The arrays as a dataclass, kept from task to task with the indexes that it builds."""
        record: Record = _record(self.unpacked(), kind)  # type: ignore[arg-type]
        return record

    def unpacked(self) -> Path:
        home = Path(os.environ["SPARK_LOCAL_DIRS"].split(",")[0]) / f"sts-spark-{self.name}"
        folder = home / str(self._version)
        home.mkdir(mode=0o700, exist_ok=True)
        with FileLock(home / "lock"):
            if not folder.exists():
                for earlier in filter(Path.is_dir, home.iterdir()):
                    shutil.rmtree(earlier)
                save_arrays(self._broadcast.value, home / "draft")
                (home / "draft").rename(folder)
                del self._broadcast._value  # Spark reads it again if it is ever needed.
        return folder

    def discard(self) -> None:
        self._broadcast.destroy()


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
