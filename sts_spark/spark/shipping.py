"""Sending a model, any other value, and compiled kernels to the executors, each once a session.

A classic session broadcasts. Spark Connect has no broadcast, so there they go as files.
"""

import pickle
import uuid
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from pyspark import SparkFiles
from pyspark.sql import SparkSession

from sts_spark.kernels import compiler, kernel_cache, rehearsal
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.records import from_arrays
from sts_spark.methods.registry import METHODS
from sts_spark.methods.scorer import Model
from sts_spark.model.folder import map_array
from sts_spark.model.parts import KINDS, Parts
from sts_spark.spark.broadcast import BroadcastArrays
from sts_spark.spark.session import is_connect, is_local


@dataclass
class _Sent:
    parts: dict[str, Any] = field(default_factory=dict)
    """By content."""
    kernels: set[Path] = field(default_factory=set)
    scratch: TemporaryDirectory[str] = field(
        default_factory=partial(TemporaryDirectory, prefix="sts-spark-")
    )
    """An executor that starts later fetches its files from here."""


_sent: WeakKeyDictionary[Any, _Sent] = WeakKeyDictionary()


@dataclass(frozen=True)
class _FileArrays:
    digest: str
    keys: tuple[str, ...]
    kind: type

    @staticmethod
    def sent(spark: SparkSession, digest: str, arrays: Mapping[str, Array], kind: type) -> Any:
        for key, array in arrays.items():
            _send_file(spark, f"sts-spark-{digest}-{key}.npy", partial(np.save, arr=array))
        return _FileArrays(digest, tuple(arrays), kind)

    def arrays(self) -> dict[str, Array]:
        return {
            key: map_array(_received(f"sts-spark-{self.digest}-{key}.npy")) for key in self.keys
        }

    @property
    def record(self) -> Any:
        return _record(self)


def shipped(spark: SparkSession, model: Model, methods: Sequence[str]) -> Model:
    """The same model, with the parts that these methods need on their way to the executors.

    Built-in parts are not sent: they come with the packages.
    """
    sent, sources = _sent_in(spark).parts, {}
    send = _FileArrays.sent if is_connect(spark) else BroadcastArrays
    for name in dict.fromkeys(part for method in methods for part in METHODS[method].parts):
        if source := model.parts.sources.get(name):
            if source.digest not in sent:
                sent[source.digest] = send(
                    spark, source.digest, source.arrays(), KINDS[name].record
                )
            sources[name] = sent[source.digest]
    if not (is_connect(spark) or is_local(spark)):  # Compile once here, and not on each executor.
        with rehearsal.planned(lambda: model.rehearse(methods)):
            model.rehearse(methods)
    send_kernels(spark)
    return replace(model, parts=Parts(sources))


def value(spark: SparkSession, shared: Any) -> Callable[[], Any]:
    """For what is small enough for each worker to have its own."""
    if is_connect(spark):
        name = f"sts-spark-{uuid.uuid4().hex}"
        _send_file(spark, name, lambda path: path.write_bytes(pickle.dumps(shared)))
        return partial(_unpickled, name)
    sent = spark.sparkContext.broadcast(shared)
    return lambda: sent.value


def send_kernels(spark: SparkSession) -> None:
    """Those that this machine has compiled. An executor like it then need compile none."""
    sent = _sent_in(spark)
    if not is_local(spark) and (new := compiler.cached_files() - sent.kernels):
        path = Path(sent.scratch.name, f"{kernel_cache.SHIPPED}{uuid.uuid4().hex}.zip")
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in new:
                archive.write(file, file.name)
        if is_connect(spark):
            spark.addArtifact(str(path), pyfile=True)
        else:
            spark.sparkContext.addPyFile(str(path))
        sent.kernels |= new


def _sent_in(spark: SparkSession) -> _Sent:
    owner = spark if is_connect(spark) else spark.sparkContext
    return _sent.get(owner) or _sent.setdefault(owner, _Sent())


def _send_file(spark: SparkSession, name: str, write: Callable[[Path], object]) -> None:
    with TemporaryDirectory(prefix="sts-spark-") as scratch:
        write(Path(scratch, name))
        spark.addArtifact(str(Path(scratch, name)), file=True)


def _received(name: str) -> Path:
    return Path(SparkFiles.get(name))


@lru_cache(maxsize=16)
def _record(source: _FileArrays) -> Any:
    return from_arrays(source.kind, source.arrays())


@lru_cache(maxsize=4)
def _unpickled(name: str) -> Any:
    return pickle.loads(_received(name).read_bytes())
