"""What users would run instead, each in its fastest configuration that we found."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from sts_spark.kernels.arrays import Array
from sts_spark.model.options import MINILM

Scorer = Callable[[list[str], list[str]], Any]
_MODEL2VEC_CALL = 1000
"""Pairs. In larger calls its vectors leave the cache, and it loses up to a quarter of its speed."""


def cosines(a: Array, b: Array) -> Array:
    norms = np.sqrt(np.einsum("ij,ij->i", a, a) * np.einsum("ij,ij->i", b, b))
    return np.einsum("ij,ij->i", a, b) / np.maximum(norms, 1e-12)


@cache
def wordpiece_file() -> str:
    return hf_hub_download(MINILM, "tokenizer.json")


def _wordpiece(path: str | None = None) -> Any:
    tokeniser = Tokenizer.from_file(path or wordpiece_file())
    tokeniser.no_padding()
    tokeniser.no_truncation()
    return tokeniser


@cache
def static_model(tokeniser_file: str | None = None, quantised: bool = True) -> Any:
    """WordPiece and 256 wide, as model2vec's potion models are. Int8 is its fastest.

    Each piece's vector is the sum of WordLlama's, so that it knows what the built-in model knows.
    """
    from model2vec import StaticModel

    tokeniser, source = _wordpiece(tokeniser_file), _wordllama()
    pieces = [tokeniser.id_to_token(k) for k in range(tokeniser.get_vocab_size())]
    encoded = source.tokenize([piece.removeprefix("##") for piece in pieces])
    ids, masks = (np.array([getattr(e, key) for e in encoded]) for key in ("ids", "attention_mask"))
    table = np.stack([mask @ source.embedding[row] for row, mask in zip(ids, masks, strict=True)])
    if quantised:
        table = np.rint(table * (127 / np.quantile(abs(table), 0.9999))).clip(-127, 127)
    return StaticModel(table.astype(np.int8 if quantised else np.float32), tokeniser)


@cache
def model2vec(tokeniser_file: str | None = None) -> Scorer:
    model = static_model(tokeniser_file)

    def score(a: list[str], b: list[str]) -> Any:
        return cosines(model.encode(a), model.encode(b))

    return in_calls_of(_MODEL2VEC_CALL, score)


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
    tokeniser.enable_padding()

    def embed(texts: list[str]) -> Array:
        order, vectors = (
            np.argsort([len(text) for text in texts]),
            np.empty((len(texts), 384), np.float32),
        )
        for start in range(0, len(texts), 16):
            rows = order[start : start + 16]
            encoded = tokeniser.encode_batch([texts[row] for row in rows])
            ids, mask = (
                np.array([e.ids for e in encoded]),
                np.array([e.attention_mask for e in encoded]),
            )
            (states,) = session.run(
                None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            )
            vectors[rows] = np.einsum("ijk,ij->ik", states, mask)
        return vectors

    return lambda a, b: cosines(embed(a), embed(b))
