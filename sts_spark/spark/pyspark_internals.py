"""Every use of PySpark's private names. `make test-spark3` runs them on the oldest release."""

import subprocess
from typing import Any

from pyspark import Broadcast, SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway

from sts_spark.errors import StsError


def launch_jvm(conf: SparkConf, is_quiet: bool) -> None:
    output = {"stderr": subprocess.DEVNULL} if is_quiet else {}
    SparkContext._ensure_initialized(gateway=launch_gateway(conf, output))


def attach_to_jvm() -> None:
    """After this, a `SparkConf` holds what spark-submit was told."""
    SparkContext._ensure_initialized()


def hadoop_path(uri: str) -> Any:
    return _context()._jvm.org.apache.hadoop.fs.Path(uri)


def hadoop_configuration() -> Any:
    return _context()._jsc.hadoopConfiguration()


def no_owner() -> Any:
    """The parent of a `Param` that is declared in a class."""
    from pyspark.ml.param import Params

    return Params._dummy()


def release(broadcast: "Broadcast[Any]") -> None:
    """Let go of a worker's copy of the value. Spark can read it again."""
    del broadcast._value


def _context() -> Any:
    if SparkContext._active_spark_context is None:
        raise StsError("A path on another file system needs a running Spark session. Start one.")
    return SparkContext._active_spark_context
