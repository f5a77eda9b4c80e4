"""Running any model through sentence-transformers, which takes a GPU if there is one."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array

NEEDS_TORCH = "That needs an extra, on any executors too. In the checkout: pip install '.[torch]'"
_LONGEST_WINDOW = 1 << 20


class TorchRunner:
    """It is at full precision, as at less a text's vector would depend on its batch."""

    def __init__(self, files: Mapping[str, Array]) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise StsError(f"The model runs on sentence-transformers. {NEEDS_TORCH}") from None
        from tokenizers import Tokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        with tempfile.TemporaryDirectory(prefix="sts-spark-") as folder:
            for path, content in files.items():
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                content.tofile(Path(folder, path))
            try:
                self._model = SentenceTransformer(folder, local_files_only=True).float()
                own = getattr(self._model.tokenizer, "backend_tokenizer", self._model.tokenizer)
                self.tokeniser: Any = Tokenizer.from_str(own.to_str())
            except Exception as error:
                cause = str(error).replace(folder, "the model")
                raise StsError(f"sentence-transformers cannot load the model: {cause}") from None
        self.tokeniser.no_padding()
        self.tokeniser.enable_truncation(min(self._model.max_seq_length, _LONGEST_WINDOW))

    def encode(self, texts: list[str], _ids: list[list[int]]) -> Array:
        return self._model.encode(texts, show_progress_bar=False)
