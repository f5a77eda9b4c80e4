"""The neural methods against sentence-transformers itself: `make test-torch`."""

from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sts_spark
from sts_spark import Model, StsError
from sts_spark.model.neural import onnx_runner
from sts_spark.model.neural.fetching import REVISIONS
from tests import invented
from tests.search.tables import catalogues, tickets
from tests.spark.standalone import Cluster

pytestmark = pytest.mark.torch
A, B = invented.pairs(20)


def their_cosines(name):
    from sentence_transformers import SentenceTransformer

    theirs = SentenceTransformer(str(name).replace("Xenova/", "sentence-transformers/"))
    a, b = (theirs.encode(texts, normalize_embeddings=True) for texts in (A, B))
    return (a * b).sum(axis=1)


def small_model(folder, pooling="mean", dense=False, prompt=None):
    """With random weights, and an ONNX export of its transformer alone."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules
    from transformers import AutoTokenizer, BertConfig, BertModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "initializer_range": 0.5}
    bert = BertModel(BertConfig(num_hidden_layers=1, num_attention_heads=2, **sizes)).eval()
    bert.save_pretrained(folder / "bert")
    AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2").save_pretrained(
        folder / "bert"
    )
    layers = [modules.Transformer(str(folder / "bert")), modules.Pooling(16, pooling)]
    prompts = {"prompts": {"q": prompt}, "default_prompt_name": "q"} if prompt else {}
    SentenceTransformer(modules=layers + [modules.Dense(16, 8)] * dense, **prompts).save(
        str(folder / "model")
    )

    class States(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.bert = bert

        def forward(self, input_ids):
            return self.bert(input_ids=input_ids).last_hidden_state

    torch.onnx.export(
        States().eval(),
        (torch.ones(2, 5, dtype=torch.long),),
        folder / "model" / "model.onnx",
        input_names=["input_ids"],
        output_names=["last_hidden_state"],
        dynamic_axes={"input_ids": {0: "texts", 1: "tokens"}},
        dynamo=False,
    )
    return folder / "model"


@pytest.mark.parametrize("name", REVISIONS)
def test_the_fitted_models_give_their_own_cosines(name):
    model = Model.load(transformer=name, full_precision=True)
    np.testing.assert_allclose(model.score(A, B, "transformer"), their_cosines(name), atol=1e-4)
    near, far = model.score("It rains.", ["It is raining.", "Cats sleep."], "blend_neural")
    assert far < 1.5 < 3.5 < near


@pytest.mark.parametrize(
    ("settings", "is_onnx"),
    [
        ({}, True),
        ({"pooling": "cls"}, True),
        ({"pooling": "max"}, False),
        ({"pooling": "lasttoken"}, False),
        ({"pooling": "weightedmean"}, False),
        ({"pooling": "mean_sqrt_len_tokens"}, False),
        ({"pooling": ("cls", "mean")}, False),
        ({"dense": True}, False),
        ({"prompt": "query: "}, False),
    ],
)
def test_every_kind_of_model_is_read_rightly(tmp_path, settings, is_onnx):
    folder = small_model(tmp_path, **settings)
    model = Model.load(transformer=folder)
    np.testing.assert_allclose(model.score(A, B, "transformer"), their_cosines(folder), atol=1e-4)
    assert (onnx_runner.GRAPH in model.parts["transformer"].paths.to_list()) == is_onnx


def test_pickled_weights_are_never_loaded(tmp_path):
    import torch
    from safetensors.torch import load_file

    folder = small_model(tmp_path, dense=True)
    weights = folder / "2_Dense" / "model.safetensors"
    torch.save(load_file(weights), weights.with_name("pytorch_model.bin"))
    weights.unlink()
    with pytest.raises(StsError, match="cannot load"):
        Model.load(transformer=folder).score(A, B, "transformer")


def test_any_other_model_needs_a_fit_and_then_keeps_it(tmp_path):
    folder = small_model(tmp_path, "max")
    with pytest.raises(StsError, match="run: sts-spark fit"):
        Model.load(transformer=folder).score(A, B, "blend_neural")
    rated = pa.table(list(zip(*invented.rated(80), strict=True)), ["a", "b", "gold"])
    path = tmp_path / "fitted"
    fitted = sts_spark.fit(rated, "a", "b", path=path, method="blend_neural", transformer=folder)
    expected = fitted.score(A, B, "blend_neural")
    np.testing.assert_array_equal(Model.load(path).score(A, B, "blend_neural"), expected)
    with pytest.raises(StsError, match="is fitted for"):
        Model.load(path, transformer="all-mpnet-base-v2").score(A, B, "blend_neural")


@pytest.fixture(scope="module")
def offline_cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("offline")
    offline = {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(folder / "hub"),
        "HF_HUB_CACHE": str(folder / "hub"),
    }
    with ExitStack() as stack:
        yield Cluster(folder, stack, workers=1, worker_environment=offline)


@pytest.mark.parametrize("name", REVISIONS)
def test_the_searches_run_on_executors_that_are_offline(offline_cluster, tmp_path, name):
    left, right = (table.rename_columns(["id", "text", "k"]) for table in catalogues(20))
    model, method = Model.load(transformer=name), {"method": "transformer"}
    for job, tables, settings, column in (
        ("embed", [left], method, "embedding"),
        ("match", [left, right], method, "score"),
        ("dedupe", [tickets(60)], method | {"threshold": 0.9}, "score"),
    ):
        paths = [tmp_path / f"{k}.parquet" for k in range(len(tables))]
        list(map(pq.write_table, tables, paths))
        options = [part for key, value in settings.items() for part in (f"--{key}", value)]
        out = ("--transformer", name, "--out", tmp_path / job)
        offline_cluster.run(job, *paths, "--columns", "text", *options, *out)
        here = getattr(sts_spark, job)(*tables, "text", **settings, model=model)
        found, expected = (
            np.array(t[column].to_pylist(), float) for t in (pq.read_table(tmp_path / job), here)
        )
        np.testing.assert_allclose(found, expected, atol=1e-4)
