"""The built-in word vectors: WordLlama's table of byte-pair subwords, read from its package."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from sts_spark.compiled import Array, inline, kernel
from sts_spark.errors import StsError
from sts_spark.model.vectors import Embedding
from sts_spark.text.characters import decode
from sts_spark.text.index import Index, fingerprint, locate
from sts_spark.text.memo import WordMemo
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens

_WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"
_LONGEST_CHUNK = 64
"""Merging takes quadratic time, so a longer token is cut into chunks of this many bytes first."""
_SPACE = ord(" ")
_NO_MERGE = 2**30


class _Inventory(NamedTuple):
    subwords: Index
    """In order of merging, with a space to mark the start of a word."""
    first_byte: int
    """The row of byte 0. A character with no row of its own is spelt in bytes."""


@dataclass(frozen=True)
class SubwordVectors:
    table: Array
    """Rounded to one byte a value, so that the common rows stay in the CPU's cache."""
    scales: Array
    squared_norms: Array
    inventory: _Inventory

    def embed(self, tokens: Tokens) -> Embedding:
        """Of the tokens' types. Lower case scores a little better than the case as written."""
        pieces = self._subwords(tokens.lower_types)
        return Embedding(pieces, self.scales.take(pieces.values), self.table)

    @cached_property
    def _subwords(self) -> WordMemo:
        return WordMemo(lambda words: Ragged(*_cut(words, self.inventory)))


@cache
def wordllama() -> SubwordVectors:
    package = find_spec("wordllama")  # Found, not imported: importing it configures logging.
    if package is None or package.origin is None:
        raise StsError("The built-in word vectors are missing. Run: pip install wordllama")
    folder = Path(package.origin).parent
    table = load_file(folder / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
    tokeniser = folder / "tokenizers" / "l2_supercat_tokenizer_config.json"
    rows = json.loads(tokeniser.read_bytes())["model"]["vocab"]
    subwords = Strings.of(word.replace(_WORD_START, " ") for word in sorted(rows, key=rows.get))
    inventory = _Inventory(Index.of(subwords), rows["<0x00>"])
    values = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)
    return SubwordVectors(*_rounded(table.view(np.uint16), values), inventory)


@kernel
def _rounded(halves: Array, values: Array) -> tuple[Array, Array, Array]:
    """The table in bytes, with each row's scale and squared norm. Numba has no 16-bit floats."""
    table = np.empty(halves.shape, np.int8)
    scales, squares = np.empty(len(table), np.float32), np.empty(len(table), np.float32)
    for i in range(len(table)):
        scales[i] = values[(halves[i] & 0x7FFF).max()] / 127
        total = 0
        for k in range(halves.shape[1]):
            table[i, k] = np.rint(values[halves[i, k]] / scales[i])
            total += table[i, k] * table[i, k]
        squares[i] = total * scales[i] ** 2
    return table, scales, squares


@inline
def _rank(inventory: _Inventory, text: Array, start: int, end: int) -> int:
    row = locate(inventory.subwords, fingerprint(text, start, end))
    return row if row >= 0 else _NO_MERGE


@inline
def _merge(inventory: _Inventory, text: Array, cuts: Array, ranks: Array, count: int) -> int:
    """Join neighbouring pieces, earliest-learnt subword first. Returns how many pieces remain."""
    for i in range(count - 1):
        ranks[i] = _rank(inventory, text, cuts[i], cuts[i + 2])
    while count > 1:
        best = 0
        for i in range(1, count - 1):
            best = i if ranks[i] < ranks[best] else best
        if ranks[best] == _NO_MERGE:
            break
        count -= 1
        for i in range(best + 1, count + 1):
            cuts[i], ranks[i] = cuts[i + 1], ranks[i + 1]
        for i in range(max(best - 1, 0), min(best + 1, count - 1)):
            ranks[i] = _rank(inventory, text, cuts[i], cuts[i + 2])
    return count


@kernel
def _cut(words: Strings, inventory: _Inventory) -> tuple[Array, Array]:
    rows = np.empty((words.ends - words.starts + 1).sum(), np.int32)
    offsets = np.zeros(len(words.starts) + 1, np.int64)
    text = np.zeros(_LONGEST_CHUNK + 16, np.uint8)
    cuts, ranks = np.zeros(len(text), np.int64), np.zeros(len(text), np.int64)
    written = 0
    for word, position in enumerate(words.starts):
        text[0], cuts[1], count = _SPACE, 1, 1
        while position < words.ends[word]:
            while position < words.ends[word] and cuts[count] < _LONGEST_CHUNK:
                width = decode(words.data, position)[1]
                for k in range(width):
                    text[cuts[count] + k] = words.data[position + k]
                cuts[count + 1] = cuts[count] + width
                count, position = count + 1, position + width
            if _rank(inventory, text, 0, cuts[count]) != _NO_MERGE:
                cuts[1], count = cuts[count], 1
            for piece in range(_merge(inventory, text, cuts, ranks, count)):
                row = _rank(inventory, text, cuts[piece], cuts[piece + 1])
                for at in range(
                    cuts[piece], cuts[piece + 1] if row == _NO_MERGE else cuts[piece] + 1
                ):
                    rows[written] = inventory.first_byte + text[at] if row == _NO_MERGE else row
                    written += 1
            count = 0
        offsets[word + 1] = written
    return rows[:written], offsets
