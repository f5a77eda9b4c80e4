"""Remembering what a slow function said of each word, from one batch to the next."""

from collections.abc import Callable
from threading import Lock

import numpy as np

from sts_spark.compiled import Array
from sts_spark.text.index import Index, number
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings


class WordMemo:
    """For a function from words to a list for each, which depends on nothing but the word.

    When it is full it starts afresh. The common words are back within a batch.
    """

    def __init__(self, function: Callable[[Strings], Ragged], room: int = 340_000) -> None:
        self._function, self._room, self._lock = function, room, Lock()
        self.forget()

    def forget(self) -> None:
        self._index, self._lists, self._count = (
            Index.with_room(self._room),
            Ragged(np.empty(0), np.zeros(self._room + 1, np.int64)),
            0,
        )

    def __call__(self, words: Strings, keys: Array) -> Ragged:
        """`keys` are the words' fingerprints."""
        if len(keys) > self._room:
            return self._function(words)
        with self._lock:
            if self._count + len(keys) > self._room:
                self.forget()
            rows = self._index.find_keys(keys)
            unknown = np.flatnonzero(rows < 0)
            if len(unknown) or not self._count:  # The first answer sets the type of the values.
                firsts, ids = number(keys[unknown])
                rows[unknown], new = self._count + ids, unknown[firsts]
                self._learn(keys[new], self._function(words.take(new)))
            return self._lists.take(rows)

    def _learn(self, keys: Array, lists: Ragged) -> None:
        (values, offsets), first = self._lists, self._count
        start, end = offsets[first], offsets[first] + len(lists.values)
        if end >= len(values):
            values = np.pad(values[:start].astype(lists.values.dtype), (0, 2 * end + 1 - start))
        values[start:end] = lists.values
        offsets[first : first + len(keys) + 1] = start + lists.offsets
        self._lists, self._count = Ragged(values, offsets), first + len(keys)
        self._index.put(first, keys)
