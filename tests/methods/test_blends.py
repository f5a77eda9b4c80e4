import json
import shutil

import numpy as np
import pyarrow as pa
import pytest

import sts_spark
from scripts.public_data import rated_pairs
from sts_spark import Model
from sts_spark.analysis.words import TOKEN
from sts_spark.kernels.ragged import Ragged
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.methods.blend.soft_alignment import cosines as vector_cosines
from sts_spark.model.regression import Regression, logistic
from sts_spark.model.subwords import wordllama
from sts_spark.model.vectors import Embedding
from sts_spark.text.tokens import Tokens
from sts_spark.training.regression import Examples, Penalties, fit_regression, unfitted
from tests import invented, naive
from tests.table_files import delimited

BUILTIN = Model.load()


def test_subwords_are_those_of_wordllamas_own_tokeniser():
    from importlib.resources import files

    from tokenizers import Tokenizer

    theirs = Tokenizer.from_file(
        str(files("wordllama") / "tokenizers" / "l2_supercat_tokenizer_config.json")
    )
    words = [
        *sorted({*" ".join(invented.sentences(200)).lower().split()}),
        *builtin(Dictionary).forms.take(slice(None, None, 97)).to_list(),
        "собака",
        "🙂",
        "犬",
    ]
    tokens = Tokens.of_lists([words])
    ours = wordllama().embed(tokens.types).pieces
    assert [ours.row(i).tolist() for i in tokens.ids] == [
        theirs.encode(w, add_special_tokens=False).ids for w in words
    ]


def test_the_blend_notices_meaning_numbers_and_negation():
    text = "The company bought 3 new cars."
    others = [
        text,
        "The firm purchased 3 new automobiles.",
        "The company bought 40 new cars.",
        "The company never bought 3 new cars.",
        "A bird sings.",
    ]
    same, paraphrase, number, negated, unrelated = BUILTIN.score([text] * 5, others)
    assert same == 5 > paraphrase > number > 2 > 1 > unrelated
    assert negated < paraphrase
    assert negated < BUILTIN.score([text], [text.replace("bought", "just bought")])[0]


def test_the_blend_compares_texts_of_stop_words_alone():
    alike, unlike = BUILTIN.score(["What is it?"] * 2, ["And what is it?", "A bird sings."])
    assert alike > unlike + 2


def test_the_blend_overlooks_case_and_marks_but_not_symbols_or_order():
    others = [
        "ann paid bob $5",
        "\u201cANN  paid Bob, $5!\u201d",
        "Ann paid Bob \u20ac5.",
        "Bob paid Ann $5.",
    ]
    assert (BUILTIN.score(["Ann paid Bob $5."] * 4, others) == 5).tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("a", "b", "antonyms", "gains"),
    [
        ("Prices rose", "Prices fell", True, False),
        ("A poodle runs", "A dog runs", False, True),
        ("A poodle runs", "A tractor runs", False, False),
    ],
)
def test_the_blend_knows_antonyms_and_hypernyms(a, b, antonyms, gains):
    seen = BUILTIN.explain(a, b).features
    assert (seen["canonical_antonyms"] > 0, seen["canonical_missed_weight"] < 0.25) == (
        antonyms,
        gains,
    )


def test_one_negation_or_antonym_counts_for_less_in_a_paragraph():
    padding = " word" * 97
    seen = BUILTIN.explain(f"Prices rose, never{padding}", f"Prices fell, just{padding}").features
    assert (seen["canonical_negation"], seen["canonical_antonyms"]) == pytest.approx(
        (1 / 4, np.log1p(1 / 16))
    )


def test_nearest_cosines_are_numpys():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((30, 70), np.float32)
    terms = Embedding(
        Ragged(np.arange(30, dtype=np.int32), np.arange(31)), np.ones(30, np.float32), table
    )
    texts = Ragged(rng.integers(30, size=17), np.array([0, 5, 7, 13, 17]))
    inverse = 1 / np.linalg.norm(table, axis=1)
    cosines = (table @ table.T * inverse * inverse[:, None]).clip(0)
    expected = [cosines[np.ix_(texts.row(i), texts.row(i ^ 1))].max(axis=1) for i in range(4)]
    tokens = np.zeros(17, TOKEN)
    tokens["type"], tokens["is_content"] = texts.values, True
    nearest = vector_cosines(Ragged(tokens, texts.offsets), inverse, terms).nearest
    np.testing.assert_allclose(nearest, np.concatenate(expected), atol=1e-5)


