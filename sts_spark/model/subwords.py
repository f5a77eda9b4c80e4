"""The built-in word vectors: WordLlama's table of byte-pair subwords, read from its package."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array, aligned_zeros
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.digests import digest
from sts_spark.kernels.index import Index, fingerprints
from sts_spark.kernels.lazy import cached_property, loaded_once
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.model.vectors import Embedding
from sts_spark.text import ngrams
from sts_spark.text.byte_pairs import BpeVocabulary, subwords
from sts_spark.text.tokens import lower_types

_WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"
_FILES = ("weights/l2_supercat_256.safetensors", "tokenizers/l2_supercat_tokenizer_config.json")
_FIRST_BYTE_PAST_LATIN = 0xCC
_RANDOM_ROWS, _RANDOM_NORM = 8192, 6
_MAGNITUDE = 0x7FFF
"""All the bits of a 16-bit float but its sign."""


@dataclass(frozen=True, eq=False)
class SubwordVectors:
    table: Array
    """Rounded to one byte a value, so that the common rows stay in the CPU's cache."""
    scales: Array
    vocabulary: BpeVocabulary
    pieces: Callable[[StringTable], Ragged]

    def embed(self, types: StringTable) -> Embedding:
        return Embedding(self.pieces(types), self.scales, self.table)

    @cached_property
    def by_spelling(self) -> "SubwordVectors":
        """The same, but for words outside the Latin script.

        WordLlama spells those out in letters or bytes, so that any two look alike. Here each of
        their trigrams has a random direction, and only words that are spelt alike are near.
        """
        return replace(self, pieces=_subwords_or_trigrams)


@column
def _subwords(types: StringTable, new: slice) -> Ragged:
    """Lower case scores a little better than the case as written."""
    return subwords(lower_types(types).take(new), wordllama().vocabulary)


@column
def _subwords_or_trigrams(types: StringTable, new: slice) -> Ragged:
    words, table = lower_types(types).window(new), wordllama()
    other_bytes = (words.data >= _FIRST_BYTE_PAST_LATIN).nonzero()[0]
    if not len(other_bytes):
        return subwords(words, table.vocabulary)
    is_other = np.bincount(words.ends.searchsorted(other_bytes, "right"), minlength=words.size) > 0
    latin = subwords(words.take(~is_other), table.vocabulary)
    grams, offsets = ngrams.ngrams(ngrams.dashed(words.take(is_other)), 3)
    rows = len(table.table) - 1 - (fingerprints(grams) % _RANDOM_ROWS).astype(np.int32)
    both = Ragged(
        np.append(latin.values, rows), np.append(latin.offsets, len(latin.values) + offsets[1:])
    )
    return both.take(np.argsort(np.argsort(is_other, kind="stable")))


@loaded_once
def wordllama() -> SubwordVectors:
    weights, tokeniser = _files()
    table = load_file(weights)["embedding.weight"]
    rows = json.loads(tokeniser.read_bytes())["model"]["vocab"]
    pieces = Strings.of(word.replace(_WORD_START, " ") for word in sorted(rows, key=rows.get))
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)
    size, width = table.shape
    rounded = aligned_zeros((size + _RANDOM_ROWS, width), np.int8)
    scales = np.full(len(rounded), _RANDOM_NORM / width**0.5, np.float32)
    _round(table.view(np.uint16), values, rounded, scales)
    bits = np.unpackbits(
        np.frombuffer(hashlib.shake_128().digest(_RANDOM_ROWS * width // 8), np.uint8)
    )
    rounded[size:] = (2 * bits.view(np.int8) - 1).reshape(-1, width)
    return SubwordVectors(
        rounded, scales, BpeVocabulary(Index.of(pieces), rows["<0x00>"]), _subwords
    )


@cache
def wordllama_digest() -> str:
    return digest(b"".join(file.read_bytes() for file in _files()))


def _files() -> list[Path]:
    package = find_spec("wordllama")  # Found, not imported: importing it configures logging.
    if package is None or package.origin is None:
        raise StsError("The built-in word vectors are missing. Run: pip install wordllama")
    return [Path(package.origin).parent / name for name in _FILES]


@kernel
def _round(halves: Array, values: Array, rounded: Array, scales: Array) -> None:
    """Numba has no 16-bit floats, so `values` says what each one is."""
    for i in range(len(halves)):
        largest = 0
        for k in range(halves.shape[1]):
            largest = max(largest, halves[i, k] & _MAGNITUDE)
        scales[i] = values[largest] / 127
        for k in range(halves.shape[1]):
            rounded[i, k] = np.rint(values[halves[i, k]] / scales[i])
