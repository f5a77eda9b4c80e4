"""Starting Spark for a job: embedded, unless spark-submit has already chosen a master."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pyspark
from pyspark import SparkConf
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sts_spark.errors import StsError
from sts_spark.io.progress import Progress
from sts_spark.kernels import threads
from sts_spark.spark import pyspark_internals

_JAVAS = {(3, 5): (11, 17), (4, 0): (17, 21), (4, 2): (17, 25)}
"""The oldest and the newest that work, from each release of Spark on."""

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
    release = tuple(map(int, pyspark.__version__.split(".")[:2]))
    oldest, newest = _JAVAS[max(first for first in _JAVAS if first <= release)]
    advice = f"install Java {oldest} to {newest} and put it on PATH or in JAVA_HOME."
    if java is None:
        raise StsError(f"Spark needs Java and none was found: {advice}")
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', banner)
    if version is None or not oldest <= int(version[1]) <= newest:
        found = f"is version {version[1]}" if version else "does not run"
        raise StsError(f"Spark {pyspark.__version__} cannot use {java}, which {found}: {advice}")


def embedded_settings() -> dict[str, str]:
    """Local mode on every core that this process may use, reachable from this machine alone."""
    cores = threads.cores()
    heap_mb = min(1536 + 256 * cores, threads.memory_bytes() // 2**20 // 3)
    return {
        "spark.master": f"local[{cores}]",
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


def start(uses_tables: bool = False) -> SparkSession:
    """The session for this process's job. Whatever spark-submit was told wins over our defaults."""
    return SparkSession.getActiveSession() or _new_session(uses_tables)


def _new_session(uses_tables: bool) -> SparkSession:
    if "PYSPARK_GATEWAY_PORT" not in os.environ:  # spark-submit sets it.
        _launch_embedded()
    pyspark_internals.attach_to_jvm()
    conf = SparkConf()
    for key, value in _DEFAULTS.items():
        conf.setIfMissing(key, value)
    if uses_tables:  # Otherwise the catalog starts empty, whatever hive-site.xml says.
        conf.setIfMissing("spark.sql.catalogImplementation", "hive")
    spark = SparkSession.builder.config(conf=conf).getOrCreate()
    tracker = spark.sparkContext.statusTracker()
    threading.Thread(target=_show_progress, args=(tracker,), daemon=True).start()
    return spark


def _launch_embedded() -> None:
    check_java()
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    conf = SparkConf(loadDefaults=False).setAll(list(embedded_settings().items()))
    pyspark_internals.launch_jvm(conf, is_quiet=_LOG_LEVEL == "OFF")


def _show_progress(tracker: Any) -> None:
    watched, progress = None, Progress("tasks")
    with suppress(Exception):  # The session may stop under this thread at any time.
        while True:
            time.sleep(1)
            active = min(tracker.getActiveStageIds(), default=None)
            if active != watched:
                watched, progress = active, Progress("tasks")
            if active is not None:
                stage = tracker.getStageInfo(active)
                progress.show(stage.numCompletedTasks, stage.numTasks)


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


def is_connect(spark: SparkSession) -> bool:
    return type(spark).__module__.startswith("pyspark.sql.connect")


def is_local(spark: SparkSession) -> bool:
    return not is_connect(spark) and str(spark.sparkContext.master).split("[")[0] == "local"


def task_slots(spark: SparkSession) -> int:
    """A range has a partition for each, which tells it on Spark Connect too."""
    if not is_connect(spark):
        return spark.sparkContext.defaultParallelism
    return spark.range(1 << 16).select(F.spark_partition_id()).distinct().count()
