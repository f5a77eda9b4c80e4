import json

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import sts_spark
from tests.search.tables import catalogues, tickets


@pytest.fixture
def products(tmp_path):
    left, right = catalogues(60)
    pyarrow.csv.write_csv(left, tmp_path / "left.csv")
    pq.write_table(right.rename_columns(["id", "title", "brand"]), tmp_path / "right.parquet")
    return (
        *("match", tmp_path / "left.csv", tmp_path / "right.parquet"),
        *("--columns", "name", "--right-columns", "title"),
    )


def test_match_writes_what_the_function_gives(job, products, tmp_path, way):
    (tmp_path / "gold.csv").write_text("".join(f"{k},{k + (k < 6)}\n" for k in range(60)))
    out, gold = tmp_path / "out", ("--id", "id", "--gold", tmp_path / "gold.csv")
    said = job(*products, "--top", 2, "--out", out, *gold, *way)
    found, expected = pq.read_table(out), sts_spark.match(*catalogues(60), "name", top=2)
    assert found.select(["right_id", "rank", "score"]) == expected.select([3, 6, 7])
    assert "60 of 60 left row(s) have a match" in said.err
    assert "| top-1         | 0.9000 |" in said.out


def test_gold_gives_precision_and_recall_by_threshold(job, refusal, products, tmp_path):
    gold = tmp_path / "gold.csv"
    gold.write_text("note,right_id,left_id\n" + "".join(f"x,{k},{k}\n" for k in range(30)))
    lines = job(*products, "--id", "id", "--gold", gold).out.splitlines()
    scores = sts_spark.match(*catalogues(60), "name")["score"].to_numpy()
    (line,) = (line for line in lines if line.startswith("| 0.90"))
    right, accepted = (scores[:30] >= 0.9).sum(), (scores >= 0.9).sum()
    expected = [right / accepted, right / 30, 2 * right / (accepted + 30)]
    assert list(map(float, line.split("|")[2:5])) == pytest.approx(expected, abs=1e-4)
    gold.write_text("a,b\nc,d\n")
    assert "No pair of --gold" in refusal(*products, "--id", "id", "--gold", gold)
    assert "--id" in refusal(*products, "--gold", gold)


def test_dedupe_keeps_rows_and_order_across_files(job, tmp_path, way):
    table = tickets(400)
    for name, rows in (("a", table[:150]), ("b", table[150:])):
        lines = (json.dumps(row) + "\n" for row in rows.to_pylist())
        (tmp_path / f"{name}.jsonl").write_text("".join(lines))
    inputs, out = (tmp_path / "a.jsonl", tmp_path / "b.jsonl"), tmp_path / "out.jsonl"
    said = job("dedupe", *inputs, "--columns", "text", "--id", "id", "--out", out, *way)
    found = pa.Table.from_pylist(list(map(json.loads, out.read_text().splitlines())))
    expected = sts_spark.dedupe(table, "text", id="id")
    assert found.drop_columns("dataset").to_pylist() == expected.to_pylist()
    assert f"{400 - expected['score'].null_count} of 400 row(s) are duplicates" in said.err


def test_the_report_shows_both_sides_and_keeps_text_as_text(job, tmp_path):
    texts = ["Take 5 mg daily <script>", "take 5 mg daily <script>", "Take 50 mg daily <script>"]
    (tmp_path / "in.csv").write_text("\n".join(["text", *texts, texts[0]]))
    page = tmp_path / "page.html"
    out = job("dedupe", tmp_path / "in.csv", "--columns", "text", "--drop", "--report", page).out
    assert [line.split("|")[2].strip() for line in out.splitlines()[2:]] == ["1", "3"]
    groups, above, below = page.read_text().split("<h2>")[2:]
    assert "<b>2</b> rows chose row 1" in groups
    assert "1.000" in above
    assert "<mark>50</mark>" in below
    assert "conflicts with" in below
    assert "<script>" not in page.read_text()


def test_embed_writes_what_the_function_gives(job, refusal, tmp_path, way):
    pq.write_table(table := tickets(100), tmp_path / "in.parquet")
    command = ("embed", tmp_path / "in.parquet", "--columns", "id,text")
    job(*command, "--out", tmp_path / "out", *way)
    expected = sts_spark.embed(table, ["id", "text"])
    assert pq.read_table(tmp_path / "out").to_pylist() == expected.to_pylist()
    assert "--out" in refusal(*command)
