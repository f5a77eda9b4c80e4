"""Running an export on ONNX Runtime: a transformer, and the mean of its tokens or the first."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.threads import cores

GRAPH, TOKENISER, SETTINGS = "model.onnx", "tokenizer.json", "settings.json"
INPUTS = ("input_ids", "attention_mask", "token_type_ids")
_TOKENS_AT_ONCE = 320


class OnnxRunner:
    def __init__(self, files: Mapping[str, Array]) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        settings = json.loads(files[SETTINGS].tobytes())
        self._pools_first = settings["pooling"] == "cls"
        self.tokeniser: Any = Tokenizer.from_str(files[TOKENISER].tobytes().decode())
        self.tokeniser.no_padding()
        self.tokeniser.enable_truncation(settings["window"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cores()
        if settings["is_int8"]:
            options.add_session_config_entry("optimization.enable_gelu_approximation", "1")
        self._session = onnxruntime.InferenceSession(
            files[GRAPH].tobytes(), options, ["CPUExecutionProvider"]
        )

    def encode(self, _texts: list[str], ids: list[list[int]]) -> Array:
        """In batches of equal length, which need no padding."""
        lengths, order, vectors = np.array(list(map(len, ids))), [], []
        for length in np.unique(lengths):
            rows, step = np.flatnonzero(lengths == length), max(_TOKENS_AT_ONCE // length, 1)
            order.append(rows)
            for start in range(0, len(rows), step):
                vectors.append(self._run(np.array([ids[k] for k in rows[start : start + step]])))
        return np.concatenate(vectors)[np.argsort(np.concatenate(order))]

    def _run(self, ids: Array) -> Array:
        states: Array = self._session.run(None, inputs_for(self._session, ids))[0]
        if states.ndim == 2:
            return states
        return states[:, 0] if self._pools_first else states.mean(axis=1)


def inputs_for(session: Any, ids: Array) -> dict[str, Array]:
    known = dict(zip(INPUTS, (ids, np.ones_like(ids), np.zeros_like(ids)), strict=True))
    return {wanted.name: known[wanted.name] for wanted in session.get_inputs()}
