import functools
import hashlib
import http.server
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from sts_spark import Model, cli
from sts_spark.cli import download
from sts_spark.io import progress
from tests import invented
from tests.table_files import delimited

ROOT = Path(__file__).parents[2]


def test_evaluate_weights_datasets_by_their_pairs_and_tests_the_difference(job, rated):
    report = json.loads(
        job("evaluate", rated, "--method", "baseline,word_sum", "--by", "part", "--json").out
    )
    a, b, gold = map(np.array, zip(*invented.rated(120), strict=True))
    scores, is_big = Model.load().score(a, b, "baseline"), np.arange(120) % 4 > 0
    big, small = (stats.pearsonr(scores[rows], gold[rows]).statistic for rows in (is_big, ~is_big))
    assert [(r["dataset"], r["pairs"], r["pearson"]) for r in report["results"][:2]] == [
        ("big", 90, round(big, 5)),
        ("small", 30, round(small, 5)),
    ]
    assert report["weighted_mean"]["baseline"] == round(0.75 * big + 0.25 * small, 5)
    (test,) = report["comparisons"]
    assert (test["method"], test["against"]) == ("word_sum", "baseline")
    assert test["p_value"] < 0.05
    assert report["coverage"] > 0.8
    assert report["pooled"]["baseline"] == {
        "pearson": round(stats.pearsonr(scores, gold).statistic, 5),
        "spearman": round(stats.spearmanr(scores, gold).statistic, 5),
    }


def test_gold_may_be_written_in_several_ways_but_not_any(job, refusal, tmp_path):
    (tmp_path / "in.csv").write_text("a;b;label\nx;x;Yes\nx;y;0\nx y;x z;0,5\nx;x;NA\n;;1,5\n")
    (row,) = json.loads(job("evaluate", tmp_path / "in.csv", "--method", "baseline", "--json").out)[
        "results"
    ]
    assert (row["pairs"], row["pearson"]) == (3, 1)
    (tmp_path / "in.csv").write_text("a;b;label\nx;x;1\nx;y;high\n")
    assert "in.csv, line 3: the gold score 'high'" in refusal(
        "evaluate", tmp_path / "in.csv", "--method", "baseline"
    )


def test_the_baseline_gives_the_tasks_published_figures(job, data):
    report = json.loads(
        job("evaluate", data / "sts" / "2016", "--method", "baseline", "--json").out
    )
    assert [row["pearson"] for row in report["results"]] == [
        0.41133,
        0.54073,
        0.69601,
        0.82615,
        0.03844,
    ]
    assert report["weighted_mean"] == {"baseline": 0.51334}


def test_the_report_is_self_contained_and_escapes_text(job, tmp_path):
    rows = [
        (f"<script>alert({i})</script> {a}", b, gold, "<img src=x>")
        for i, (a, b, gold) in enumerate(invented.rated(30))
    ]
    (tmp_path / "in.csv").write_text(delimited(rows, ("a", "b", "gold", "set")), "utf-8")
    job(
        "evaluate",
        tmp_path / "in.csv",
        "--by",
        "set",
        "--method",
        "align,blend",
        "--report",
        tmp_path / "report.html",
    )
    page = (tmp_path / "report.html").read_text("utf-8")
    assert not re.search("<script|<img|https?:", page)
    assert "&lt;img src=x&gt;" in page
    assert page.count("<svg") == 2
    assert page.count("<article>") == 12


def test_a_small_result_is_printed_with_a_warning_for_unknown_words(job, tmp_path):
    (tmp_path / "in.csv").write_text("a,b\nсобака бежит\x1b[2J,собака спит\n", "utf-8")
    outcome = job("score", tmp_path / "in.csv", "--method", "baseline")
    assert re.search(r"\| собака бежит\\x1b\[2J +\| собака спит +\| +0.5000 \|", outcome.out)
    assert "knows only 0%" in outcome.err


@pytest.mark.parametrize("method", ["blend", "align", "word_ic", "baseline"])
def test_explain_shows_the_score_links_and_unknown_words(job, method):
    a, b = "She bought a qzxv car.", "She purchased an automobile."
    out = job("explain", a, b, "--method", method).out
    assert out.startswith(f"{method}: {Model.load().score([a], [b], method)[0]:.4f}")
    assert re.search(r"\| bought .*\| purchased +\| paraphrase", out)
    assert "Unknown words: qzxv" in out


def test_stop_words_are_derived_by_document_frequency_and_used(job, tmp_path):
    (tmp_path / "in.csv").write_text("a,b\nInvoice cat cat cat,invoice dog\ninvoice cow,pig dog\n")
    job("stop-words", tmp_path / "in.csv", "--share", "0.5", "--out", tmp_path / "stop.txt")
    assert (tmp_path / "stop.txt").read_text() == "invoice\ndog\n"
    assert job(
        "explain",
        "invoice cat",
        "invoice cow",
        "--method",
        "align",
        "--stop-words",
        tmp_path / "stop.txt",
    ).out.startswith("align: 0.0")


@pytest.fixture
def mirror(tmp_path):
    (tmp_path / "served" / "2016").mkdir(parents=True)
    (tmp_path / "served" / "2016" / "set.tsv").write_bytes(b"1\ta\tb\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_download_checks_what_it_fetches_and_fetches_once(
    job, refusal, mirror, tmp_path, monkeypatch
):
    command = ("download", "--to", tmp_path / "sts", "--mirror", mirror)
    assert "Could not fetch" in refusal(*command)
    monkeypatch.setattr(download, "checksums", lambda: {"2016/set.tsv": "0" * 64})
    assert "checksum" in refusal(*command)
    monkeypatch.setattr(
        download, "checksums", lambda: {"2016/set.tsv": hashlib.sha256(b"1\ta\tb\n").hexdigest()}
    )
    assert "its own licence" in job(*command).err
    (tmp_path / "served" / "2016" / "set.tsv").unlink()
    assert job(*command).out == f"{tmp_path / 'sts'}\n"


