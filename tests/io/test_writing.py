import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts_spark import Model
from sts_spark.io.tables import formulas
from sts_spark.kernels.strings import Strings
from tests.table_files import HEADER, ROWS, delimited, written

FAR = 253_402_300_799_000_000
TYPED = pa.table(
    {
        "a": ["x", "y"],
        "b": pa.array(["x", "z"]).dictionary_encode(),
        "nano": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns")),
        "zoned": pa.array([0, 1], pa.timestamp("us", "Asia/Tokyo")),
        "far": pa.array([FAR, -FAR // 5], pa.timestamp("us")),
        "time": pa.array([1, 86_399_999_999], pa.time64("us")),
        "span": pa.array([1500, None], pa.duration("ms")),
        "bytes": [b"\xff\0", b""],
        "huge": pa.array([2**64 - 1, 0], pa.uint64()),
        "exact": [Decimal("0.10"), None],
        "whole": [1.0, float("inf")],
        "URL": [[1, None], None],
        "url": [{"k": "v"}, {"k": None}],
        "map": pa.array([[(1, "x")], []], pa.map_(pa.int8(), pa.string())),
        "nothing": pa.nulls(2),
    }
)
OBJECTS = [
    '{"id":9007199254740993,"a":"x","b":"x","meta":{"k":1},"empty":{},"note":"","URL":1.10,"n":[1]}',
    '{"id": 0.5, "a": "y", "b": 7, "meta": {"K":2}, "empty": {}, "note": 1, "url": "y", "n": []}',
]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_output_keeps_every_value_and_the_order(job, way, tmp_path, name):
    rows = [*ROWS, ("4", "#one\rtwo", "", ""), ("5", "x\r\ny", "\\", "")]
    (tmp_path / "in.csv").write_text(
        delimited(rows, ("i.d`", *HEADER[1:]), lineterminator="\r\n"), "utf-8", newline=""
    )
    job("score", tmp_path / "in.csv", "--method", "align,baseline", "--out", tmp_path / name, *way)
    header, *out = written(tmp_path / name)
    assert header == ["i.d`", *HEADER[1:], "align", "baseline"]
    assert [tuple(row[:4]) for row in out] == rows
    assert [float(row[5]) for row in out] == Model.load().score(
        [r[1] for r in rows], [r[2] for r in rows], "baseline"
    ).tolist()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", name]


def test_json_keeps_types_nulls_and_late_keys(job, way, tmp_path):
    rows = [
        {"text_b": "x", "text_a": "x", "n": 1, "tags": ["=a"]},
        {"text_b": "y", "text_a": None, "n": 2, "late": True},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    job(
        "score",
        tmp_path / "in.jsonl",
        "--method",
        "baseline",
        "--out",
        tmp_path / "out.jsonl",
        *way,
    )
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert list(first.items()) == [*rows[0].items(), ("baseline", 1)]
    assert second == rows[1] | {"baseline": None}


def test_formulas_are_defused_in_csv_alone(job, way, tmp_path):
    texts = ["=1+1", "@x", "-a", "+1+1", "-1.5", "a=b"]
    (tmp_path / "in.csv").write_text(
        delimited([(text, "x", "y") for text in texts], ("=h", "a", "b"))
    )
    for name in ("out.csv", "out.tsv"):
        job("score", tmp_path / "in.csv", "--method", "baseline", "--out", tmp_path / name, *way)
    assert [row[0] for row in written(tmp_path / "out.csv")] == [
        "'=h",
        "'=1+1",
        "@x",
        "-a",
        "'+1+1",
        "-1.5",
        "a=b",
    ]
    assert [row[0] for row in written(tmp_path / "out.tsv")] == ["=h", *texts]


def test_parquet_keeps_every_type_and_value(job, way, tmp_path):
    pq.write_table(TYPED, tmp_path / "in.parquet")
    job("score", tmp_path / "in.parquet", "--method", "baseline", "--out", tmp_path / "out", *way)
    assert pq.read_table(tmp_path / "out").drop_columns("baseline") == pq.read_table(
        tmp_path / "in.parquet"
    )


@pytest.mark.parametrize(("unit", "value"), [("us", FAR), ("ns", 1_700_000_000_123_456_789)])
def test_old_timestamps_keep_far_dates_or_nanoseconds(job, tmp_path, unit, value):
    table = pa.table({"a": ["x"], "b": ["y"], "when": pa.array([value], pa.timestamp(unit))})
    pq.write_table(
        table, tmp_path / "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    job("score", tmp_path / "in.parquet", "--method", "baseline", "--out", tmp_path / "out")
    assert pq.read_table(tmp_path / "out").drop_columns("baseline") == table


def test_typed_values_are_written_out_in_full(job, tmp_path):
    pq.write_table(TYPED, tmp_path / "in.parquet")
    for name in ("out.jsonl", "out.csv"):
        job("score", tmp_path / "in.parquet", "--method", "baseline", "--out", tmp_path / name)
    first, second = (tmp_path / "out.jsonl").read_text().splitlines()
    assert first == (
        '{"a":"x","b":"x","nano":"2023-11-14T22:13:20.123456789",'
        '"zoned":"1970-01-01T09:00:00.000000+09:00","far":"9999-12-31T23:59:59.000000",'
        '"time":"00:00:00.000001","span":"PT1.500S","bytes":"FF00","huge":18446744073709551615,'
        '"exact":0.10,"whole":1.0,"URL":[1,null],"url":{"k":"v"},"map":{"1":"x"},"nothing":null,'
        '"baseline":1.0}'
    )
    assert [json.loads(second)[key] for key in ("whole", "URL", "map")] == ["inf", None, {}]
    assert written(tmp_path / "out.csv")[1][6:13] == [
        "PT1.500S",
        "FF00",
        str(2**64 - 1),
        "0.10",
        "1.0",
        "[1,null]",
        '{"k":"v"}',
    ]


def test_json_comes_out_as_it_came(job, way, tmp_path):
    (tmp_path / "in.jsonl").write_text("\n".join(OBJECTS))
    for name in ("out.jsonl", "out.csv", "out"):
        job("score", tmp_path / "in.jsonl", "--method", "baseline", "--out", tmp_path / name, *way)
    assert (tmp_path / "out.jsonl").read_text().splitlines() == [
        f'{row[:-1]},"baseline":{score}}}' for row, score in zip(OBJECTS, (1.0, 0.0), strict=True)
    ]
    assert written(tmp_path / "out.csv")[:2] == [
        ["id", "a", "b", "meta", "empty", "note", "URL", "n", "url", "baseline"],
        ["9007199254740993", "x", "x", '{"k":1}', "{}", "", "1.10", "[1]", "", "1.0"],
    ]
    assert pq.read_table(
        tmp_path / "out", columns=["id", "meta", "note", "URL", "n"]
    ).to_pydict() == {
        "id": ["9007199254740993", "0.5"],
        "meta": ['{"k":1}', '{"K":2}'],
        "note": ['""', "1"],
        "URL": [1.1, None],
        "n": [[1], []],
    }


def test_files_with_other_columns_make_one_table(job, way, tmp_path):
    (tmp_path / "one.csv").write_text("A,b,n\nx,x,007\n")
    pq.write_table(
        pa.table({"a": ["y"], "b": ["z"], "n": [8], "more": [True]}), tmp_path / "two.parquet"
    )
    job(
        "score",
        *sorted(tmp_path.iterdir()),
        "--method",
        "baseline",
        "--out",
        tmp_path / "out.csv",
        *way,
    )
    assert (
        tmp_path / "out.csv"
    ).read_text() == "dataset,A,b,n,more,baseline\none,x,x,007,,1.0\ntwo,y,z,8,true,0.0\n"


RUN = [
    "=x",
    " =1",
    "+cmd|' /C calc'!A0",
    "@SUM(A1:A2)",
    "-2+3",
    "-A1",
    "+$B$2*2",
    "+Sheet1!A1",
    "-(1+2)",
    '- webservice ("http://x")',
    "+1-555-0100+f(1)",
]
KEPT = [
    "+44 20 7946 0000",
    "+1 (555) 010-0100 ext. 2",
    "+1-555-010-0100",
    "-5%",
    "-$3.50",
    "-1e-5",
    "-",
    "--",
    "- buy milk",
    "- a well-known fact (or two)",
    "- item(s)",
    "- 2 eggs",
    "@shop my order is late",
    "a=b",
    "",
]


def test_only_what_a_spreadsheet_would_run_is_guarded():
    texts, count = formulas.guarded(Strings.of(RUN + KEPT))
    assert texts.to_list() == [f"'{text}" for text in RUN] + KEPT
    assert count == len(RUN)


def test_a_guarded_file_scores_as_its_source(job, tmp_path):
    (tmp_path / "in.csv").write_text(
        delimited([(text, text[1:]) for text in RUN + KEPT], ("a", "b"))
    )
    first = job(
        "score", tmp_path / "in.csv", "--method", "word_sum", "--out", tmp_path / "once.csv"
    )
    (tmp_path / "once.csv").write_text(
        (tmp_path / "once.csv").read_text().replace("word_sum", "before")
    )
    again = job(
        "score", tmp_path / "once.csv", "--method", "word_sum", "--out", tmp_path / "twice.csv"
    )
    assert f"Guarded {len(RUN) + 2} cell" in first.err
    assert "Guarded" not in again.err
    assert all(before == after for *_, before, after in written(tmp_path / "twice.csv")[1:])


def test_a_column_that_is_not_utf8_passes_only_into_parquet(job, refusal, tmp_path):
    note = pa.array([b"caf\xe9"]).view(pa.string())
    pq.write_table(pa.table({"a": ["x"], "b": ["y"], "note": note}), tmp_path / "in.parquet")
    command = ("score", tmp_path / "in.parquet", "--method", "baseline", "--out")
    assert "no form as text" in refusal(*command, tmp_path / "out.csv")
    job(*command, tmp_path / "out")
    assert pq.read_table(tmp_path / "out")["note"].cast(pa.binary())[0].as_py() == b"caf\xe9"
