"""Every job through spark-submit.sh on a real standalone cluster: `make test-cluster`."""

import json
import subprocess
import time
from contextlib import ExitStack, suppress

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sts_spark
from sts_spark import Model
from sts_spark.kernels.strings import Strings
from sts_spark.model.folder import ModelFolder
from sts_spark.model.vectors import Vectors
from tests import invented
from tests.conftest import SMALL, run_job
from tests.search.tables import catalogues, tickets
from tests.spark.standalone import Cluster

pytestmark = pytest.mark.cluster
TRAINING = (*SMALL, "--units", "word,char3", "--shards", "3", "--shard-terms", "1", "--rounds", "2")
METHODS = "word_ic_unit,align,char3_sum,blend"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A corpus and pairs, each in 1 file and in 50, and the model that local mode makes."""
    folder = tmp_path_factory.mktemp("inputs")
    lines, (a, b) = invented.sentences(5000), invented.pairs(5000)
    table = pa.table(
        {"id": range(5000), "a": a, "b": b, "gold": [row[2] for row in invented.rated(5000)]}
    )
    for files in (1, 50):
        for kind in ("corpus", "pairs"):
            (folder / f"{kind}{files}").mkdir()
        for i in range(files):
            (folder / f"corpus{files}" / f"{i}.txt").write_text("\n".join(lines[i::files]), "utf-8")
            pq.write_table(
                table[i * 5000 // files :][: 5000 // files],
                folder / f"pairs{files}" / f"part-{i:02}.parquet",
            )
    assert run_job("train", folder / "corpus1", "--model", folder / "local", *TRAINING) == 0
    assert run_job("count-concepts", folder / "corpus1", "--model", folder / "local") == 0
    return folder


def assert_parts_equal_local(path, inputs, names):
    ours, local = ModelFolder(path).parts(), ModelFolder(inputs / "local").parts()
    assert {name: ours[name].digest for name in names} == {
        name: local[name].digest for name in names
    }


def test_the_executors_lack_the_project(cluster):
    def imports(name):
        command = [cluster.python, "-c", f"import {name}"]
        return (
            subprocess.run(
                command,
                env=cluster.environment,
                cwd=cluster.folder,
                capture_output=True,
                check=False,
            ).returncode
            == 0
        )

    assert imports("numba")
    assert not imports("sts_spark")


@pytest.mark.parametrize(("partitions", "kill"), [(1, False), (50, True)])
def test_vocabularies_and_scores_equal_local_modes(cluster, inputs, tmp_path, partitions, kill):
    settings = {"partitions": partitions, "kill_when": (lambda: True) if kill else None}
    corpus, pairs = inputs / f"corpus{partitions}", inputs / f"pairs{partitions}"
    cluster.run("vocab", corpus, "--model", tmp_path / "model", "--min-count", 2, **settings)
    assert_parts_equal_local(tmp_path / "model", inputs, ["word_vocabulary", "char3_vocabulary"])

    cluster.run(
        "score",
        pairs,
        "--model",
        inputs / "local",
        "--method",
        METHODS,
        "--out",
        tmp_path / "out",
        **settings,
    )
    scored = pq.read_table(tmp_path / "out").sort_by("id")
    assert scored["id"].to_pylist() == list(range(5000))
    for name, expected in (
        Model.load(inputs / "local").score_many(*invented.pairs(5000), METHODS).items()
    ):
        np.testing.assert_allclose(scored[name], expected, atol=1e-6, err_msg=name)


def test_searches_survive_a_lost_executor_with_the_local_result(cluster, tmp_path):
    (left, right), rows = catalogues(3000), tickets(20_000)
    for name, table in (("left", left), ("right", right), ("rows", rows)):
        (tmp_path / name).mkdir()
        for k in range(4):
            part = table[k * len(table) // 4 :][: len(table) // 4]
            pq.write_table(part, tmp_path / name / f"part-{k}.parquet")
    jobs = {
        ("match", tmp_path / "left", tmp_path / "right", "--columns", "name", "--one-to-one"): (
            sts_spark.match(left, right, "name", one_to_one=True)
        ),
        ("dedupe", tmp_path / "rows", "--columns", "text"): sts_spark.dedupe(rows, "text"),
    }

    def has_kept_blocks():
        return len(list(cluster.folder.glob("local/**/rdd_*"))) > 8

    for arguments, expected in jobs.items():
        out = ("--out", tmp_path / "out", "--overwrite")
        cluster.run(*arguments, *out, partitions=4, kill_when=has_kept_blocks)
        assert pq.read_table(tmp_path / "out").to_pylist() == expected.to_pylist()


def test_training_survives_a_lost_executor_with_the_same_vectors(cluster, inputs, tmp_path):
    def is_mid_training():
        return any(tmp_path.glob("model/.training-*/*.npy"))

    cluster.run(
        "train",
        inputs / "corpus50",
        "--model",
        tmp_path / "model",
        *TRAINING,
        partitions=4,
        kill_when=is_mid_training,
    )
    assert_parts_equal_local(tmp_path / "model", inputs, ["word_vectors", "char3_vectors"])


def test_the_other_spark_jobs_run(cluster, inputs, tmp_path):
    cluster.run("count-concepts", inputs / "corpus50", "--model", tmp_path / "model", partitions=4)
    assert_parts_equal_local(tmp_path / "model", inputs, ["concepts"])
    assert "after" in cluster.run("fit", inputs / "pairs1", "--model", tmp_path / "model")
    report = json.loads(
        cluster.run("evaluate", inputs / "pairs50", "--model", tmp_path / "model", "--json")
    )
    assert (report["results"][0]["pairs"], report["results"][0]["in_training_data"]) == (5000, True)
    assert "the" in cluster.run("stop-words", inputs / "pairs1").split()
    assert "char4_set" in cluster.run("demo", partitions=4)


def test_workers_share_a_gigabyte_of_vectors(tmp_path):
    """Four workers on one executor, each reading every row of the table."""
    rows, width = 2**18, 2**10
    words = np.char.add("w", np.arange(rows).astype(str))
    table = np.random.default_rng(0).random((rows, width), np.float32)
    (tmp_path / "pairs").mkdir()
    texts = [" ".join(some) for some in words.reshape(-1, 16)] * 20
    for i in range(4):
        pq.write_table(
            pa.table({"a": texts, "b": texts[::-1]}), tmp_path / "pairs" / f"part-{i}.parquet"
        )

    def peak_memory(size):
        vectors = Vectors(
            Strings.of(words[:size]), np.ones(size, np.int64), np.array(False), table[:size]
        )
        ModelFolder(tmp_path / "model").add({"word_vectors": (vectors, {})})
        arguments = (
            "score",
            tmp_path / "pairs",
            "--model",
            tmp_path / "model",
            "--method",
            "word_sum",
        )
        job, peak = (
            wide.start_job(*arguments, "--out", tmp_path / "out", "--overwrite", partitions=4),
            0,
        )
        while job.poll() is None:
            with suppress(psutil.NoSuchProcess):
                sizes = [process.memory_full_info().pss for _, process in wide.python_workers()]
                peak = max(peak, sum(sizes) * (len(sizes) >= 4))
            time.sleep(0.2)
        assert job.returncode == 0
        return peak

    (tmp_path / "wide").mkdir()
    with ExitStack() as stack:
        wide = Cluster(tmp_path / "wide", stack, workers=1, cores=4)
        idle, loaded = peak_memory(2), peak_memory(rows)
    print(f"Four workers: {idle >> 20} MB with no table, {loaded >> 20} MB with 1,024 MB")
    assert 0.8 * table.nbytes < loaded - idle < 1.3 * table.nbytes
