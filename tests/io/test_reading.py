import csv
import gzip
import io
import json
import subprocess
import sys
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_spark import StsError
from sts_spark.io.corpora.survey import survey
from sts_spark.io.tables.request import TableRequest
from sts_spark.io.tables.table import open_table
from sts_spark.local.runner import Runner
from sts_spark.spark import session
from sts_spark.spark.catalog import CatalogReader
from sts_spark.spark.runner import SparkRunner
from sts_spark.text.inputs import LONGEST_TEXT
from tests.table_files import HEADER, ROWS, delimited, written

DATASET, A, B, GOLD = "<dataset>", "<a>", "<b>", "<gold>"
SENTENCES = [
    ("Ice floats on water.", "Ice is light."),
    ("Bees make honey.", "Tides follow the moon."),
]


@pytest.fixture
def read(way, tmp_path):
    def rows(*paths, show=(A, B, GOLD), needs_gold=True, **options):
        others = {"gold": None} if needs_gold else {}
        request = TableRequest(list(map(str, paths)), others=others, **options)
        table = open_table(request, tmp_path, None)
        runner = SparkRunner(session.start(), table) if way else Runner(table)

        def work(batch):
            roles = {A: batch.texts[0], B: batch.texts[-1], GOLD: batch.others.get("gold")}
            known = batch.columns | roles | {DATASET: pa.repeat(batch.dataset, batch.size)}
            return list(zip(*(known[name].to_pylist() for name in show), strict=True))

        return [row for some in runner.stream(work) for row in some]

    return rows


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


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
    "at 10:30.csv": delimited().encode(),
    "_hidden.csv": delimited().encode(),
    "old-mac.csv": delimited(lineterminator="\r", quoting=csv.QUOTE_ALL).encode(),
    "twice.csv": (delimited(ROWS[:2]) + delimited(ROWS[2:])).encode(),
    "array.json": json.dumps(
        [dict(zip(HEADER, row, strict=True)) for row in ROWS], indent=1
    ).encode(),
    "book.xlsx": workbook(notes=[["About"]], pairs=[["Our pairs"], [], HEADER, *ROWS]),
    "lines.jsonl": "\n\n".join(
        json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS
    ).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_alike_however_it_was_saved(read, tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    assert read(tmp_path / name) == [row[1:] for row in ROWS]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(read, refusal, tmp_path, encoding):
    (tmp_path / "pairs.csv").write_text(delimited(), encoding)
    assert "--encoding" in refusal("score", tmp_path / "pairs.csv")
    assert read(tmp_path / "pairs.csv", encoding=encoding) == [row[1:] for row in ROWS]


def test_a_stray_byte_beyond_the_head_is_refused_with_its_line(refusal, tmp_path):
    (tmp_path / "pairs.csv").write_bytes(b"a,b\n" + (b"x" * 500 + b",y\n") * 3000 + b"caf\xe9,y\n")
    assert "line 3002 is not UTF-8" in refusal(
        "score", tmp_path / "pairs.csv", "--method", "baseline"
    )


@pytest.mark.parametrize("header", ["", "score\ttext_a\ttext_b\n"])
def test_quotes_in_unquoted_tabs_are_text(read, tmp_path, header):
    (tmp_path / "pairs.tsv").write_text(header + '1\t"open\t"whole"\n\tb\tshut"\n')
    assert read(tmp_path / "pairs.tsv") == [('"open', '"whole"', "1"), ("b", 'shut"', "")]


def test_the_sts_benchmark_is_read_without_its_notes(read, tmp_path):
    (tmp_path / "sts-dev.csv").write_text(
        "main\tMSRvid\t2012\t01\t1.6\ta, x\tb\nmain\tf\t2016\t02\t2\tc\td\tnote\tnote\n"
    )
    assert read(tmp_path / "sts-dev.csv") == [("a, x", "b", "1.6"), ("c", "d", "2")]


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


def test_the_official_layout_keeps_years_apart_and_unrated_pairs(read, semeval):
    rows = read(semeval, show=(DATASET, A, GOLD))
    assert rows[:4] == [
        ("2014/news", *row) for row in [('"a dog', "4"), ("red", "0"), ("x y", "2"), ("cat", "")]
    ]
    assert [row[0] for row in rows[4:]] == ["2015/news"] * 4
    assert {row[0] for row in read(semeval / "2014" / "*", show=(DATASET,))} == {"news"}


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


def test_parallel_files_keep_blank_lines_and_must_match(read, refusal, tmp_path):
    (tmp_path / "ref.en").write_text("a\tb\n\nc\n")
    (tmp_path / "hyp.en").write_text("x\ny\nz")
    files = tmp_path / "ref.en", tmp_path / "hyp.en"
    assert read(*files, show=(A, B), parallel=True, needs_gold=False) == [
        ("a\tb", "x"),
        ("", "y"),
        ("c", "z"),
    ]
    (tmp_path / "hyp.en").write_text("x\ny\n")
    assert "only one has a line 3" in refusal("score", *files, "--parallel", "--method", "baseline")


def test_parquet_parts_are_one_dataset_in_order_with_their_partitions(read, tmp_path):
    for name, texts in {
        "k=1/part-0.parquet": ["a"],
        "k=2/part-0.parquet": ["b", "c"] * 500,
    }.items():
        (tmp_path / "my set" / name).parent.mkdir(parents=True)
        pq.write_table(
            pa.table({"question1": texts, "question2": texts}), tmp_path / "my set" / name
        )
    rows = read(tmp_path / "my set", show=(DATASET, A, "k"), needs_gold=False)
    assert rows == [("my set", "a", "1")] + [("my set", "b", "2"), ("my set", "c", "2")] * 500


def test_a_catalog_table_is_read(spark, tmp_path):
    spark.createDataFrame(
        [("x", "y", True)], ["Text_A", "text_b", "is_duplicate"]
    ).createOrReplaceTempView("pairs")
    request = TableRequest(["table:pairs"], others={"gold": None})
    table = open_table(request, tmp_path, lambda name: CatalogReader(spark, name))
    rows = SparkRunner(spark, table).stream(
        lambda b: [c[0].as_py() for c in [*b.texts, b.others["gold"]]]
    )
    assert list(rows) == [["x", "y", "true"]]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("in.csv", "a,b\nx,y\np,q,r\nx,y\n", "3 field"),
        ("in.csv", 'a,b\nx,y\n"p"q,r\nx,y\n', "quotes"),
        ("in.csv", f"a,b\nx,y\n{'p' * (LONGEST_TEXT + 1)},q\nx,y\n", "longer than the limit"),
        ("in.csv", 'a,b\nx,y\n"p,q\nx,y\n', "quotes"),
        ("in.csv", 'a,b\nx,y\n"p,q\n"x",y\n', "quotes"),
        ("in.jsonl", '{"a":"x","b":"y"}\n\n{"a":\n{"a":"x","b":"y"}\n', "not valid JSON"),
    ],
    ids=["wide", "quotes", "long", "unclosed", "closed by the next", "json"],
)
def test_a_bad_row_stops_the_job_or_is_set_aside(
    job, refusal, way, tmp_path, name, content, problem
):
    (tmp_path / name).write_text(content)
    command = (
        "score",
        tmp_path / name,
        "--method",
        "baseline",
        "--out",
        tmp_path / "out.csv",
        *way,
    )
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


