"""What users would run instead, each in its fastest configuration that we found."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from sts_spark.kernels.arrays import Array
from sts_spark.model.neural.onnx_runner import inputs_for
from sts_spark.model.options import MINILM

Scorer = Callable[[list[str], list[str]], Any]


def cosines(a: Array, b: Array) -> Array:
    norms = np.sqrt(np.einsum("ij,ij->i", a, a) * np.einsum("ij,ij->i", b, b))
    return np.einsum("ij,ij->i", a, b) / np.maximum(norms, 1e-12)


def _wordpiece() -> Any:
    tokeniser = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    tokeniser.no_padding()
    tokeniser.no_truncation()
    return tokeniser


@cache
def static_model(quantised: bool = True) -> Any:
    """WordPiece and 256 wide, as model2vec's potion models are. Int8 is its fastest.

    Each piece's vector is the sum of WordLlama's, so that it knows what the built-in model knows.
    """
    from model2vec import StaticModel

    tokeniser, source = _wordpiece(), _wordllama()
    pieces = [tokeniser.id_to_token(k) for k in range(tokeniser.get_vocab_size())]
    encoded = source.tokenize([piece.removeprefix("##") for piece in pieces])
    ids, masks = (np.array([getattr(e, key) for e in encoded]) for key in ("ids", "attention_mask"))
    table = np.stack([mask @ source.embedding[row] for row, mask in zip(ids, masks, strict=True)])
    if quantised:
        table = np.rint(table * (127 / np.quantile(abs(table), 0.9999))).clip(-127, 127)
    return StaticModel(table.astype(np.int8 if quantised else np.float32), tokeniser)


def model2vec(model: Any = None) -> Scorer:
    model = model or static_model()
    return lambda a, b: cosines(model.encode(a), model.encode(b))


def save_static_model(folder: Path) -> str:
    """For other processes, so that they need not build it."""
    static_model().save_pretrained(folder / "model2vec")
    return str(folder / "model2vec")


@cache
def saved_model2vec(path: str) -> Scorer:
    """In the size of call at which it is fastest."""
    from model2vec import StaticModel

    return in_calls_of(1000, model2vec(StaticModel.from_pretrained(path)))


def in_calls_of(size: int, score: Scorer) -> Scorer:
    return lambda a, b: np.concatenate(
        [score(a[i : i + size], b[i : i + size]) for i in range(0, len(a), size)]
    )


def _wordllama() -> Any:
    from wordllama import WordLlama

    return WordLlama.load(cache_dir=str(files("wordllama")), disable_download=True)


def wordllama() -> Scorer:
    model = _wordllama()
    return lambda a, b: cosines(model.embed(a), model.embed(b))


def scikit_learn(terms: list[str], table: Array, run: str) -> Scorer:
    """ASOBEK's runs from `CountVectorizer` and `scipy.sparse`."""
    from sklearn.feature_extraction.text import CountVectorizer

    n, squares = len(terms[0]), (table**2).sum(axis=1)
    vectoriser = CountVectorizer(
        analyzer="char",
        ngram_range=(n, n),
        vocabulary=[term.replace("-", " ") for term in terms],
        binary=run != "sum",
        dtype=np.float32,
    )

    def score(a: list[str], b: list[str]) -> Any:
        x, y = vectoriser.transform(a), vectoriser.transform(b)
        if run == "concat":
            return (
                x.multiply(y) @ squares / np.sqrt(np.maximum((x @ squares) * (y @ squares), 1e-12))
            )
        return cosines(x @ table, y @ table)

    return score


def meteor() -> Scorer:
    from nltk.translate.meteor_score import single_meteor_score

    return lambda a, b: [
        single_meteor_score(x.split(), y.split()) for x, y in zip(a, b, strict=True)
    ]


def minilm_int8() -> Scorer:
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        hf_hub_download(MINILM, "onnx/model_quantized.onnx"), settings
    )
    tokeniser = _wordpiece()
    tokeniser.enable_truncation(256)

    def embed(texts: list[str]) -> Array:
        """Batches of equal length are its fastest."""
        encoded = [text.ids for text in tokeniser.encode_batch_fast(texts)]
        lengths, vectors = (
            np.array(list(map(len, encoded))),
            np.empty((len(texts), 384), np.float32),
        )
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, min(1 + len(alike) * length // 320, len(alike))):
                ids = np.array([encoded[row] for row in rows])
                vectors[rows] = session.run(None, inputs_for(session, ids))[0].sum(axis=1)
        return vectors

    return lambda a, b: cosines(*np.split(embed(a + b), 2))


def sentence_transformers() -> Scorer:
    """At its defaults, on one thread."""
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    return lambda a, b: cosines(model.encode(a), model.encode(b))