def test_the_built_in_table_gives_wordllamas_own_vectors():
    from importlib.resources import files

    from safetensors.numpy import load_file
    from tokenizers import Tokenizer
    from wordllama.inference import WordLlamaInference

    package, texts = (
        files("wordllama"),
        [" ".join(naive.tokens(t.lower())) for t in invented.sentences(50)],
    )
    table = load_file(package / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
    theirs = WordLlamaInference(
        table,
        Tokenizer.from_file(str(package / "tokenizers" / "l2_supercat_tokenizer_config.json")),
    )
    texts = [text for text in texts if "'" not in text]
    assert (BUILTIN.embed(texts) * theirs.embed(texts, norm=True)).sum(axis=1).min() > 0.9999


def test_the_fit_finds_a_product_under_each_datasets_own_offset():
    features = np.random.default_rng(0).uniform(-1, 1, (2, 6000))
    groups, truth = np.arange(6000) % 3, 2 + features[0] + features[0] * features[1]
    features = features.T.copy()
    gold = logistic(truth + np.array([-1, 0, 2])[groups])
    examples = Examples(features, gold, groups.astype(str), np.ones(6000))
    fitted, _ = fit_regression(unfitted("xy", features), examples, Penalties(1e-4, 1e-4))
    for regression in (fitted, Regression.from_json(fitted.to_json())):
        assert np.std(regression.predict(features) - truth) < 0.1
        assert np.mean(regression.predict(features)) == pytest.approx(2, abs=0.03)


def test_the_blend_keeps_to_its_own_parts_and_options(model):
    pairs = invented.pairs(30)
    np.testing.assert_array_equal(
        model.with_options(stop_words=["dog"]).score(*pairs), BUILTIN.score(*pairs)
    )


def test_the_blend_keeps_its_documented_accuracy(data):
    test = rated_pairs(data / "sts-tsv", "2016")
    scores = BUILTIN.score(test.a, test.b)
    assert test.weighted_mean(scores) > 0.795
    assert np.sqrt(np.mean((scores - test.gold) ** 2)) < 1.15


def test_evaluate_says_which_datasets_the_blend_was_fitted_on(job, data):
    files = (
        data / "sts" / "2015" / "STS.input.headlines.txt",
        data / "sts" / "2016" / "STS2016.input.headlines.txt",
    )
    results = json.loads(job("evaluate", *files, "--json").out)["results"]
    assert [(r["dataset"], r["supervised"], r["in_training_data"]) for r in results] == [
        ("2015/headlines", True, True),
        ("2016/headlines", True, False),
    ]


@pytest.mark.spark
def test_fit_learns_the_users_own_notion_and_keeps_its_parts(
    job, refusal, model_path, corpus, tmp_path
):
    a, b = invented.pairs(300)
    labels = ["yes" if ("'t" in x) == ("'t" in y) else "no" for x, y in zip(a, b, strict=True)]
    (tmp_path / "in.csv").write_text(
        delimited(zip(a, b, labels, strict=True), ("a", "b", "label")), "utf-8"
    )
    folder = shutil.copytree(model_path, tmp_path / "model")
    out = job("fit", tmp_path / "in.csv", "--model", folder).out
    before, *after = (float(line.split("|")[2]) for line in out.splitlines()[4:7])
    assert before < 0.6 < 0.9 < min(after)
    scores = Model.load(folder).score(a, b)
    job(
        "train",
        corpus,
        "--model",
        folder,
        "--units",
        "word",
        "--dimensions",
        4,
        "--epochs",
        1,
        "--overwrite",
    )
    np.testing.assert_array_equal(Model.load(folder).score(a, b), scores)
    assert (
        "was fitted on pairs of in" in job("evaluate", tmp_path / "in.csv", "--model", folder).out
    )
    assert "--overwrite" in refusal("fit", tmp_path / "in.csv", "--model", folder)


def _plausible_pairs():
    """All are near copies, as the pairs that people label are."""
    texts = invented.sentences(150)
    return {
        "a": texts * 2,
        "b": [t + " Yes" for t in texts] + [t + " No" for t in texts],
        "label": ["yes"] * 150 + ["no"] * 150,
    }


@pytest.mark.parametrize("kind", ["arrow", pytest.param("spark", marks=pytest.mark.spark)])
def test_a_fit_on_plausible_pairs_gives_unrelated_ones_little(kind, tmp_path, request):
    rated = pa.table(_plausible_pairs())
    if kind == "spark":
        rated = request.getfixturevalue("spark").createDataFrame(rated.to_pandas())
    model = sts_spark.fit(rated, "a", "b", "label", path=tmp_path / "m", method="blend,same")
    scores = model.score_many(
        "Interest rates rose.", ["A poodle sleeps.", "Blue kettle"], "blend,same"
    )
    assert scores["blend"].max() < 1
    assert scores["same"].max() < 0.1
    assert model.signature("same") != BUILTIN.signature("same")


def test_a_fit_that_does_worse_is_not_stored(tmp_path, capsys):
    a, b = invented.pairs(80)
    rated = pa.table({"a": [*a, a[0]], "b": [*b, a[0].upper() + " x"]})
    rated = rated.append_column("gold", [BUILTIN.score(rated["a"], rated["b"])])
    model = sts_spark.fit(rated, "a", "b", path=tmp_path / "m")
    assert "Kept the built-in fit" in capsys.readouterr().err
    np.testing.assert_array_equal(model.score(a, b), BUILTIN.score(a, b))


def test_an_option_that_no_chosen_method_uses_is_refused(job, refusal, rated, tmp_path):
    assert "no effect on blend" in refusal("score", rated, "--weights", "idf")
    assert "word_ic" in refusal("evaluate", rated, "--method", "word_sum", "--senses", "lesk")
    assert "--transformer" in refusal(
        "fit", rated, "--model", tmp_path / "m", "--transformer", "x/y"
    )
    assert "word_sum" in job("score", rated, "--weights", "idf", "--method", "blend,word_sum").out


def test_fit_needs_enough_pairs(refusal, tmp_path):
    (tmp_path / "in.csv").write_text("a,b,gold\nx,y,1\nx,x,5\n")
    assert "at least 50" in refusal("fit", tmp_path / "in.csv", "--model", tmp_path / "model")
