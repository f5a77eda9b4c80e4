import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sts_spark
from sts_spark import Model, StsError
from sts_spark.local.flow import LocalFlow
from sts_spark.search import meetings, request
from sts_spark.search.nearest import Entries, Reach, SketchIndex, nearest, rows_of
from tests import invented
from tests.search.tables import catalogues, tickets


def duplicates(*texts, **settings):
    marked = sts_spark.dedupe(pa.table({"text": pa.array(texts, pa.string())}), "text", **settings)
    return marked["duplicate_of"].to_pylist()


@pytest.mark.parametrize("only_earlier", [False, True])
def test_the_nearest_sketches_are_those_of_a_full_comparison(only_earlier):
    rng = np.random.default_rng(0)
    sketches = rng.integers(0, 2**63, (700, 8)).astype(np.uint64)
    entries = Entries(rng.integers(0, 2, 700).astype(np.uint64), np.arange(700), sketches)
    reach = Reach(3, only_earlier=only_earlier)
    found = nearest(SketchIndex.of(entries), entries, np.arange(700), np.zeros(700, int), reach)
    distances = np.bitwise_count(sketches[:, None] ^ sketches).sum(axis=2)
    for row, values in enumerate(found[:, :-1]):
        others = np.flatnonzero(entries.keys[: row if only_earlier else None] == entries.keys[row])
        expected = others[np.argsort(distances[row, others], kind="stable")[:3]]
        assert rows_of(values[values >= 0]).tolist() == expected.tolist()


def test_products_find_their_own_codes():
    found = sts_spark.match(*catalogues(300), "name")
    assert found.column_names[2:] == [
        *("left_brand", "right_id", "right_name", "right_brand", "rank", "score")
    ]
    assert found["left_id"].to_pylist() == found["right_id"].to_pylist() == list(range(300))
    assert 0.5 < np.median(found["score"]) <= np.max(found["score"]) <= 1


@pytest.mark.parametrize(
    ("text", "partner"),
    [
        ("How can I get my money back?", "I would like a refund."),
        ("Москва, улица Ленина 5", "ул. Ленина, д. 5, Москва"),
        ("北京大学图书馆", "图书馆 北京大学"),
    ],
)
def test_prose_and_other_scripts_match(text, partner):
    others = ["Where is my card?", "Казань, проспект Победы 12", "上海火车站", "It rained all day."]
    found = sts_spark.match(pa.table({"t": [text]}), pa.table({"t": [*others, partner]}), "t")
    assert found["right_t"].to_pylist() == [partner]


@pytest.mark.parametrize("method", ["word_sum", "align", "blend"])
def test_a_method_ranks_as_a_cross_product_would(method):
    a, b = invented.sentences(30, 1), list(dict.fromkeys(invented.sentences(35, 2)))
    found = sts_spark.match(pa.table({"t": a}), pa.table({"t": b}), "t", top=2, method=method)
    expected = [np.sort(Model.load().score(text, b, method))[:-3:-1] for text in a]
    np.testing.assert_allclose(found["score"], np.ravel(expected), atol=1e-5)
    assert found["rank"].to_pylist() == [1, 2] * 30


def test_one_to_one_within_and_a_threshold():
    left = pa.table({"t": ["red apple", "Red apples", "steam engine", None], "k": [1, 1, 1, 1]})
    right = pa.table({"t": ["red apple", "red apple", "steam engine"], "k": [1, 1, 2]})
    right = right.append_column("n", [[0, 1, 2]])

    def chosen(**settings):
        return sts_spark.match(left, right, "t", threshold=0.2, **settings)["right_n"].to_pylist()

    assert chosen() == [0, 0, 2, None]
    assert chosen(one_to_one=True) == [0, 1, 2, None]
    assert chosen(within="k") == [0, 0, None, None]


def test_many_rows_may_share_a_partner():
    left, _ = catalogues(20)
    names = left["name"].to_pylist()
    orders = pa.table({"name": [*names, *(f"{n} new" for n in names), *(n[1:] for n in names)]})
    found = sts_spark.match(orders, left.select(["id", "name"]), "name", threshold=0.5)
    assert found["right_id"].to_pylist() == list(range(20)) * 3


def test_a_table_of_two_is_searched_too():
    assert duplicates("The drug is safe for children.", "The drug is safe for chlidren") == [
        None,
        1,
    ]


