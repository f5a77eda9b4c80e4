"""Remembering what a slow function said of each word, from one batch to the next."""

from collections.abc import Callable

import numpy as np

from sts_spark.compiled import Array
from sts_spark.text.index import Index, number
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings

_MOST_WORDS = 300_000
"""Beyond this it starts afresh. The common words are back within a batch."""


class WordMemo:
    """For a function from words to a list for each, which depends on nothing but the word."""

    def __init__(self, function: Callable[[Strings], Ragged]) -> None:
        self._function = function
        self._known: tuple[Index, Ragged] | None = None  # Replaced whole, so threads may share it.

    def forget(self) -> None:
        self._known = None

    def __call__(self, words: Strings, keys: Array) -> Ragged:
        """`keys` are the words' fingerprints."""
        index, lists = self._known or (
            Index.of_keys(keys[:0]),
            self._function(words.take(slice(0))),
        )
        rows = index.find_keys(keys)
        unknown = np.flatnonzero(rows < 0)
        if len(unknown):
            firsts, ids = number(keys[unknown])
            rows[unknown] = lists.size + ids
            lists = _joined(lists, self._function(words.take(unknown[firsts])))
            index = index.extended(keys[unknown[firsts]])
            self._known = (index, lists) if lists.size < _MOST_WORDS else None
        return lists.take(rows)


def _joined(first: Ragged, second: Ragged) -> Ragged:
    offsets: Array = np.concatenate([first.offsets, first.offsets[-1] + second.offsets[1:]])
    return Ragged(np.concatenate([first.values, second.values]), offsets)
