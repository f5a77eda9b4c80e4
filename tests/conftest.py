import os
import pkgutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import sts_spark
from sts_spark import Model, cli
from sts_spark.kernels.compiler import KERNELS
from tests import invented
from tests.table_files import delimited

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SMALL = ("--dimensions", "16", "--min-count", "2", "--epochs", "1", "--threads", "1")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def pytest_addoption(parser):
    parser.addoption("--every-kernel", action="store_true", help="fail unless every kernel ran")


def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames or item.path.parent.name == "spark":
            item.add_marker("spark")


@pytest.fixture(scope="session", autouse=True)
def _every_kernel_runs(request):
    yield
    if request.config.getoption("--every-kernel"):
        for module in pkgutil.walk_packages(sts_spark.__path__, "sts_spark."):
            if module.name != "sts_spark.__main__":
                pkgutil.resolve_name(module.name)
        assert [name for name, versions in KERNELS.items() if not versions] == []


def run_job(*arguments):
    with pytest.raises(SystemExit) as stopped:
        cli.main([str(argument) for argument in arguments])
    return stopped.value.code


@pytest.fixture(scope="session")
def spark():
    from sts_spark.spark import session

    return session.start()


@pytest.fixture(
    params=[
        pytest.param([], id="local"),
        pytest.param(["--spark"], id="spark", marks=pytest.mark.spark),
    ]
)
def way(request):
    """The arguments that run a job in this process, or on Spark."""
    return request.param


@pytest.fixture
def job(capsys):
    """Run a command line in this process, and require that it succeeds."""

    def run(*arguments):
        outcome = Outcome(run_job(*arguments), *capsys.readouterr())
        assert outcome.code == 0, outcome.err
        return outcome

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command line that must fail, and return its one-line message."""

    def run(*arguments):
        assert run_job(*arguments) == 1
        out, err = capsys.readouterr()
        assert not out
        assert "Traceback" not in err
        assert err.splitlines()[-1].startswith("sts-spark: ")
        return err.splitlines()[-1]

    return run


@pytest.fixture
def rated(tmp_path):
    rows = [(*row, "big" if i % 4 else "small") for i, row in enumerate(invented.rated(120))]
    (tmp_path / "rated.csv").write_text(
        delimited(rows, ("text_a", "text_b", "gold", "part")), "utf-8"
    )
    return tmp_path / "rated.csv"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text("\n".join(invented.sentences(1500)) + "\n", encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def model_path(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "model"
    assert run_job("train", corpus, "--model", path, *SMALL) == 0
    return path


@pytest.fixture(scope="session")
def model(model_path):
    return Model.load(model_path)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("STS_SPARK_DATA"):
        pytest.skip("needs public data: set STS_SPARK_DATA")
    return Path(os.environ["STS_SPARK_DATA"])


@pytest.fixture(scope="session")
def wordnet():
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        pytest.skip("needs NLTK's data: see `make lexicon`")
    return wordnet
