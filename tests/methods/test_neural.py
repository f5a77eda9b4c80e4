"""The neural methods, as far as they go without PyTorch."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sts_spark
from sts_spark import Model, StsError
from sts_spark.model.neural.layout import Layout
from sts_spark.model.neural.onnx_runner import OnnxRunner
from tests import invented

BUILTIN = Model.load()


@pytest.fixture(scope="module")
def minilm():
    try:
        return BUILTIN.parts["transformer"]
    except StsError as error:
        pytest.skip(str(error))


@pytest.mark.usefixtures("minilm")
def test_the_neural_methods_are_symmetric_and_the_same_on_spark(spark):
    a, b = invented.pairs(12)
    a, b, names = [*a, "", "", "🙂\0"], [*b, "", "x", "犬"], ["transformer", "blend_neural"]
    rows = spark.createDataFrame(list(zip(b, a, strict=True)), ["b", "a"]).coalesce(1)
    scored = sts_spark.score(rows, "b", "a", names).toPandas()
    for name, scores in BUILTIN.score_many(a, b, names).items():
        np.testing.assert_allclose(scored[name], scores, atol=1e-4)
        assert scores[0] == pytest.approx(BUILTIN.score(a[:1], b[:1], name)[0], abs=1e-4)
        assert scores[-2] == 0


@pytest.mark.usefixtures("minilm")
def test_text_beyond_the_transformers_window_counts():
    start = "The dog chased a red car. " * 60
    ends = [
        "Interest rates rose sharply. " * 60,
        "Interest rates went up. " * 60,
        "She baked bread. " * 60,
    ]
    near, far = BUILTIN.score(
        [start + ends[0]] * 2, [start + end for end in ends[1:]], "transformer"
    )
    assert near > far + 0.1


def test_a_folder_without_an_onnx_model_is_refused(tmp_path):
    with pytest.raises(StsError, match=r"lacks onnx/model\.onnx"):
        Model.load(transformer=str(tmp_path)).score(["a"], ["b"], "transformer")


@pytest.mark.usefixtures("minilm")
def test_int8_is_near_full_precision_and_the_same_in_any_batch():
    a, b = invented.pairs(40)
    together, alone = BUILTIN.score(a, b, "transformer"), []
    for pair in zip(a, b, strict=True):
        BUILTIN.parts["transformer"].forget()
        alone.append(BUILTIN.score(pair[:1], pair[1:], "transformer")[0])
    np.testing.assert_allclose(alone, together, atol=1e-6)
    full = Model.load(full_precision=True).score(a, b, "transformer")
    assert 0 < np.abs(together - full).mean() < 0.02


@pytest.mark.usefixtures("minilm")
def test_each_distinct_text_is_embedded_once(monkeypatch):
    seen, encode = [], OnnxRunner.encode
    monkeypatch.setattr(OnnxRunner, "encode", lambda s, t, i: seen.extend(t) or encode(s, t, i))
    BUILTIN.score(["once " * 20, "only " * 20] * 20_000, "and no more", "transformer")
    assert len(seen) == 3


@pytest.mark.usefixtures("minilm")
@pytest.mark.parametrize("pair", [("😀", "🐶"), ("สวัสดีครับ.", "ขอบคุณมาก.")])
def test_wholly_unknown_texts_are_alike_only_if_equal(pair):
    assert BUILTIN.score(pair[0], pair, "transformer").tolist() == [1, 0]


@pytest.mark.spark
@pytest.mark.usefixtures("minilm")
def test_a_small_file_is_shared_among_tasks(job, tmp_path):
    a, b = invented.pairs(1500)
    pq.write_table(pa.table({"a": a, "b": b}), tmp_path / "in.parquet")
    job(
        "score",
        tmp_path / "in.parquet",
        "--method",
        "transformer",
        "--out",
        tmp_path / "out",
        "--spark",
    )
    assert len(list(tmp_path.glob("out/part-*"))) > 2
    scores = pq.read_table(tmp_path / "out")["transformer"]
    np.testing.assert_allclose(scores, BUILTIN.score(a, b, "transformer"), atol=1e-6)


def layout(folder, **files):
    kinds = ["Transformer", "Pooling"]
    modules = [{"path": kind, "type": f"sentence_transformers.models.{kind}"} for kind in kinds]
    (folder / "Pooling").mkdir()
    for name, content in ({"modules": modules} | files).items():
        path = "Pooling/config" if name == "pooling" else name
        (folder / f"{path}.json").write_text(json.dumps(content))
    return Layout("the model", folder)


@pytest.mark.parametrize(
    ("files", "pooling"),
    [
        ({"pooling": {"pooling_mode": "cls"}}, "cls"),
        ({"pooling": {"pooling_mode_cls_token": True, "pooling_mode_max_tokens": False}}, "cls"),
        ({"pooling": {"pooling_mode_mean_tokens": True}}, "mean"),
        ({"pooling": {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True}}, None),
        ({"pooling": {"pooling_mode_lasttoken": True}}, None),
        ({"sentence_bert_config": {"do_lower_case": True}}, None),
        (
            {"config_sentence_transformers": {"prompts": {"q": "q: "}, "default_prompt_name": "q"}},
            None,
        ),
    ],
)
def test_onnx_takes_only_what_it_understands(tmp_path, files, pooling):
    assert (layout(tmp_path, **files).onnx_settings() or {}).get("pooling") == pooling


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"config": {"architectures": ["BertForSequenceClassification"]}}, "cross-encoder"),
        ({"modules": [{"path": "", "type": "custom_st.Transformer"}]}, "code of its own"),
    ],
)
def test_what_is_no_safe_sentence_model_is_refused(tmp_path, files, cause):
    with pytest.raises(StsError, match=cause):
        layout(tmp_path, **files)


def test_the_warning_names_the_multilingual_model(job, tmp_path):
    (tmp_path / "in.csv").write_text("a,b\nсобака лает,кошка спит\n", "utf-8")
    assert "--transformer paraphrase-multilingual" in job("score", tmp_path / "in.csv").err
