"""On a file system with S3A's rules, with the job dying at each change that it makes."""

from itertools import count

import pytest
from py4j.protocol import Py4JJavaError

from sts_spark import Model, StsError
from sts_spark.io import listing, output_folder, storage
from sts_spark.lexicon.paraphrases import parse_ppdb
from sts_spark.model.folder import ModelFolder
from sts_spark.spark.pyspark_internals import hadoop_configuration
from tests.conftest import SMALL
from tests.spark.standalone import object_store_classes

FOR_EVER = 2**31 - 1


@pytest.fixture(scope="module")
def allow(spark, tmp_path_factory):
    """Mounts the store, and returns the way to say how many more changes it takes."""
    jvm, gateway = spark._jvm, spark.sparkContext._gateway
    urls = gateway.new_array(jvm.java.net.URL, 1)
    urls[0] = jvm.java.net.URL(f"file:{object_store_classes(tmp_path_factory.mktemp('jar'))}/")
    configuration = hadoop_configuration()
    configuration.setClassLoader(jvm.java.net.URLClassLoader(urls, configuration.getClassLoader()))
    configuration.set("fs.s3a.impl", "ObjectStore")
    return storage.locate("s3a://bucket/")._system.allow


def deaths(allow, work):
    """Do the work, dying one change later each time, until it gets through."""
    for changes in count():
        allow(changes)
        try:
            work()
            return
        except (Py4JJavaError, StsError):
            pass
        finally:
            allow(FOR_EVER)
        yield changes


def test_an_output_is_always_the_old_one_or_the_new(allow, tmp_path):
    target = storage.locate(f"s3a://bucket{tmp_path}/out")

    def write(text):
        with output_folder.replaced(target) as draft:
            for part in ("part-0.csv", "part-1.csv"):
                with (draft / part).written() as file:
                    file.write_text(text)

    def content():
        return [file.location.read() for file in listing.files_in(target)]

    write("old")
    seen = set()
    for _ in deaths(allow, lambda: write("newer")):
        seen.add(tuple(content()))
        write("old")
    assert seen == {(b"old", b"old"), (b"newer", b"newer")}
    assert content() == [b"newer"] * 2


def test_a_model_is_always_the_old_one_or_the_new(allow, tmp_path):
    path = f"s3a://bucket{tmp_path}/model"

    def store(partner):
        ModelFolder(path).add({"paraphrases": (parse_ppdb([f"blick {partner}"], "list"), {})})

    store("wug")
    seen = set()
    for _ in deaths(allow, lambda: store("dax")):
        seen.add(tuple(Model.load(path).score("blick", ["wug", "dax"], "align")))
        store("wug")
    assert seen == {(1, 0), (0, 1)}


@pytest.mark.usefixtures("allow")
def test_jobs_replace_what_is_there_and_check_first(job, refusal, corpus, rated, tmp_path):
    store = f"s3a://bucket{tmp_path}"
    train = ("train", corpus, "--units", "char2", *SMALL, "--rounds", 2, "--model")
    job(*train, f"{store}/model")
    for _ in range(2):
        score = ("score", rated, "--model", f"{store}/model", "--method", "char2_sum")
        job(*score, "--out", f"{store}/out.csv", "--overwrite")
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 121
    assert "Access Denied" in refusal(*train, f"{store}/read-only/model")
