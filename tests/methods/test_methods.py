import subprocess
import sys
import unicodedata
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from sts_spark import Model, StsError
from sts_spark.analysis.common_runs import longest_common_runs
from sts_spark.analysis.vector_sums import paired_cosines
from sts_spark.kernels.ragged import Ragged
from sts_spark.methods.registry import METHODS
from sts_spark.model import subwords
from sts_spark.model.vectors import Embedding
from sts_spark.text import tokens
from sts_spark.text.inputs import LONGEST_TEXT
from tests import invented, naive

PAPERS = [
    name for name, method in METHODS.items() if not (method.is_supervised or method.is_neural)
]
WORDS = st.sampled_from(" ".join(invented.sentences(40)).split())
TEXT = st.one_of(
    st.text(st.characters(codec="utf-8"), max_size=25),
    st.text("aA1 .,'-é\u0301\0🙂", max_size=25),
    st.lists(WORDS, max_size=12).map(" ".join),
)


def test_there_are_fifteen_methods_from_the_task_and_the_papers():
    assert len(PAPERS) == 15


@pytest.mark.parametrize("method", PAPERS)
def test_a_method_matches_its_formula(model, method):
    a, b = invented.pairs(60)
    a, b = [*a, "It is on the red table."], [*b, "He is on the quick horse"]
    oracle = naive.Naive(model)
    expected = [oracle.score(method, x, y) for x, y in zip(a, b, strict=True)]
    np.testing.assert_allclose(model.score(a, b, method), expected, atol=1e-5)


def test_word_sum_is_gensims_unnormalised_mean(model):
    part = model.parts["word_vectors"]
    keyed = KeyedVectors(part.table.shape[1])
    keyed.add_vectors(part.terms.to_list(), part.table)
    expected = keyed.n_similarity(["the", "dog", "chased"], ["cat", "bought", "horses"])
    assert model.score(["The dog chased"], ["cat bought horses"], "word_sum")[0] == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize(
    "options", [{}, {"spelling": True, "weights": "idf", "senses": "lesk", "stop_words": ["dog"]}]
)
@pytest.mark.parametrize("is_builtin", [True, False])
@given(pairs=st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=6))
def test_any_score_is_in_range_symmetric_and_its_pairs_own(model, is_builtin, options, pairs):
    model = (Model.load() if is_builtin else model).with_options(**options)
    a, b = map(list, zip(*pairs, strict=True))
    together, swapped = model.score_many(a, b, "all"), model.score_many(b, a, "all")
    alone = model.score_many([unicodedata.normalize("NFD", a[-1])], b[-1:], "all")
    same = model.score_many(a, a, "all")
    for name, scores in together.items():
        assert ((METHODS[name].lowest <= scores) & (scores <= METHODS[name].highest)).all(), name
        np.testing.assert_allclose(scores, swapped[name], atol=1e-5, err_msg=name)
        np.testing.assert_allclose(scores[-1:], alone[name], atol=1e-5, err_msg=name)
        np.testing.assert_allclose(same[name], METHODS[name].highest, atol=1e-5, err_msg=name)


def test_scores_do_not_depend_on_the_batch_size(model, monkeypatch):
    a, b = invented.pairs(200)
    whole = model.score_many(a, b, "all")
    for name, method in METHODS.items():
        monkeypatch.setitem(METHODS, name, method._replace(batch_bytes=500))
    for name, scores in model.score_many(a, b, "all").items():
        np.testing.assert_allclose(scores, whole[name], atol=1e-6, err_msg=name)


