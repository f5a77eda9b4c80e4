"""A sentence transformer as its files, and what is the same however it is run."""

import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.strings import Strings
from sts_spark.model.neural import onnx_runner
from sts_spark.model.neural.onnx_runner import OnnxRunner
from sts_spark.model.neural.torch_runner import TorchRunner

_REMEMBERED_BYTES = 1 << 28
_TEXTS_AT_ONCE = 4096


class _Running(NamedTuple):
    runner: OnnxRunner | TorchRunner
    known: dict[str, Array]
    lock: Any
    """A runner uses every core by itself."""


@dataclass(frozen=True, eq=False)
class SentenceModel:
    paths: Strings
    ends: Array
    content: Array
    """The files' bytes, end to end."""

    @staticmethod
    def of(files: dict[str, Path | bytes]) -> "SentenceModel":
        contents = [
            np.frombuffer(file, np.uint8)
            if isinstance(file, bytes)
            else np.fromfile(file, np.uint8)
            for file in files.values()
        ]
        ends = np.cumsum([len(content) for content in contents])
        return SentenceModel(Strings.of(files), ends, np.concatenate(contents))

    def embed(self, texts: list[str]) -> Array:
        """Unit vectors, or NaN where the model knows nothing of a text. They are remembered."""
        runner, known, lock = self._running()
        with lock:
            if known and len(known) * next(iter(known.values())).nbytes > _REMEMBERED_BYTES:
                known.clear()
            new = sorted({text for text in texts if text not in known}, key=lambda t: (len(t), t))
            for start in range(0, len(new), _TEXTS_AT_ONCE):
                some = new[start : start + _TEXTS_AT_ONCE]
                known.update(zip(some, _embedded(runner, some), strict=True))
            return np.stack([known[text] for text in texts])

    def forget(self) -> None:
        self._running().known.clear()

    def _running(self) -> _Running:
        """Neither a lock nor a runner's threads survive a fork."""
        if os.getpid() not in self._by_process:
            files = dict(
                zip(self.paths.to_list(), np.split(self.content, self.ends[:-1]), strict=True)
            )
            runner = OnnxRunner(files) if onnx_runner.GRAPH in files else TorchRunner(files)
            self._by_process.setdefault(os.getpid(), _Running(runner, {}, threading.Lock()))
        return self._by_process[os.getpid()]

    @cached_property
    def _by_process(self) -> dict[int, _Running]:
        return {}


def _embedded(runner: OnnxRunner | TorchRunner, texts: list[str]) -> Array:
    """A text beyond the window is the mean of its windows, by their lengths."""
    encoded = runner.tokeniser.encode_batch(texts)
    windows = [
        (row, _text_of(part, text) if first.overflowing else text, part.ids)
        for row, (text, first) in enumerate(zip(texts, encoded, strict=True))
        for part in [first, *first.overflowing]
    ]
    rows, pieces, ids = map(list, zip(*windows, strict=True))
    vectors, lengths = runner.encode(pieces, ids), np.array(list(map(len, ids)), np.float32)
    sums = np.zeros((len(texts), vectors.shape[1]), np.float32)
    np.add.at(sums, rows, vectors * lengths[:, None])
    unknown = set(map(runner.tokeniser.token_to_id, ("[UNK]", "<unk>")))
    sums[[_is_unknown(first, unknown) for first in encoded]] = np.nan
    with np.errstate(invalid="ignore"):
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _text_of(window: Any, text: str) -> str:
    spans = [span for span in window.offsets if span != (0, 0)]
    return text[spans[0][0] : spans[-1][1]]


def _is_unknown(first: Any, unknown: set[int]) -> bool:
    """Whether the model sees no more than unknown tokens and punctuation."""
    if not first.overflowing and unknown.isdisjoint(first.ids):
        return all(first.special_tokens_mask)
    return not any(
        number not in unknown and not is_special and any(map(str.isalnum, token))
        for part in [first, *first.overflowing]
        for number, token, is_special in zip(
            part.ids, part.tokens, part.special_tokens_mask, strict=True
        )
    )