def test_the_checksums_are_those_of_the_public_sets(data):
    files = (data / "sts-tsv").glob("*/*")
    assert download.checksums() == {
        f"{f.parent.name}/{f.name}": hashlib.sha256(f.read_bytes()).hexdigest() for f in files
    }


def test_reproduce_prints_both_papers_and_never_borrows_vectors(job, data, tmp_path):
    job("export-ic", tmp_path / "ic.dat")
    job("import-ic", tmp_path / "ic.dat", "--model", tmp_path / "model")
    out = job("reproduce", data / "sts-tsv", "--model", tmp_path / "model").out
    assert out.count("### ") == 7
    assert re.search(r"answer-answer +\| 1,572 \(1,572\) \| +254 \(254\)", out)
    assert re.search(r"word_sum +\| n/a \(0.489\)", out)
    assert re.search(r"align_lccw .* 0\.7\d\d \(0.730\) \|", out)


def test_every_job_has_an_entry_script_and_help_with_an_example(capsys):
    assert {path.stem.replace("_", "-") for path in (ROOT / "jobs").glob("*.py")} == set(cli.JOBS)
    for name in cli.JOBS:
        with pytest.raises(SystemExit):
            cli.main([name, "--help"])
        assert f"example:\n  sts-spark {name}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "none was found"),
        ('echo java version \\"1.8.0\\" >&2', "is version 8"),
        ('echo java version \\"99\\" >&2', "is version 99"),
    ],
)
def test_a_missing_or_old_java_gets_one_sentence(tmp_path, script, message):
    if script:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin" / "java").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / "java").chmod(0o755)
    environment = os.environ | {"JAVA_HOME": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-m", "sts_spark", "demo"],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.spark
def test_spark_submit_ships_the_package_and_scores(rated, model, model_path, tmp_path):
    command = [
        ROOT / "spark-submit.sh",
        "--conf",
        "spark.sql.shuffle.partitions=3",
        "score",
        rated,
        "--model",
        model_path,
    ]
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable}
    subprocess.run(
        [*command, "--method", "word_sum", "--out", "out.jsonl"],
        cwd=tmp_path,
        env=environment,
        check=True,
    )
    scores = [
        json.loads(line)["word_sum"]
        for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    ]
    np.testing.assert_allclose(scores, model.score(*invented.pairs(120), "word_sum"), atol=1e-6)


def test_worded_labels_need_the_one_that_means_yes(job, refusal, way, tmp_path):
    (tmp_path / "in.csv").write_text("label,a,b\nsame,x,x\nother,x,y\n,x,y\nSame,x y,x z\n")
    command = ("evaluate", tmp_path / "in.csv", "--method", "baseline", "--json", *way)
    assert "--positive" in refusal(*command)
    assert "No pair has the label 'sme'" in refusal(*command, "--positive", "sme")
    (row,) = json.loads(job(*command, "--positive", "same").out)["results"]
    assert (row["pairs"], row["pearson"]) == (
        3,
        round(stats.pearsonr([1, 0, 1], [1, 0, 0.5])[0], 5),
    )


@pytest.mark.spark
@pytest.mark.parametrize(
    "command",
    [
        "score --method all",
        "score --method all --out OUT.csv",
        "score --format semeval --out OUT.txt",
        "evaluate --method align,blend --by part --json --report OUT.html",
        "stop-words --share 0.1",
        "fit --model OUT",
    ],
)
def test_a_job_gives_the_same_output_both_ways(job, rated, tmp_path, command):
    name, *options = command.replace("OUT", str(tmp_path / "out")).split()
    outcomes = []
    for way in ([], ["--spark"]):
        outcome = job(name, rated, *options, "--overwrite", *way)
        files = [path for top in tmp_path.glob("out*") for path in [top, *top.rglob("*")]]
        said = [line for line in outcome.err.splitlines() if not line.startswith("Compiling")]
        outcomes.append(
            (outcome.out, said, {path: path.read_bytes() for path in files if path.is_file()})
        )
    assert outcomes[0] == outcomes[1]


def test_small_work_needs_no_java_and_survives_an_ascii_locale(tmp_path):
    (tmp_path / "in.csv").write_text("a,b\ncafé,cafe\n", "utf-8")
    environment = os.environ | {"JAVA_HOME": str(tmp_path), "PYTHONIOENCODING": "ascii"}
    command = [
        sys.executable,
        "-m",
        "sts_spark",
        "score",
        tmp_path / "in.csv",
        "--method",
        "baseline",
    ]
    assert "| caf\\xe9 | cafe |" in subprocess.check_output(command, env=environment, text=True)


def test_wide_characters_line_up(job, tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n股票大跌,x\nabcde\u0301,y\n", "utf-8")
    lines = job("score", tmp_path / "in.csv", "--method", "baseline").out.splitlines()
    assert [line.split("|")[1] for line in lines[2:]] == [" 股票大跌 ", " abcde\u0301    "]


def test_long_work_shows_its_rate(job, rated, monkeypatch):
    monkeypatch.setitem(progress._SECONDS_BETWEEN_LINES, False, 0)
    assert re.search(r"120 rows in 0 s, [\d,]+ a second", job("score", rated).err)