def test_unknown_columns_are_listed(refusal, tmp_path):
    (tmp_path / "in.csv").write_text("first;second;worth\nx;y;1\n")
    assert "'first', 'second', 'worth'" in refusal("score", tmp_path / "in.csv")
    assert "--gold" in refusal("evaluate", tmp_path / "in.csv", "--columns", "FIRST,second")
    (tmp_path / "in.tsv").write_text("id\tfirst\tsecond\n1\tx\ty\n2\tx\ty\n")
    assert "'id', 'first', 'second'" in refusal("score", tmp_path / "in.tsv")
    assert "does not exist" in refusal("score", tmp_path / "nowhere.csv")


def test_the_public_files_are_read_whole(read, data):
    for folder in ("pair-formats", "sts-tsv"):
        files = [path for path in (data / folder).rglob("*") if path.is_file()]
        lines = sum(path.read_bytes().count(b"\n") - path.name.startswith("SICK") for path in files)
        assert len(read(data / folder, show=(DATASET,))) == lines


GRADED = delimited([(*SENTENCES[0], 5, 5), (*SENTENCES[1], 1, 2), (*SENTENCES[0], 4, 4)], None)
WORD_PAIRS = "9.1\tquick\tfast\n2.0\tleft\tright\n8.8\tbig\tlarge\n"


