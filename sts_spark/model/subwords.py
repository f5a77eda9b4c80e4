"""The built-in word vectors: WordLlama's table of byte-pair subwords, read from its package."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from sts_spark.compiled import Array, Writable, aligned_zeros, kernel
from sts_spark.errors import StsError
from sts_spark.model.vectors import Embedding
from sts_spark.text.byte_pairs import Inventory, subwords
from sts_spark.text.index import Index
from sts_spark.text.memo import WordMemo
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens

_WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"


@dataclass(frozen=True)
class SubwordVectors:
    table: Array
    """Rounded to one byte a value, so that the common rows stay in the CPU's cache."""
    scales: Array
    inventory: Inventory

    def embed(self, tokens: Tokens) -> Embedding:
        """Of the tokens' types. Lower case scores a little better than the case as written."""
        pieces = self._subwords(tokens.lower_types, tokens.lower_keys)
        return Embedding(pieces, self.scales.take(pieces.values), self.table)

    @cached_property
    def _subwords(self) -> WordMemo:
        return WordMemo(lambda words: subwords(words, self.inventory))


@cache
def wordllama() -> SubwordVectors:
    package = find_spec("wordllama")  # Found, not imported: importing it configures logging.
    if package is None or package.origin is None:
        raise StsError("The built-in word vectors are missing. Run: pip install wordllama")
    folder = Path(package.origin).parent
    table = load_file(folder / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
    tokeniser = folder / "tokenizers" / "l2_supercat_tokenizer_config.json"
    rows = json.loads(tokeniser.read_bytes())["model"]["vocab"]
    pieces = Strings.of(word.replace(_WORD_START, " ") for word in sorted(rows, key=rows.get))
    inventory = Inventory(Index.of(pieces), rows["<0x00>"])
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)
    rounded = aligned_zeros(table.shape, np.int8)
    scales = _round(table.view(np.uint16), values, Writable(rounded))
    return SubwordVectors(rounded, scales, inventory)


@kernel
def _round(halves: Array, values: Array, rounded: Writable) -> Array:
    """Write the table in bytes, and return each row's scale. Numba has no 16-bit floats."""
    scales = np.empty(len(halves), np.float32)
    for i in range(len(halves)):
        scales[i] = values[(halves[i] & 0x7FFF).max()] / 127
        for k in range(halves.shape[1]):
            rounded.array[i, k] = np.rint(values[halves[i, k]] / scales[i])
    return scales
