"""A sentence-embedding model on ONNX Runtime: finding its files, and running it."""

import json
import os
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.digests import digest
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.records import to_arrays
from sts_spark.model.options import MINILM

_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
_OTHER_FILES = (
    "tokenizer.json",
    "config.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
)
_MINILM_NAMES = ("all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2")
_USUAL_WINDOW = 256
_TOKENS_AT_ONCE = 1024


@dataclass(frozen=True)
class SentenceModel:
    onnx: Array
    tokeniser: Array
    """Both are the bytes of a file."""
    window: Array
    """The most tokens that it takes at once."""
    pools_first: Array
    """Whether a text's vector is its first token's, rather than the mean of all."""

    def embed(self, texts: list[str]) -> Array:
        """Unit vectors. A text beyond the window is the mean of its windows, by their lengths."""
        encoded = self._tokeniser.encode_batch(texts)
        windows = [
            (text, part.ids)
            for text, first in enumerate(encoded)
            for part in [first, *first.overflowing]
        ]
        lengths = np.array([len(ids) for _, ids in windows])
        sums = np.zeros((len(texts), self._run(np.zeros((1, 1), np.int64)).shape[1]))
        for length in np.unique(lengths[lengths > 0]):  # Equal lengths need no padding.
            rows, step = np.flatnonzero(lengths == length), max(_TOKENS_AT_ONCE // length, 1)
            for start in range(0, len(rows), step):
                some = [windows[row] for row in rows[start : start + step]]
                owners, ids = zip(*some, strict=True)
                np.add.at(sums, list(owners), length * self._run(np.array(ids, np.int64)))
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def _run(self, ids: Array) -> Array:
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        inputs = {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()}
        states: Array = self._session.run(None, inputs)[0]
        if states.ndim == 2:
            return states
        return states[:, 0] if self.pools_first.item() else states.mean(axis=1)

    @cached_property
    def _tokeniser(self) -> Any:
        from tokenizers import Tokenizer

        tokeniser = Tokenizer.from_str(self.tokeniser.tobytes().decode())
        tokeniser.no_padding()
        tokeniser.enable_truncation(self.window.item())
        return tokeniser

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        settings = onnxruntime.SessionOptions()
        threads = os.environ.get("OMP_NUM_THREADS", "0")  # Spark sets it.
        settings.intra_op_num_threads = int(threads)
        return onnxruntime.InferenceSession(self.onnx.tobytes(), settings, ["CPUExecutionProvider"])


@dataclass(frozen=True)
class SentenceSource:
    """A sentence model on the driver. It is fetched when it is first used."""

    name: str

    @cached_property
    def record(self) -> SentenceModel:
        return _fetch(self.name)

    @cached_property
    def digest(self) -> str:
        return digest(b"".join(array.tobytes() for array in self.arrays().values()))

    def arrays(self) -> dict[str, Array]:
        return to_arrays(self.record)


sentence_source = cache(SentenceSource)


def _fetch(name: str) -> SentenceModel:
    """From a folder or, through its cache, from the Hugging Face hub."""
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise StsError(
            "The neural methods need an extra. In the checkout, run: pip install '.[neural]'"
        )
    hub_id = MINILM if name in _MINILM_NAMES else name
    folder = Path(name) if Path(name).is_dir() else _download(hub_id)
    onnx = next((folder / file for file in _ONNX_FILES if (folder / file).is_file()), None)
    if onnx is None or not (folder / "tokenizer.json").is_file():
        raise StsError(
            f"{name} lacks onnx/model.onnx or tokenizer.json. Give an ONNX export, as {MINILM} is."
        )
    settings: dict[str, Any] = {}
    for file in (folder / file for file in _OTHER_FILES[1:] if (folder / file).is_file()):
        settings |= json.loads(file.read_bytes())
    window = settings.get("max_seq_length") or min(
        _USUAL_WINDOW, settings.get("max_position_embeddings", _USUAL_WINDOW)
    )
    files = (np.fromfile(file, np.uint8) for file in (onnx, folder / "tokenizer.json"))
    pools_first = np.array(settings.get("pooling_mode_cls_token", False))
    return SentenceModel(next(files), next(files), np.array(window), pools_first)


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=[*_ONNX_FILES, *_OTHER_FILES]))
    except (OSError, ValueError) as error:
        raise StsError(
            f"{name} is not a folder, and could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network, or give a folder."
        ) from None
