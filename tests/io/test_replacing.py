import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest


@pytest.fixture
def score(tmp_path):
    (tmp_path / "in.csv").write_text("a,b\nx,y\n")
    return "score", tmp_path / "in.csv", "--method", "baseline", "--overwrite"


def test_an_output_is_replaced_only_on_request_and_on_success(job, refusal, tmp_path):
    (tmp_path / "good.csv").write_text("a,b\nx,y\n")
    (tmp_path / "bad.csv").write_text("a,b\nx\n")
    options = ("--method", "baseline", "--out", tmp_path / "out")
    job("score", tmp_path / "good.csv", *options)
    assert "--overwrite" in refusal("score", tmp_path / "good.csv", *options)
    refusal("score", tmp_path / "bad.csv", *options, "--overwrite")
    assert pq.read_table(tmp_path / "out").to_pylist() == [{"a": "x", "b": "y", "baseline": 0}]
    job("score", tmp_path / "good.csv", *options, "--overwrite")
    assert "no job wrote" in refusal(
        "score", tmp_path / "good.csv", "--out", tmp_path, "--overwrite"
    )


@pytest.mark.parametrize(
    "name", ["part-time-staff.xlsx", "_SUCCESS", "my.output.txt", "sub/.notes"]
)
@pytest.mark.parametrize("is_ours", [False, True])
def test_a_folder_with_a_users_file_is_never_replaced(job, refusal, score, tmp_path, name, is_ours):
    if is_ours:
        job(*score, "--out", tmp_path / "out")
    (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "out" / name).write_text("mine")
    assert "no job wrote" in refusal(*score, "--out", tmp_path / "out")
    assert (tmp_path / "out" / name).read_text() == "mine"


@pytest.mark.parametrize("option", ["--out", "--bad-rows"])
@pytest.mark.parametrize("name", ["in.csv", "link.csv"])
def test_no_result_replaces_an_input(refusal, score, tmp_path, option, name):
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    assert "would replace an input" in refusal(*score, option, tmp_path / name)
    assert (tmp_path / "in.csv").read_text() == "a,b\nx,y\n"


def test_two_results_do_not_share_a_path(refusal, score, tmp_path):
    assert "another output" in refusal(
        *score, "--out", tmp_path / "o.csv", "--bad-rows", tmp_path / "o.csv"
    )


@pytest.mark.parametrize("name", ["out.csv", "out"])
def test_what_is_replaced_keeps_its_permissions_and_links(job, way, score, tmp_path, name):
    job(*score, "--out", tmp_path / name, *way)
    (tmp_path / name).chmod(0o700)
    (tmp_path / f"link-{name}").symlink_to(tmp_path / name)
    job(*score, "--out", tmp_path / f"link-{name}", *way)
    assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o700
    assert (tmp_path / f"link-{name}").is_symlink()


def test_a_pipe_is_written_to(job, score, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as threads:
        received = threads.submit((tmp_path / "pipe").read_text)
        job(*score, "--out", tmp_path / "pipe")
    assert received.result() == "a,b,baseline\nx,y,0.0\n"
    assert (tmp_path / "pipe").is_fifo()


def test_a_place_that_cannot_be_written_is_refused_before_any_work(refusal, score, tmp_path):
    assert "Cannot write" in refusal(*score, "--out", tmp_path / "in.csv" / "out.csv")
    assert "Cannot write" in refusal(
        "import-ic", "missing", "--model", tmp_path / "in.csv" / "model"
    )