@pytest.mark.parametrize("width", [3, 64, 100, 256, 300, 600])
def test_sums_of_any_width_are_numpys(width):
    rng = np.random.default_rng(width)
    table, weights = (rng.standard_normal(shape, np.float32) for shape in ((50, width), (2, 90)))
    texts = Ragged(rng.integers(50, size=90, dtype=np.int32), np.array([0, 1, 40, 65, 90]))
    sums = np.add.reduceat(weights[:, :, None] * table[texts.values], texts.offsets[:-1], axis=1)
    expected = [[naive.cosine(each[i], each[2 + i]) for i in range(2)] for each in sums]
    rows = Embedding(texts, np.ones(50, np.float32), table)
    found = paired_cosines(rows, weights, np.array([0, 2, 1, 3]))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_curly_apostrophe_is_a_straight_one(model):
    text = "The dog's owner didn't buy the horses' car."
    for name, score in model.score_many([text], [text.replace("'", "\u2019")], "all").items():
        assert name == "baseline" or score == pytest.approx(METHODS[name].highest), name


def test_with_nothing_to_compare_only_equal_texts_score(model):
    for name, scores in model.score_many(
        ["", "", None, "x"], ["", "the dog", "x", None], "all"
    ).items():
        np.testing.assert_array_equal(scores, [METHODS[name].highest, 0, np.nan, np.nan], name)
    assert model.score(["qzx", "qzx"], ["qzx", "xzq"], "word_sum").tolist() == [1, 0]


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        np.array,
        pd.Series,
        pa.array,
        pl.Series,
        iter,
        lambda t: pd.Series(t, dtype="category"),
        lambda t: pa.chunked_array([t[:1], t[1:]]),
        lambda t: pa.array(["x", *t])[1:],
    ],
)
def test_any_container_of_texts_scores_alike(model, container):
    a, b = invented.pairs(5)
    np.testing.assert_array_equal(
        model.score(container(a), container(b), "align"), model.score(a, b, "align")
    )
    assert model.score([], [], "align").shape == (0,)


@pytest.mark.parametrize(
    ("a", "b", "method", "message"),
    [
        (["a"], ["b"], "cosine", "Unknown method 'cosine'"),
        (["a"], ["b"], "char3_sum", "sts-spark train CORPUS --units char3"),
        (["a"], ["b", "c"], "align", "1 first texts and 2 second"),
        ("a", "b", "align", "Put it in a list"),
        ({"a"}, ["b"], "align", "got a set"),
        (pd.DataFrame({"a": ["x"]}), ["b"], "align", "one column"),
        (None, ["b"], "align", "must be strings"),
        (["a"], ["b"], 3, "by name"),
        ([1], [2], "align", "must be strings"),
        (["\ud800"], ["b"], "align", "valid Unicode"),
        (["a", "x" * (LONGEST_TEXT + 1)], ["b", "c"], "align", "Row 1, .* 1,000,000 characters"),
    ],
    ids=range(11),
)
def test_bad_requests_name_their_cause(a, b, method, message):
    with pytest.raises(StsError, match=message):
        Model.load().score(a, b, method)


