import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from sts_spark import Model, StsError
from sts_spark.limits import LONGEST_TEXT
from sts_spark.methods.registry import METHODS
from sts_spark.methods.vector_sums import paired_cosines
from sts_spark.text.ragged import Ragged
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
    np.testing.assert_allclose(paired_cosines(texts, weights, table), expected, atol=1e-5)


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
        ([1], [2], "align", "must be strings"),
        (["\ud800"], ["b"], "align", "valid Unicode"),
        (["a", "x" * (LONGEST_TEXT + 1)], ["b", "c"], "align", "Row 1, .* 1,000,000 characters"),
    ],
    ids=range(7),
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