@pytest.mark.parametrize(
    ("content", "columns", "firsts"),
    [
        (GRADED, ("1", "2"), [SENTENCES[0][0], SENTENCES[1][0], SENTENCES[0][0]]),
        (WORD_PAIRS, None, ["quick", "left", "big"]),
        (WORD_PAIRS.split("\n", 1)[1], None, ["left", "big"]),
        (
            delimited([(1, *SENTENCES[0]), (2, *SENTENCES[1])], ("id", "one", "other")),
            ("2", "3"),
            [a for a, _ in SENTENCES],
        ),
        (delimited(SENTENCES, ("left", "right")), None, [a for a, _ in SENTENCES]),
        ("a,b\nx,y\na,b\n", None, ["x", "a"]),
    ],
    ids=range(6),
)
def test_a_row_is_never_taken_for_the_header(read, tmp_path, content, columns, firsts):
    (tmp_path / "in.csv").write_text(content)
    assert read(tmp_path / "in.csv", show=(A,), needs_gold=False, columns=columns) == [
        (a,) for a in firsts
    ]


@pytest.mark.parametrize(
    ("content", "options", "line", "rows"),
    [
        ("left,right\nquick,fast\nbig,large\n", [], 1, 3),
        ("quick,fast\nleft,right\nbig,large\n", [], 2, 3),
        (delimited(SENTENCES, ("one", "other")), ["--columns", "1,2"], 1, 3),
        (delimited(SENTENCES, ("0", "1")), ["--columns", "1,2"], 1, 3),
    ],
    ids=range(4),
)
def test_where_two_readings_remain_the_user_chooses(
    job, refusal, tmp_path, content, options, line, rows
):
    (tmp_path / "in.csv").write_text(content)
    command = ("score", tmp_path / "in.csv", "--method", "baseline")
    assert f"--header {line}" in refusal(*command, *options)
    assert f"Read {rows - line} row" in job(*command, *options, "--header", line).err
    assert f"Read {rows} row" in job(*command, "--no-header", "--columns", "1,2").err


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("7\tFerry\tIt leaves\tIt departs\t5\tIt/PRP\tIt/PRP\n" * 3, [], "--columns"),
        ("".join(f"{n}\tIt leaves\tIt departs\n" for n in range(9)), [], "--columns"),
        (
            'Id,Text,Score\np1,"One, two.\nThree.",1\np2,"Four.\nFive, six.",2\n',
            [],
            "'Id', 'Text', 'Score'",
        ),
        ("a,b\nx,y\n", ["--columns", "a,A"], "twice"),
        ("a,b\nx,y\n", ["--columns", "0,1"], "count from 1"),
        ('[{"a": "x", "b": "y"}, 3]', [], "not a JSON object"),
        ('[{"a": "x", "b": "y"}', [], "not valid JSON"),
        (
            '{"a":"x","b":"y"}\n' * 300 + '{"a":"x","b":"y","blend":1}\n',
            [],
            "already have a column",
        ),
    ],
    ids=range(8),
)
def test_what_cannot_be_told_is_asked(refusal, tmp_path, content, options, message):
    (tmp_path / "in.txt").write_text(content)
    assert message in refusal("score", tmp_path / "in.txt", *options)


@pytest.mark.parametrize("sep", [",", "\t"])
def test_sparks_own_csv_is_read(spark, read, tmp_path, sep):
    rows = [('It said "stop".', 'A 12" pie, "hot"', "1"), ("C:\\dir", '"', "2"), ("x", "y", "3")]
    frame = spark.createDataFrame(rows, ["sentence1", "sentence2", "score"])
    frame.coalesce(1).write.csv(str(tmp_path / "set"), header=True, sep=sep)
    assert read(tmp_path / "set") == rows


