"""Spelling correction at edit distance 1, which BIT names as future work."""

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.text.characters import LETTER, LOWER
from sts_spark.text.index import Index, fingerprint, locate
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens

_SHORTEST, _LONGEST = 4, 30
_A, _Z = b"az"


def correct(tokens: Tokens) -> Tokens:
    """Replace each unknown lower-case word by the commonest word one letter away, if any."""
    dictionary, types = builtin(Dictionary), tokens.types
    suspects = np.flatnonzero(
        (tokens.type_classes == LETTER | LOWER)
        & (types.lengths >= _SHORTEST)
        & (types.lengths <= _LONGEST)
        & ~dictionary.index.has(types)
    )
    nearest = _nearest(types.take(suspects), dictionary.index, dictionary.counts)
    rows = np.arange(types.size)
    rows[suspects[nearest >= 0]] = types.size + np.arange((nearest >= 0).sum())
    mended = Strings.join(types, dictionary.forms.take(nearest[nearest >= 0]).packed()).take(rows)
    return Tokens.of_spans(mended.take(tokens.ids), tokens.offsets)


@kernel
def _nearest(words: Strings, forms: Index, counts: Array) -> Array:
    nearest = np.full(len(words.starts), -1, np.int32)
    edited = np.zeros(_LONGEST + 9, np.uint8)
    for i, start in enumerate(words.starts):
        word = words.data[start : words.ends[i]]
        for at in range(len(word) + 1):
            edited[:at] = word[:at]
            for removed, added in ((1, 0), (1, 1), (0, 1)):
                if at + removed > len(word):
                    continue
                length = len(word) - removed + added
                edited[at + added : length] = word[at + removed :]
                for letter in range(_A, _Z + 1 if added else _A + 1):
                    if added:
                        edited[at] = letter
                    form = locate(forms, fingerprint(edited, 0, length))
                    if counts[form] > counts[nearest[i]]:
                        nearest[i] = form
    return nearest
