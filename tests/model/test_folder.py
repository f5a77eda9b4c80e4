import gzip
import hashlib
import json
import shutil
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from sts_spark import Model, StsError
from sts_spark.kernels.records import to_arrays
from sts_spark.lexicon.paraphrases import Paraphrases
from sts_spark.model.folder import ModelFolder
from tests import invented

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "format-1"


@pytest.fixture
def copy(model_path, tmp_path):
    return shutil.copytree(model_path, tmp_path / "model")


def test_a_folder_of_format_1_opens_whole():
    model = Model.load(FORMAT_1 / "model")
    expected = json.loads((FORMAT_1 / "scores.json").read_text())
    assert all(model.parts[name] is not None for name in model.parts.sources)
    assert model.parts["paraphrases"].words.to_list() == ["cat", "dog"]
    assert np.isfinite(model.score(*invented.pairs(4), "blend")).all()
    for method, scores in expected.items():
        np.testing.assert_allclose(
            model.score(*invented.pairs(4), method), scores, atol=1e-4, err_msg=method
        )


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-8], lambda data: data[:-1] + bytes([data[-1] ^ 1])]
)
def test_a_damaged_array_is_refused_by_name(copy, damage):
    (table,) = copy.glob("word_vectors-*/table.npy")
    table.write_bytes(damage(table.read_bytes()))
    with pytest.raises(StsError, match=r"table\.npy is missing, truncated or altered"):
        Model.load(copy).score(["a"], ["b"], "word_sum")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda text: text.replace('"format_version": 1', '"format_version": 2'),
            "format version 2",
        ),
        (lambda text: text[:50], "is damaged"),
        (lambda text: text.replace('"table"', '"../table"'), "outside the model"),
    ],
)
def test_a_bad_manifest_is_refused(copy, change, message):
    (copy / "manifest.json").write_text(change((copy / "manifest.json").read_text()))
    with pytest.raises(StsError, match=message):
        Model.load(copy)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_is_never_run_even_with_a_true_checksum(copy, tmp_path):
    old = ModelFolder(copy).parts()["word_vectors"].location.path
    np.save(f"{old}/table.npy", np.array([Trap(tmp_path / "ran")]), allow_pickle=True)
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["parts"]["word_vectors"]["sha256"]["table"] = hashlib.sha256(
        Path(old, "table.npy").read_bytes()
    ).hexdigest()
    (copy / "manifest.json").write_text(json.dumps(manifest))
    Path(old).rename(ModelFolder(copy).parts()["word_vectors"].location.path)
    with pytest.raises(StsError, match="not a plain array"):
        Model.load(copy).score(["a"], ["b"], "word_sum")
    assert not (tmp_path / "ran").exists()


def failing_manifest(dumps, content, **options):
    return None if "format_version" in content else dumps(content, **options)


def test_a_write_that_fails_leaves_the_model_as_it_was(copy, monkeypatch):
    folder = ModelFolder(copy)
    folder.add({"paraphrases": (Paraphrases.of_pairs([("a", "b")]), {})})
    monkeypatch.setattr(json, "dumps", partial(failing_manifest, json.dumps))
    with pytest.raises(TypeError):
        folder.add({"paraphrases": (Paraphrases.of_pairs([("c", "d")]), {})})
    assert Model.load(copy).parts["paraphrases"].words.to_list() == ["a", "b"]


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(StsError, match="is not a model"):
        Model.load(tmp_path)


@pytest.mark.parametrize("name", ["words.txt", "words.bin", "words.bin.gz"])
def test_vectors_survive_export_and_import(job, model, model_path, tmp_path, name):
    job("export-vectors", tmp_path / name, "--model", model_path)
    theirs = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    job("import-vectors", tmp_path / name, "--model", tmp_path / "model")
    before, after = (
        model.parts["word_vectors"],
        Model.load(tmp_path / "model").parts["word_vectors"],
    )
    assert after.terms.to_list() == theirs.index_to_key == before.terms.to_list()
    np.testing.assert_array_equal(after.table, before.table)


