"""From a hub id or a folder to a model's files. Only the driver does this."""

import json
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.digests import digest
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.records import to_arrays
from sts_spark.model.neural import onnx_runner
from sts_spark.model.neural.layout import Layout, is_understood
from sts_spark.model.neural.quantising import quantised
from sts_spark.model.neural.sentence_model import SentenceModel
from sts_spark.model.neural.torch_runner import NEEDS_TORCH
from sts_spark.model.options import MINILM

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISIONS = {
    MINILM: "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""Those that the built-in blends were fitted on."""

_NEEDS_NEURAL = "The neural methods need an extra. In the checkout, run: pip install '.[neural]'"
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_DESCRIPTIONS = ("*.json", "*.txt", "*.model")
_WEIGHTS = "*.safetensors"
"""Never pickles, which can run code."""


@dataclass(frozen=True)
class SentenceSource:
    """It is fetched when it is first used."""

    name: str
    is_int8: bool

    @cached_property
    def record(self) -> SentenceModel:
        layout = Layout(self.name, _folder(self.name))
        return SentenceModel.of(_for_onnx(layout, self.is_int8) or _for_torch(layout))

    @cached_property
    def digest(self) -> str:
        return digest(self.record.content.data)

    def arrays(self) -> dict[str, Array]:
        return to_arrays(self.record)


_source = cache(SentenceSource)


def sentence_source(name: str, full_precision: bool) -> SentenceSource:
    """Only where its cost in accuracy has been measured does a model run in int8."""
    return _source(full_name(name), full_name(name) == MINILM and not full_precision)


def full_name(name: str) -> str:
    if Path(name).is_dir():
        return str(Path(name).absolute())
    hub_id = name if "/" in name else f"sentence-transformers/{name}"
    return MINILM if hub_id == "sentence-transformers/all-MiniLM-L6-v2" else hub_id


def _for_onnx(layout: Layout, is_int8: bool) -> dict[str, Path | bytes] | None:
    settings, tokeniser = layout.onnx_settings(), layout.folder / onnx_runner.TOKENISER
    if not (settings and tokeniser.is_file() and find_spec("onnxruntime") and find_spec("onnx")):
        return None
    import onnx
    from google.protobuf.message import DecodeError

    folder = _folder(layout.name, *_GRAPHS)
    for file in filter(Path.is_file, map(folder.joinpath, _GRAPHS)):
        try:
            model = onnx.load(file, load_external_data=False)
        except DecodeError:
            raise StsError(f"{file} is not an ONNX model. Fetch it again.") from None
        if model.graph.output and is_understood(model.graph):
            return {
                onnx_runner.GRAPH: quantised(model, tokeniser) if is_int8 else file,
                onnx_runner.TOKENISER: tokeniser,
                onnx_runner.SETTINGS: json.dumps(settings | {"is_int8": is_int8}).encode(),
            }
    return None


def _for_torch(layout: Layout) -> dict[str, Path | bytes]:
    name = layout.name
    if name == MINILM:
        raise StsError(_NEEDS_NEURAL)
    if not find_spec("sentence_transformers"):
        raise StsError(
            f"{name} lacks onnx/model.onnx or tokenizer.json, or asks for more than the neural "
            f"extra can do, and so runs on sentence-transformers. {NEEDS_TORCH}"
        )
    folder = _folder(name, _WEIGHTS)
    paths = {str(file.relative_to(folder)): file for file in sorted(folder.rglob("*"))}
    if not any(fnmatch(path, _WEIGHTS) for path in paths):
        raise StsError(
            f"{name} lacks onnx/model.onnx in a form that can be run, and has no safetensors "
            "weights. Pickled ones are never loaded."
        )
    return {
        path: file
        for path, file in paths.items()
        if file.is_file() and any(fnmatch(path, kind) for kind in (*_DESCRIPTIONS, _WEIGHTS))
    }


def _folder(name: str, *patterns: str) -> Path:
    """A folder, or the hub's cache with the model's descriptions and these files."""
    if Path(name).is_dir():
        return Path(name)
    if not find_spec("huggingface_hub"):
        raise StsError(_NEEDS_NEURAL)
    from huggingface_hub import snapshot_download

    try:
        revision = REVISIONS.get(name)
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=[*_DESCRIPTIONS, *patterns])
        )
    except (OSError, ValueError) as error:
        raise StsError(
            f"{name} is not a folder, and could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network, or give a folder."
        ) from None