def test_only_what_states_the_same_is_merged():
    assert duplicates(
        "Take 5 mg twice a day.",
        "Take 50 mg twice a day.",
        "take 5mg twice a day",
        "The drug is safe for children.",
        "The drug is not safe for children.",
        "The drug is safe for chlidren.",
        "Take 5 mg twice a day.",
        None,
        None,
        "",
        "",
    ) == [None, None, 1, None, None, 4, 1, None, None, None, None]


@pytest.mark.parametrize("settings", [{}, {"method": "word_sum", "threshold": 0.9}])
def test_each_duplicate_is_close_to_an_earlier_kept_row(settings):
    marked = sts_spark.dedupe(tickets(1500).to_pandas(), "text", **settings)
    copies = marked.dropna(subset="duplicate_of")
    kept = marked.iloc[copies.duplicate_of - 1]
    assert len(copies) > 300
    assert kept.duplicate_of.isna().all()
    assert (copies.duplicate_of < copies.row).all()
    scores = Model.load().score(copies.text, kept.text, settings.get("method", "same"))
    np.testing.assert_allclose(copies.score.astype(float), scores, atol=1e-5)
    assert scores.min() >= settings.get("threshold", 0.7)


def test_loose_groups_records_in_other_words():
    left, right = catalogues(40)
    marked = sts_spark.dedupe(pa.concat_tables([left, right]), "name", id="id", loose=True)
    assert marked["duplicate_of"].to_pylist() == [None] * 40 + right["id"].to_pylist()


def test_identical_rows_are_never_compared():
    assert duplicates(*["the same text"] * 300_000) == [None] + [1] * 299_999


@pytest.mark.parametrize("is_approximate", [False, True])
def test_no_division_of_the_work_changes_the_result(monkeypatch, capsys, is_approximate):
    if is_approximate:
        monkeypatch.setattr(request, "AFFORDABLE", 0)

    def results():
        matched = sts_spark.match(*catalogues(600), "name", top=2, one_to_one=True)
        return matched, sts_spark.dedupe(tickets(900), "text", id="id")

    expected = results()
    assert ("approximate" in capsys.readouterr().err) == is_approximate
    monkeypatch.setattr(LocalFlow, "block_rows", 97)
    monkeypatch.setattr(LocalFlow, "most_shared_bytes", 0)
    monkeypatch.setattr(meetings, "MOST_ENTRIES", 200)
    assert results() == expected


@pytest.mark.parametrize("kind", [pa.table, pd.DataFrame, pl.DataFrame])
def test_frames_come_back_as_their_own_kind(kind):
    rows = kind({"id": [2**60 + 1, 2**60 + 3], "text": ["A dog barks.", "a dog barks"]})
    other = kind({"text": ["A dog barks.", None]})
    marked, found = sts_spark.dedupe(rows, "text", id="id"), sts_spark.match(other, rows, "text")
    assert type(marked) is type(found) is type(sts_spark.embed(rows, "text")) is type(rows)
    assert pa.table(marked)["duplicate_of"].to_pylist() == [None, 2**60 + 1]
    assert pa.table(found)["right_id"].to_pylist() == [2**60 + 1, None]
    assert len(sts_spark.dedupe(rows, "text", drop=True)) == 1


def test_empty_tables_give_empty_results():
    left, right = catalogues(3)
    assert len(sts_spark.match(left[:0], right, "name")) == 0
    assert sts_spark.match(left, right[:0], "name")["score"].null_count == 3
    assert duplicates() == []


@pytest.mark.parametrize("method", ["word_sum", "word_ic", "word_ic_unit"])
def test_embeddings_multiply_to_the_score(method):
    a, b = invented.pairs(50)
    x, y = (sts_spark.embed(pa.table({"t": [*t, None]}), "t", method)["embedding"] for t in (a, b))
    assert x.type == pa.list_(pa.float32())
    assert x[-1].as_py() is None
    x, y = np.array(x[:-1].to_pylist()), np.array(y[:-1].to_pylist())
    np.testing.assert_allclose(np.linalg.norm(x, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose((x * y).sum(axis=1), Model.load().score(a, b, method), atol=1e-5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda t: sts_spark.match(t, t, "text", top=0), "top is 0"),
        (lambda t: sts_spark.match(t, t, "text", threshold=3), "from 0 to 1"),
        (lambda t: sts_spark.match(t, t, "name"), "no column 'name'"),
        (lambda t: sts_spark.dedupe(t, "text", method="blend"), "Give --threshold"),
        (lambda t: sts_spark.dedupe(t, "text", id="id"), "nothing in 'id'"),
        (lambda t: sts_spark.embed(t, "text", "align"), "not a cosine"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(StsError, match=cause):
        call(pa.table({"text": ["a dog", "a dog"], "id": [None, 2]}))