@pytest.mark.parametrize("unit", ["the dog runs , ", "the ", "x", "well-known New York NY "])
def test_the_longest_texts_are_scored_whole(model, unit):
    text = (unit * (LONGEST_TEXT // len(unit)))[: LONGEST_TEXT - 10]
    scores = model.score_many([text], [f"cat {text}"], "all")
    assert all(np.isfinite(score).all() for score in scores.values())
    assert scores["char3_sum"][0] > 0.99 or unit == "x"


def test_spelling_mends_unknown_words_only():
    model, mended = Model.load(), Model.load(spelling=True)
    assert model.score(["a beutiful hourse"], ["a beautiful house"], "align")[0] == 0
    assert mended.score(["a beutiful hourse"], ["a beautiful house"], "align")[0] == 1
    assert mended.score(["a horse"], ["a house"], "align")[0] == 0


@pytest.mark.parametrize("method", ["word_sum", "word_ic_unit", "align", "align_lccw"])
def test_stop_words_are_ignored(method):
    model = Model.load(stop_words=["Invoice"])
    assert model.score(["invoice horse"], ["INVOICE invoice horse"], method)[0] == pytest.approx(1)


@pytest.mark.parametrize("method", ["word_sum", "char3_sum", "char3_concat", "char3_set"])
def test_idf_weights_discount_common_words(model, method):
    pair = ["in the and a cat"], ["in the and a river"]
    assert model.with_options(weights="idf").score(*pair, method) < model.score(*pair, method)


def test_an_unknown_option_value_is_refused():
    with pytest.raises(StsError, match="first, lesk"):
        Model.load(senses="babel")


def test_the_signature_tells_options_and_parts_apart(model):
    signatures = {
        m.signature("word_sum") for m in (model, Model.load(), model.with_options(stop_words=["x"]))
    }
    assert len(signatures) == 3


def test_scoring_imports_no_spark():
    program = (
        "import sys, sts_spark; sts_spark.Model.load().score(['a'], ['b']); "
        "print('pyspark' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


@pytest.mark.parametrize(
    "call",
    [
        lambda: Model.load(speling=True),
        lambda: Model.load(spelling="no"),
        lambda: Model.load(stop_words=[1]),
        lambda: Model.load(stop_words=["\ud800"]),
        lambda: Model.load(3),
        lambda: Model.load().explain("\ud800", "a"),
        lambda: Model.load().explain(None, "a"),
        lambda: Model.load().align(["\ud800"], ["a"]),
        lambda: Model.load().align([1], ["a"]),
        lambda: Model.load().embed(["a"], "align"),
    ],
)
def test_a_wrong_argument_raises_our_error(call):
    with pytest.raises(StsError):
        call()


def test_one_text_against_many_is_analysed_once(model, monkeypatch):
    (one, *_), many = invented.pairs(40)
    expected, sizes, spans = model.score_many([one] * 40, many, "all"), [], tokens.moses_spans
    for name, scores in model.score_many(many, one, "all").items():
        np.testing.assert_allclose(scores, expected[name], atol=1e-6, err_msg=name)
    monkeypatch.setattr(
        tokens, "moses_spans", lambda texts: sizes.append(texts.size) or spans(texts)
    )
    assert np.isnan(model.score(one, [*many, None], "align")[-1])
    assert sizes == [42]


@pytest.mark.parametrize("method", [name for name in PAPERS if METHODS[name].embed])
def test_embeddings_are_unit_vectors_whose_products_are_the_scores(model, method):
    a, b = invented.pairs(20)
    first, second = model.embed([*a, "", None], method), model.embed(b, method)
    assert first.dtype == np.float32
    assert np.isnan(first[-2:]).all()
    np.testing.assert_allclose(np.linalg.norm(second, axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(
        (first[:-2] * second).sum(axis=1), model.score(a, b, method), atol=1e-5
    )


@given(st.lists(st.lists(st.integers(0, 2), max_size=30), min_size=4, max_size=4))
def test_the_longest_common_run_is_difflibs(lists):
    values = np.array([value for some in lists for value in some], np.uint32)
    runs = longest_common_runs(Ragged.of_lengths(values, np.array(list(map(len, lists)))))
    pairs = (lists[:2], lists[2:])
    assert runs.tolist() == [
        SequenceMatcher(None, a, b).find_longest_match().size for a, b in pairs
    ]


def test_the_longest_texts_of_stop_words_find_their_common_run():
    (score,) = Model.load().score(["the of " * 140_000], ["the " * 140_000], "align_lccw")
    assert score == pytest.approx(2 / 420_000)


def test_built_in_parts_are_signed_by_their_content(monkeypatch, tmp_path):
    before = Model.load().signature("word_sum,blend")
    (tmp_path / "table").write_bytes(b"another")
    monkeypatch.setattr(subwords, "_files", lambda: [tmp_path / "table"])
    subwords.wordllama_digest.cache_clear()
    after = Model.load().signature("word_sum,blend")
    subwords.wordllama_digest.cache_clear()
    assert "builtin" not in before != after


def test_an_explanation_renders_in_a_notebook_as_text():
    page = (
        Model.load()
        .explain("A <b>dog</b> barks.", "The dog <script> barked", "align")
        ._repr_html_()
    )
    assert "<td>barked</td>" in page
    assert "<td>&lt;</td>" in page
    assert "<script" not in page
