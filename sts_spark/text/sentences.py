"""Where Moses's truecaser takes a sentence to start, so that a capital there proves nothing."""

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.index import Index
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.text.tokens import Tokens

_ENDS, _OPENERS = ".:?!", "([\"'"
_FIRST_OPENER = len(_ENDS)


def sentence_starts(tokens: Tokens) -> Array:
    """Whether each token opens a text or follows `. : ? !`, past any quotes and brackets."""
    starts = np.empty(len(tokens.ids), np.bool_)
    _sentence_starts(tokens.lists, _marks(tokens.types), starts)
    return starts


@column
def _marks(types: StringTable, new: slice) -> Array:
    return Index.of(Strings.of(_ENDS + _OPENERS)).find_keys(types.keys[new])


@kernel
def _sentence_starts(texts: Ragged, marks: Array, starts: Array) -> None:
    for text in range(len(texts.offsets) - 1):
        at_start = True
        for i in span(texts.offsets, text):
            starts[i] = at_start
            mark = marks[texts.values[i]]
            at_start = (mark >= 0) & (at_start | (mark < _FIRST_OPENER))
