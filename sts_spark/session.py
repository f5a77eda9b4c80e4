"""Starting Spark for a job: embedded, unless spark-submit has already chosen a master."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from sts_spark.errors import StsError
from sts_spark.progress import show_progress

OLDEST_JAVA = 17

_LOG_LEVEL = os.environ.get("STS_SPARK_LOG", "OFF").upper()
"""Spark's own log is off by default, because a job reports its failure in one message."""

_DEFAULTS = {
    "spark.app.name": "sts-spark",
    "spark.log.level": _LOG_LEVEL,
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    "spark.driver.maxResultSize": "0",
}


def check_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which(os.path.join(home, "bin", "java") if home else "java")
    advice = f"install Java {OLDEST_JAVA} or later and put it on PATH or in JAVA_HOME."
    if java is None:
        raise StsError(f"Spark needs Java and none was found: {advice}")
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', banner)
    if version is None or int(version[1]) < OLDEST_JAVA:
        found = f"is version {version[1]}" if version else "does not run"
        raise StsError(f"Spark needs a newer Java than {java}, which {found}: {advice}")


def embedded_settings() -> dict[str, str]:
    """Local mode on every core, reachable from this machine alone."""
    cores = os.cpu_count() or 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    heap_mb = min(1536 + 256 * cores, memory // 2**20 // 3)
    return {
        "spark.master": "local[*]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": f"{heap_mb}m",
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.memory.fraction": "0.4",
        "spark.broadcast.compress": "false",
        "spark.shuffle.compress": "false",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": str(2 * cores),
    }


@cache
def start() -> SparkSession:
    """The session for this process's job. Whatever spark-submit was told wins over our defaults."""
    if "PYSPARK_GATEWAY_PORT" not in os.environ:  # spark-submit sets it.
        _launch_embedded()
    SparkContext._ensure_initialized()
    conf = SparkConf()
    for key, value in _DEFAULTS.items():
        conf.setIfMissing(key, value)
    spark = SparkSession.builder.config(conf=conf).getOrCreate()
    show_progress(spark)
    return spark


def _launch_embedded() -> None:
    check_java()
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    conf = SparkConf(loadDefaults=False).setAll(list(embedded_settings().items()))
    quiet = {"stderr": subprocess.DEVNULL} if _LOG_LEVEL == "OFF" else {}
    SparkContext._ensure_initialized(gateway=launch_gateway(conf, quiet))


@contextmanager
def configured(spark: SparkSession, settings: dict[str, str]) -> Iterator[None]:
    """Change settings of a job's own session for the length of a block."""
    before = {key: spark.conf.get(key, None) for key in settings}
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        yield
    finally:
        for key, old in before.items():
            if old is None:
                spark.conf.unset(key)
            else:
                spark.conf.set(key, old)
