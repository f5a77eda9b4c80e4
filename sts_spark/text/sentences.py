"""Where Moses's truecaser takes a sentence to start, so that a capital there proves nothing."""

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.text.index import Index
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens

_SENTENCE_ENDS = Index.of(Strings.of(".:?!"))
_OPENERS = Index.of(Strings.of("([\"'"))


def sentence_starts(tokens: Tokens) -> Array:
    """Whether each token opens a text or follows `. : ? !`, past any quotes and brackets."""
    ends, openers = _SENTENCE_ENDS.has(tokens.types), _OPENERS.has(tokens.types)
    return _sentence_starts(tokens.ids, tokens.offsets, ends, openers)


@kernel
def _sentence_starts(ids: Array, offsets: Array, ends: Array, openers: Array) -> Array:
    starts = np.empty(len(ids), np.bool_)
    for text in range(len(offsets) - 1):
        at_start = True
        for i in range(offsets[text], offsets[text + 1]):
            starts[i] = at_start
            at_start = ends[ids[i]] | (at_start & openers[ids[i]])
    return starts
