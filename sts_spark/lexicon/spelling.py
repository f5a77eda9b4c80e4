"""Spelling correction at edit distance 1, which BIT names as future work."""

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.index import Index, fingerprint, locate
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.text.characters import LETTER, LOWER
from sts_spark.text.tokens import Tokens, type_shapes

_SHORTEST, _LONGEST = 4, 30
_A, _Z = b"az"


def correct(tokens: Tokens) -> Tokens:
    """Replace each unknown lower-case word by the commonest word one letter away, if any."""
    return tokens._replace(ids=_corrections(tokens.types).take(tokens.ids))


@column
def _corrections(types: StringTable, new: slice) -> Array:
    dictionary, words = builtin(Dictionary), types.strings.take(new)
    suspects = np.flatnonzero(
        (type_shapes(types)["classes"][new] == (LETTER | LOWER))
        & (words.lengths >= _SHORTEST)
        & (words.lengths <= _LONGEST)
        & ~dictionary.index.has(words)
    )
    nearest = np.full(len(suspects), -1, np.int32)
    edited = np.zeros(_LONGEST + 1, np.uint8)
    _nearest(words.take(suspects), dictionary.index, dictionary.counts, edited, nearest)
    corrections = np.arange(new.start, new.stop, dtype=np.uint32)
    corrections[suspects[nearest >= 0]] = types.add(dictionary.forms.take(nearest[nearest >= 0]))
    return corrections


@inline
def _edit(word: Array, at: int, removed: int, added: int, edited: Array) -> int:
    """Leave room at a place for the letters added. Returns the new length."""
    for k in range(at):
        edited[k] = word[k]
    for k in range(at + removed, len(word)):
        edited[k - removed + added] = word[k]
    return len(word) - removed + added


@kernel
def _nearest(words: Strings, forms: Index, counts: Array, edited: Array, nearest: Array) -> None:
    for i, start in enumerate(words.starts):
        word = words.data[start : words.ends[i]]
        for at in range(len(word) + 1):
            for removed, added in ((1, 0), (1, 1), (0, 1)):
                if at + removed > len(word):
                    continue
                length = _edit(word, at, removed, added, edited)
                for letter in range(_A, _Z + 1 if added else _A + 1):
                    if added:
                        edited[at] = letter
                    form = locate(forms, fingerprint(edited, 0, length))
                    if counts[form] > counts[nearest[i]]:
                        nearest[i] = form