@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_imported_words_are_found_as_written_then_in_lower_case(job, tmp_path, header):
    lines = f"{header}Apple 1 0 \napple 0 1 \napple 1 1 \npear 0 1 \n"
    (tmp_path / "glove.gz").write_bytes(gzip.compress(lines.encode()))
    job("import-vectors", tmp_path / "glove.gz", "--model", tmp_path / "model")
    assert Model.load(tmp_path / "model").score(
        ["Apple", "APPLE"], ["pear", "Pear"], "word_sum"
    ).tolist() == [0, 1]


@pytest.mark.parametrize(
    "content",
    ["3 2\na 1 2\n", "1 2\na 1 2\nb 1 2\n", "a 1 2\nb 1 2 3\n", "hello world\n", "a 1 nan\n", ""],
)
def test_a_bad_vector_file_is_refused(refusal, tmp_path, content):
    (tmp_path / "bad.vec").write_text(content)
    assert "bad.vec" in refusal(
        "import-vectors", tmp_path / "bad.vec", "--model", tmp_path / "model"
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a 1 2\n. . . 3 4\n1990 5 6\n", ["a", ". . .", "1990"]),
        ("a 1 2\r\nb 3 4\r\n\r\n", ["a", "b"]),
        ("\ufeffa 1 2\nb\t3\t4", ["a", "b"]),
        ("\ufeff2 2\na\u00a0b 1 2\nb 3 4\n", ["a\u00a0b", "b"]),
    ],
)
def test_vector_files_are_read_as_people_have_them(job, tmp_path, content, words):
    (tmp_path / "words.txt").write_text(content, "utf-8")
    job("import-vectors", tmp_path / "words.txt", "--model", tmp_path / "model")
    vectors = Model.load(tmp_path / "model").parts["word_vectors"]
    assert vectors.terms.to_list() == words
    assert vectors.table.ravel().tolist() == list(range(1, 2 * len(words) + 1))


def test_a_loaded_model_outlives_its_folder(copy, model):
    loaded = Model.load(copy)
    shutil.rmtree(copy)
    pairs = invented.pairs(5)
    np.testing.assert_array_equal(
        loaded.score(*pairs, "char3_sum"), model.score(*pairs, "char3_sum")
    )


MUTATIONS = [
    lambda a: a[:-1] if a.ndim else a[None],
    lambda a: a[..., :0] if a.ndim else a[None][:0],
    lambda a: np.concatenate([a, a], axis=None),
    lambda a: a.astype(np.float16),
    lambda a: a.astype(np.int64 if a.dtype != np.int64 else np.int8),
    lambda a: a.astype(a.dtype.newbyteorder()),
    lambda a: a.astype("S3"),
    lambda a: a.ravel()[:1].sum(),
    lambda a: np.asfortranarray(a[None] if a.ndim < 2 else a),
    lambda a: a.ravel()[::-1].reshape(a.shape),
    lambda a: np.full(a.shape, -1).astype(a.dtype),
    lambda a: np.full(a.shape, 2**31 - 16).astype(a.dtype),
    lambda a: np.zeros_like(a),
    lambda a: np.full_like(a, np.nan) if a.dtype.kind == "f" else a,
]


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(
    "name", [*json.loads((FORMAT_1 / "model" / "manifest.json").read_text())["parts"], "concepts"]
)
def test_a_mutated_array_gives_a_refusal_or_a_score(tmp_path, name):
    source = Model.load(FORMAT_1 / "model").parts
    arrays, pairs, refused = to_arrays(source[name]), invented.pairs(4), 0
    for key, mutate in product(arrays, MUTATIONS):
        folder = tmp_path / "model"
        shutil.rmtree(folder, ignore_errors=True)
        store(folder, name, arrays | {key: mutate(arrays[key])})
        try:
            scores = Model.load(folder).score_many(*pairs, "all")
        except StsError:
            refused += 1
        else:
            assert np.isfinite(list(scores.values())).all()
    assert refused >= 7 * len(arrays)


def store(folder, name, arrays):
    """With checksums that fit."""
    (folder / "draft").mkdir(parents=True)
    for key, array in arrays.items():
        np.save(folder / "draft" / f"{key}.npy", array)
    sums = {
        file.stem: hashlib.sha256(file.read_bytes()).hexdigest()
        for file in (folder / "draft").iterdir()
    }
    manifest = {"format_version": 1, "parts": {name: {"sha256": sums, "facts": {}}}}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "draft").rename(ModelFolder(folder).parts()[name].location.path)
