import gzip
import json

import numpy as np
import pyarrow.parquet as pq
import pytest

from sts_spark import Model
from sts_spark.spark.pyspark_internals import hadoop_configuration
from tests import invented
from tests.io.test_writing import TYPED
from tests.table_files import ROWS, delimited, written


@pytest.fixture
def far(spark, tmp_path):  # noqa: ARG001
    """The test's folder, as another file system."""
    name = tmp_path.name.replace("_", "")
    hadoop_configuration().set(f"fs.viewfs.mounttable.{name}.link./disk", f"file:{tmp_path}")
    return f"viewfs://{name}/disk"


def test_models_corpora_and_outputs_can_be_on_another_file_system(
    job,
    far,
    corpus,
    rated,
    tmp_path,
):
    (tmp_path / "corpus.txt").write_bytes(corpus.read_bytes())
    job(
        "train",
        f"{far}/corp*.txt",
        "--model",
        f"{far}/model",
        "--units",
        "char2",
        "--dimensions",
        8,
        "--rounds",
        2,
    )
    for _ in range(2):
        job(
            "score",
            f"{far}/{rated.name}",
            "--model",
            f"{far}/model",
            "--method",
            "char2_set",
            "--out",
            f"{far}/out.jsonl",
            "--overwrite",
        )
    scores = [
        json.loads(line)["char2_set"]
        for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    ]
    np.testing.assert_allclose(
        scores, Model.load(tmp_path / "model").score(*invented.pairs(120), "char2_set"), atol=1e-6
    )


def test_text_is_streamed_whole_and_written_in_parts(job, far, tmp_path):
    (tmp_path / "in 1.csv.gz").write_bytes(gzip.compress(delimited().encode()))
    err = job(
        "score",
        f"{far}/in 1.csv.gz",
        "--method",
        "baseline",
        "--out",
        f"{far}/out",
        "--format",
        "csv",
    ).err
    (part,) = (tmp_path / "out").glob("part-*.csv")
    assert [tuple(row[:4]) for row in written(part)[1:]] == ROWS
    assert "Wrote 3 row" in err


@pytest.mark.parametrize(
    ("dropped", "through_driver"),
    [([], 2), (["time", "nothing"], 1), (["time", "nothing", "nano", "zoned", "span", "huge"], 0)],
)
def test_parquet_keeps_its_types_through_spark_or_else_the_driver(
    job, far, tmp_path, dropped, through_driver
):
    pq.write_table(TYPED.drop_columns(dropped), tmp_path / "in.parquet")
    err = job("score", f"{far}/in.parquet", "--method", "baseline", "--out", f"{far}/out").err
    before, after = pq.read_table(tmp_path / "in.parquet"), pq.read_table(tmp_path / "out")
    assert err.count("Spark cannot carry") == through_driver
    assert after.drop_columns(["b", "baseline"]) == before.drop_columns("b")
    assert after["b"].to_pylist() == ["x", "z"]
