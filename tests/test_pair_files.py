import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_spark import Model
from sts_spark.limits import LONGEST_TEXT
from sts_spark.pairs.origins import DATASET, GOLD, ORDER, A, B
from sts_spark.pairs.reading import read_pairs
from sts_spark.pairs.request import PairRequest

ROWS = [
    ("007", "NA", "null", "0.5"),
    ("2", 'He said "no", twice', "two\nlines; and\ta tab", "4.25"),
    ("3", " café ", "back\\slash", "3"),
]
HEADER = ("id", "sentence1", "sentence2", "score")


def delimited(rows=ROWS, header=HEADER, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return out.getvalue()


def read(spark, *paths, columns=(A, B, GOLD), **options):
    request = PairRequest(list(map(str, paths)), **{"needs_gold": True, **options})
    with read_pairs(spark, request) as pairs:
        return [row[3:] for row in sorted(pairs.rows.select(*ORDER, *columns).collect())]


def written(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


SAVED = {
    "plain.csv": delimited().encode(),
    "excel.csv": delimited(delimiter=";", lineterminator="\r\n").encode("utf-8-sig"),
    "titled.csv": (
        "Our pairs,,,\n\n" + delimited([ROWS[0], (), ("",) * 4, *ROWS[1:]]) + "\n\n"
    ).encode(),
    "capitals.csv": delimited(
        header=("ID", "Sentence 1", "SENTENCE_2", "Score"), quoting=csv.QUOTE_ALL
    ).encode(),
    "tabs.tsv": delimited([ROWS[0], ("  ",), *ROWS[1:]], delimiter="\t").encode(),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "odd [1] 50%.csv": delimited().rstrip().encode(),
    "lines.jsonl": "\n\n".join(
        json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS
    ).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_alike_however_it_was_saved(spark, tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    assert read(spark, tmp_path / name) == [row[1:] for row in ROWS]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(spark, refusal, tmp_path, encoding):
    (tmp_path / "pairs.csv").write_text(delimited(), encoding)
    assert "--encoding" in refusal("score", tmp_path / "pairs.csv")
    assert read(spark, tmp_path / "pairs.csv", encoding=encoding) == [row[1:] for row in ROWS]


def test_a_stray_byte_beyond_the_head_is_refused_with_its_line(refusal, tmp_path):
    (tmp_path / "pairs.csv").write_bytes(b"a,b\n" + (b"x" * 500 + b",y\n") * 3000 + b"caf\xe9,y\n")
    assert "line 3002 is not UTF-8" in refusal(
        "score", tmp_path / "pairs.csv", "--method", "baseline"
    )


@pytest.mark.parametrize("header", ["", "score\ttext_a\ttext_b\n"])
def test_quotes_in_unquoted_tabs_are_text(spark, tmp_path, header):
    (tmp_path / "pairs.tsv").write_text(header + '1\t"open\t"whole"\n\tb\tshut"\n')
    assert read(spark, tmp_path / "pairs.tsv") == [('"open', '"whole"', "1"), ("b", 'shut"', "")]


def test_the_sts_benchmark_is_read_without_its_notes(spark, tmp_path):
    (tmp_path / "sts-dev.csv").write_text(
        "main\tMSRvid\t2012\t01\t1.6\ta, x\tb\nmain\tf\t2016\t02\t2\tc\td\tnote\tnote\n"
    )
    assert read(spark, tmp_path / "sts-dev.csv") == [("a, x", "b", "1.6"), ("c", "d", "2")]


def test_columns_by_position(job, tmp_path):
    (tmp_path / "bare.csv").write_text("x,p q,p\ny,r,s\n")
    job(
        "score",
        tmp_path / "bare.csv",
        "--columns",
        "2,3",
        "--method",
        "align",
        "--out",
        tmp_path / "out.csv",
    )
    assert [row[2:5] for row in written(tmp_path / "out.csv")[1:]] == [
        ["x", "p q", "p"],
        ["y", "r", "s"],
    ]


@pytest.fixture
def semeval(tmp_path):
    for year in ("2014", "2015"):
        folder = tmp_path / "sts" / year
        folder.mkdir(parents=True)
        (folder / "STS.input.news.txt").write_text(
            '"a dog\ta dog\tnote\tnote\nred\tblue\nx y\tx z\ncat\tcat\n'
        )
        (folder / "STS.input.news.ascii").write_text("twin\ttwin\n")
        (folder / "STS.gs.news.txt").write_text("4\n0\n2\n\n")
        (folder / "00-readme.txt").write_text("About\n")
    return tmp_path / "sts"


def test_the_official_layout_keeps_years_apart_and_unrated_pairs(spark, semeval):
    rows = read(spark, semeval, columns=(DATASET, A, GOLD))
    assert rows[:4] == [
        ("2014/news", *row) for row in [('"a dog', "4"), ("red", "0"), ("x y", "2"), ("cat", "")]
    ]
    assert [row[0] for row in rows[4:]] == ["2015/news"] * 4
    assert {row[0] for row in read(spark, semeval / "2014" / "*", columns=(DATASET,))} == {"news"}


@pytest.mark.parametrize("gold", ["4\n0\n2\n", "4\n0\n\n2\n\n"])
def test_a_gold_file_of_another_length_is_refused(refusal, semeval, gold):
    (semeval / "2015" / "STS.gs.news.txt").write_text(gold)
    message = refusal("evaluate", semeval, "--method", "baseline")
    assert f"STS.gs.news.txt has {gold.count(chr(10))} lines" in message


def test_a_submission_has_a_score_from_0_to_5_for_every_line(job, semeval, tmp_path):
    job("score", semeval, "--method", "baseline", "--format", "semeval", "--out", tmp_path / "run")
    assert (tmp_path / "run" / "2015" / "STS.output.news.txt").read_text().split() == [
        "2.500000",
        "0.000000",
        "2.500000",
        "5.000000",
    ]


def test_parallel_files_keep_blank_lines_and_must_match(spark, refusal, tmp_path):
    (tmp_path / "ref.en").write_text("a\tb\n\nc\n")
    (tmp_path / "hyp.en").write_text("x\ny\nz")
    files = tmp_path / "ref.en", tmp_path / "hyp.en"
    assert read(spark, *files, columns=(A, B), parallel=True, needs_gold=False) == [
        ("a\tb", "x"),
        ("", "y"),
        ("c", "z"),
    ]
    (tmp_path / "hyp.en").write_text("x\ny\n")
    assert "only one has a line 3" in refusal("score", *files, "--parallel", "--method", "baseline")


def test_parquet_parts_are_one_dataset_in_order_with_their_partitions(spark, tmp_path):
    for name, texts in {
        "k=1/part-0.parquet": ["a"],
        "k=2/part-0.parquet": ["b", "c"] * 500,
    }.items():
        (tmp_path / "my set" / name).parent.mkdir(parents=True)
        pq.write_table(
            pa.table({"question1": texts, "question2": texts}), tmp_path / "my set" / name
        )
    rows = read(spark, tmp_path / "my set", columns=(DATASET, A, "k"), needs_gold=False)
    assert rows == [("my set", "a", 1)] + [("my set", "b", 2), ("my set", "c", 2)] * 500


def test_a_catalog_table_is_read(spark):
    spark.createDataFrame(
        [("x", "y", True)], ["Text_A", "text_b", "is_duplicate"]
    ).createOrReplaceTempView("pairs")
    assert read(spark, "table:pairs") == [("x", "y", "true")]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_output_keeps_every_value_and_the_order(job, tmp_path, name):
    rows = [*ROWS, ("4", "#one\rtwo", "", ""), ("5", "x\r\ny", "\\", "")]
    (tmp_path / "in.csv").write_text(
        delimited(rows, ("i.d`", *HEADER[1:]), lineterminator="\r\n"), "utf-8", newline=""
    )
    job("score", tmp_path / "in.csv", "--method", "align,baseline", "--out", tmp_path / name)
    header, *out = written(tmp_path / name)
    assert header == ["i.d`", *HEADER[1:], "align", "baseline"]
    assert [tuple(row[:4]) for row in out] == rows
    assert [float(row[5]) for row in out] == Model.load().score(
        [r[1] for r in rows], [r[2] for r in rows], "baseline"
    ).tolist()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", name]


def test_json_keeps_types_nulls_and_late_keys(job, tmp_path):
    rows = [
        {"text_b": "x", "text_a": "x", "n": 1, "tags": ["=a"]},
        {"text_b": "y", "text_a": None, "n": 2, "late": True},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    job("score", tmp_path / "in.jsonl", "--method", "baseline", "--out", tmp_path / "out.jsonl")
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert list(first.items()) == [*rows[0].items(), ("late", None), ("baseline", 1)]
    assert second == rows[1] | {"tags": None, "baseline": None}


def test_formulas_are_defused_in_csv_alone(job, tmp_path):
    texts = ["=1+1", "@x", "-a", "+1+1", "-1.5", "a=b"]
    (tmp_path / "in.csv").write_text(
        delimited([(text, "x", "y") for text in texts], ("=h", "a", "b"))
    )
    for name in ("out.csv", "out.tsv"):
        job("score", tmp_path / "in.csv", "--method", "baseline", "--out", tmp_path / name)
    assert [row[0] for row in written(tmp_path / "out.csv")] == [
        "'=h",
        "'=1+1",
        "'@x",
        "'-a",
        "'+1+1",
        "-1.5",
        "a=b",
    ]
    assert [row[0] for row in written(tmp_path / "out.tsv")] == ["=h", *texts]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("in.csv", "a,b\nx,y\np,q,r\nx,y\n", "3 field"),
        ("in.csv", 'a,b\nx,y\n"p"q,r\nx,y\n', "quotes"),
        ("in.csv", f"a,b\nx,y\n{'p' * (LONGEST_TEXT + 1)},q\nx,y\n", "longer than the limit"),
        ("in.jsonl", '{"a":"x","b":"y"}\n\n{"a":\n{"a":"x","b":"y"}\n', "not valid JSON"),
    ],
    ids=["wide", "quotes", "long", "json"],
)
def test_a_bad_row_stops_the_job_or_is_set_aside(job, refusal, tmp_path, name, content, problem):
    (tmp_path / name).write_text(content)
    command = ("score", tmp_path / name, "--method", "baseline", "--out", tmp_path / "out.csv")
    message = refusal(*command)
    assert f"{name}, line 3" in message
    assert problem in message
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert "Set 1 bad row" in job(*command, "--bad-rows", tmp_path / "bad.jsonl").err
    assert len(written(tmp_path / "out.csv")) == 3
    assert json.loads((tmp_path / "bad.jsonl").read_text())["row"] == content.split("\n")[2]


def test_an_overlong_parquet_row_is_named(refusal, tmp_path):
    pq.write_table(
        pa.table({"a": ["x", "x" * (LONGEST_TEXT + 1)], "b": ["y", "y"]}), tmp_path / "in.parquet"
    )
    assert "in.parquet, row 2: a text is longer" in refusal(
        "score", tmp_path / "in.parquet", "--out", tmp_path / "out"
    )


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


def test_unknown_columns_are_listed(refusal, tmp_path):
    (tmp_path / "in.csv").write_text("first;second;worth\nx;y;1\n")
    assert "'first', 'second', 'worth'" in refusal("score", tmp_path / "in.csv")
    assert "--gold" in refusal("evaluate", tmp_path / "in.csv", "--columns", "FIRST,second")
    (tmp_path / "in.tsv").write_text("id\tfirst\tsecond\n1\tx\ty\n2\tx\ty\n")
    assert "'id', 'first', 'second'" in refusal("score", tmp_path / "in.tsv")
    assert "does not exist" in refusal("score", tmp_path / "nowhere.csv")


def test_the_public_files_are_read_whole(spark, data):
    for folder in ("pair-formats", "sts-tsv"):
        files = [path for path in (data / folder).rglob("*") if path.is_file()]
        lines = sum(path.read_bytes().count(b"\n") - path.name.startswith("SICK") for path in files)
        assert len(read(spark, data / folder, columns=(DATASET,))) == lines
