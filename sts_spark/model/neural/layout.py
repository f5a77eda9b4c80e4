"""Reading what a model's folder says about it: whether it is safe, and what can run it."""

import json
from pathlib import Path
from typing import Any

from sts_spark.errors import StsError
from sts_spark.model.neural.onnx_runner import INPUTS

_USUAL_WINDOW = 256
_INT64 = 7
"""ONNX's number for the type."""
_OLD_POOLING = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
_PLAIN_TRANSFORMER = {
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}


class Layout:
    def __init__(self, name: str, folder: Path) -> None:
        """It refuses what is no sentence model, or would run code of its own."""
        self.name, self.folder = name, folder
        self.modules = self._read("modules.json") or []
        self._config = self._read("config.json")
        self._own = self._read("config_sentence_transformers.json")
        kind = self._own.get("model_type", "SentenceTransformer")
        heads = [a for a in self._config.get("architectures") or [] if a.endswith("Classification")]
        if heads or kind != "SentenceTransformer":
            raise StsError(
                f"{name} is a {(heads or [kind])[0]}, as a cross-encoder is, and gives no vector "
                "for a text. Choose a sentence-embedding model."
            )
        for module in self.modules:
            activation = self._read(module["path"], "config.json").get("activation_function")
            is_known = module["type"].startswith("sentence_transformers.")
            if not is_known or (
                "Dense" in module["type"] and not str(activation).startswith("torch.nn.")
            ):
                raise StsError(
                    f"{name} needs code of its own ({module['type']}), which is never run."
                )

    def onnx_settings(self) -> dict[str, Any] | None:
        """None unless the ONNX runner can do all that the folder asks for."""
        kinds = [module["type"].rpartition(".")[2] for module in self.modules]
        if kinds not in ([], ["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
            return None
        pooling = self._read(self.modules[1]["path"] if kinds else "1_Pooling", "config.json")
        old = [_OLD_POOLING.get(k, k) for k, is_on in pooling.items() if is_on and "_mode_" in k]
        mode = pooling.get("pooling_mode") or (old[0] if len(old) == 1 else old or "mean")
        transformer = self._read("sentence_bert_config.json")
        window = transformer.pop("max_seq_length", None) or self._window()
        prompt = self._own.get("prompts", {}).get(self._own.get("default_prompt_name"))
        is_plain = all(not v or _PLAIN_TRANSFORMER.get(k) == v for k, v in transformer.items())
        is_decoder = any(a.endswith("CausalLM") for a in self._config.get("architectures") or [])
        if prompt or self._own.get("truncate_dim") or is_decoder or not is_plain:
            return None
        return {"pooling": mode, "window": window} if mode in ("mean", "cls") else None

    def _window(self) -> int:
        most = self._read("tokenizer_config.json").get("model_max_length") if self.modules else None
        return int(min(most or _USUAL_WINDOW, self._config.get("max_position_embeddings", 512)))

    def _read(self, *path: str) -> Any:
        file = self.folder.joinpath(*path)
        try:
            return json.loads(file.read_bytes()) if file.is_file() else {}
        except ValueError as error:
            raise StsError(f"{file} is not valid JSON: {error}.") from None


def is_understood(graph: Any) -> bool:
    """Whether an ONNX graph takes only tokens, gives their states, and holds its own weights."""
    weights = {tensor.name for tensor in graph.initializer}
    inputs = [given for given in graph.input if given.name not in weights]
    first = graph.output[0]
    return (
        all(given.name in INPUTS and given.type.tensor_type.elem_type == _INT64 for given in inputs)
        and first.name in ("last_hidden_state", "token_embeddings", "sentence_embedding")
        and not any(tensor.external_data for tensor in graph.initializer)
    )
