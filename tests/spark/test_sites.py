"""What managed clusters bring: their own settings, Pythons, catalogs and object stores."""

import json
import venv
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_spark import Model
from tests import invented
from tests.conftest import SMALL
from tests.spark.standalone import Cluster, object_store_classes

pytestmark = pytest.mark.cluster
PAIRS = invented.pairs(200)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its executors have an empty kernel cache."""
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as stack:
        yield Cluster(folder, stack, worker_environment={"NUMBA_CACHE_DIR": str(folder / "cache")})


@pytest.fixture
def pairs(tmp_path):
    pq.write_table(pa.table(PAIRS, ["a", "b"]), tmp_path / "pairs.parquet")
    return tmp_path / "pairs.parquet"


def site(folder, **settings):
    lines = (f"spark.{key.replace('_', '.')} {value}" for key, value in settings.items())
    (folder / "spark-defaults.conf").write_text("\n".join(lines))
    return {"SPARK_CONF_DIR": str(folder)}


def events(folder):
    files = (file for file in folder.rglob("[!.]*") if file.is_file())
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def logging_to(folder):
    folder.mkdir()
    return {"eventLog_enabled": "true", "eventLog_dir": folder, "eventLog_compress": "false"}


def assert_scored(out):
    np.testing.assert_allclose(pq.read_table(out)["blend"], Model.load().score(*PAIRS), atol=1e-6)


def test_a_sites_defaults_survive_and_executors_compile_nothing(cluster, pairs, tmp_path):
    defaults = site(
        tmp_path,
        **logging_to(tmp_path / "log"),
        pyspark_python=cluster.python,
        driver_memory="700m",
    )
    cluster.run("score", pairs, "--out", tmp_path / "out", environment=defaults)
    assert_scored(tmp_path / "out")
    used = next(e["Spark Properties"] for e in events(tmp_path / "log") if "Spark Properties" in e)
    assert used["spark.driver.memory"] == "2g"
    assert (cluster.folder / "cache" / "kernels").is_dir()
    assert not list(cluster.folder.glob("cache/kernels/*.kernel"))


def test_a_packed_environment_serves_workers_that_lack_the_dependencies(cluster, pairs, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    bare = {"PYSPARK_PYTHON": str(tmp_path / "bare" / "bin" / "python")}
    arguments = ("score", pairs, "--out", tmp_path / "out")
    assert cluster.start_job(*arguments, environment=bare).wait(300) == 1
    cluster.run(*arguments, options=["--pack-env"], environment=bare)
    assert_scored(tmp_path / "out")


def test_each_shard_is_a_task_that_a_later_executor_could_take(cluster, corpus, tmp_path):
    """The cluster has four cores at most, and none when the job starts."""
    defaults = site(
        tmp_path,
        **logging_to(tmp_path / "log"),
        dynamicAllocation_enabled="true",
        dynamicAllocation_shuffleTracking_enabled="true",
        executor_cores=1,
    )
    shards = ("--units", "word", "--shards", 7, "--shard-terms", 1, "--rounds", 1)
    cluster.run(
        "train", corpus, "--model", tmp_path / "model", *SMALL, *shards, environment=defaults
    )
    stages = [event["Stage Info"] for event in events(tmp_path / "log") if "Stage Info" in event]
    assert 7 in [stage["Number of Tasks"] for stage in stages if "MapInArrow" in str(stage)]


def test_a_hive_table_outlives_the_job_that_wrote_it(cluster, pairs, tmp_path):
    defaults = site(tmp_path, sql_warehouse_dir=tmp_path / "warehouse")
    cluster.run("score", pairs, "--method", "align", "--out", "table:saved", environment=defaults)
    cluster.run("score", "table:saved", "--out", tmp_path / "out", environment=defaults)
    assert_scored(tmp_path / "out")
    assert (cluster.folder / "metastore_db").is_dir()


def test_a_job_killed_while_it_commits_to_a_store_leaves_the_old_result(cluster, pairs, tmp_path):
    classes, out = object_store_classes(tmp_path / "classes"), f"s3a://bucket{tmp_path}/out"
    defaults = site(
        tmp_path,
        hadoop_fs_s3a_impl="ObjectStore",
        driver_extraClassPath=classes,
        executor_extraClassPath=classes,
    )
    cluster.run("score", pairs, "--out", out, environment=defaults)
    halt = ["--driver-java-options", "-Dstore.halt.on=/out/_SUCCESS"]
    again = ("score", pairs, "--method", "align", "--out", out, "--overwrite")
    assert cluster.start_job(*again, options=halt, environment=defaults).wait(300) == 137
    assert (tmp_path / "out" / "_COMMITTING").exists()
    assert_scored(tmp_path / "out")
    cluster.run(*again, environment=defaults)
    assert pq.read_table(tmp_path / "out").column_names == ["a", "b", "align"]