def test_a_backslash_may_end_a_quoted_cell(read, tmp_path):
    rows = [("C:\\a, b\\", 'say \\"x\\"', "1"), ("x", "y", "2")]
    (tmp_path / "in.csv").write_text(delimited(rows, HEADER[1:]))
    assert read(tmp_path / "in.csv") == rows


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/0.json", "Delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/x", "Hudi"),
    ],
)
def test_a_table_with_a_log_is_refused_by_name(refusal, tmp_path, log, name):
    for file in (log, "k=1/part-0.parquet"):
        (tmp_path / "set" / file).parent.mkdir(parents=True)
        pq.write_table(pa.table({"a": ["x"], "b": ["y"], "text": ["z"]}), tmp_path / "set" / file)
    for path in ("", "set", "set/k=1", "set/*/*.parquet"):
        assert f"{name} table" in refusal("score", tmp_path / path)
    with pytest.raises(StsError, match=f"{name} table"):
        list(survey(str(tmp_path / "set"), None))


@pytest.mark.parametrize(
    ("names", "dataset"),
    [
        (["000000_0", "000001_0"], "set"),
        (["test-00000-of-00002.parquet", "test-00001-of-00002.parquet"], "test"),
        ([f"zip=007/{'8a' * 16}-0.parquet", "zip=a%2Fb/data.parquet"], "set"),
    ],
    ids=["hive", "hub", "pandas"],
)
def test_the_shards_of_a_table_are_one_dataset(read, tmp_path, names, dataset):
    for name in names:
        (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"a": ["x"], "b": ["y"], "gold": [1]}), tmp_path / "set" / name)
    assert read(tmp_path / "set", show=(DATASET,)) == [(dataset,)] * 2
    if "=" in names[0]:
        assert read(tmp_path / "set" / "*" / "*", show=("zip",)) == [("007",), ("a/b",)]


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_standard_input_streams_to_standard_output(path):
    command = [
        sys.executable,
        "-m",
        "sts_spark",
        "score",
        path,
        "--method",
        "baseline",
        "--out",
        "-",
    ]
    done = subprocess.run(
        command, input="a,b\nx y,x z\n", capture_output=True, text=True, check=True
    )
    assert done.stdout == "a,b,baseline\nx y,x z,0.5\n"


def test_a_workbook_keeps_its_types_and_asks_which_sheet(job, refusal, tmp_path):
    rows = [
        ("a", "b", "n", "day", "note"),
        ("x", 7, 3, datetime(2020, 1, 2), "=1+1"),
        ("y", "z", 4, None, None),
    ]
    (tmp_path / "in.xlsx").write_bytes(workbook(first=rows, second=rows[:2]))
    command = ("score", tmp_path / "in.xlsx", "--method", "baseline", "--out", tmp_path / "out")
    assert "--sheet: first, second" in refusal(*command)
    job(*command, "--sheet", "first")
    assert list(pq.read_table(tmp_path / "out").to_pylist()[0].values()) == [
        "x",
        "7",
        *rows[1][2:],
        0,
    ]


def test_long_parquet_rows_come_in_small_batches(tmp_path):
    texts = pa.array(["word " * 20_000]).dictionary_encode().take([0] * 500)
    pq.write_table(pa.table({"a": texts, "b": texts}), tmp_path / "in.parquet", store_schema=False)
    table = open_table(TableRequest([str(tmp_path / "in.parquet")]), tmp_path, None)
    sizes = [len(rows.lines) for _, rows in table.read()]
    assert sum(sizes) == 500
    assert max(sizes) < 50


@pytest.mark.parametrize("name", ["score", "stop-words"])
def test_latin_1_bytes_in_parquet_reach_no_kernel(refusal, way, tmp_path, name):
    texts = pa.array([b"fine", b"caf\xf4"]).view(pa.string())
    pq.write_table(pa.table({"a": texts, "b": ["x", "y"]}), tmp_path / "in.parquet")
    assert "row 2: a text is not UTF-8" in refusal(name, tmp_path / "in.parquet", *way)


def test_quoted_lines_survive_the_edges_of_blocks(read, tmp_path):
    rows = [(f'row {n}\r\n"{"x" * (n % 900)}"', "y", str(n)) for n in range(25_000)]
    (tmp_path / "in.csv").write_text(delimited(rows, HEADER[1:], lineterminator="\r\n"), newline="")
    assert read(tmp_path / "in.csv") == rows
