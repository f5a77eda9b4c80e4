import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from sts_spark import Model, cli, session
from tests import invented

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SMALL = ("--dimensions", "16", "--min-count", "2", "--epochs", "1", "--threads", "1")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def run_job(*arguments):
    with pytest.raises(SystemExit) as stopped:
        cli.main([str(argument) for argument in arguments])
    return stopped.value.code


@pytest.fixture(scope="session")
def spark():
    return session.start()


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
