"""Pairs of words that can stand for each other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.errors import StsError
from sts_spark.lexicon.builtin import builtin
from sts_spark.text.index import Index, intern
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings

_NOT_PARAPHRASES = {"Exclusion", "Independent"}
"""Entailment classes of PPDB 2.0."""


@dataclass(frozen=True)
class Paraphrases:
    """Symmetric, and not transitive."""

    words: Strings
    partners: Ragged

    @staticmethod
    def of_pairs(pairs: Iterable[tuple[str, str]]) -> "Paraphrases":
        distinct = sorted({link for a, b in pairs if a != b for link in ((a, b), (b, a))})
        words, ids = intern(Strings.of(word for link in distinct for word in link))
        return Paraphrases(words, Ragged.grouping(ids[1::2].astype(np.int32), ids[::2], words.size))

    @cached_property
    def _index(self) -> Index:
        return Index.of(self.words)

    def pairs(self) -> Iterator[tuple[str, str]]:
        sides = (
            self.words.take(rows).to_list() for rows in (self.partners.owners, self.partners.values)
        )
        return zip(next(sides), next(sides), strict=True)

    def among(self, keys: Array) -> Ragged:
        """For the fingerprints of distinct lower-case words: each one's paraphrases among them."""
        return Ragged(*_among(self._index.find_keys(keys), self.partners))


def parse_ppdb(lines: Iterable[str], source: str) -> Paraphrases:
    """The built-in pairs, and the single words of a PPDB 1.0 or 2.0 file or of two columns."""
    pairs = set(_word_pairs(lines))
    if not pairs:
        raise StsError(
            f"{source} holds no pairs of single words. Expected PPDB lines "
            "('[NN] ||| car ||| automobile ||| ...') or two words a line with a tab between."
        )
    return Paraphrases.of_pairs([*pairs, *builtin(Paraphrases).pairs()])


def _word_pairs(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        fields = line.strip().split(" ||| ")
        if fields[-1] in _NOT_PARAPHRASES:
            continue
        if len(fields) == 1:
            separator = next((mark for mark in "\t;," if mark in line), None)
            fields = ["", *fields[0].split(separator)]
        words = [field.strip().strip('"').lower() for field in fields[1:3]]
        if len(words) == 2 and all(word and " " not in word and "[" not in word for word in words):
            yield words[0], words[1]


@kernel
def _among(rows: Array, partners: Ragged) -> tuple[Array, Array]:
    word_at = np.full(len(partners.offsets), -1, np.int32)
    for word, row in enumerate(rows):
        word_at[row] = word
    present = np.empty(len(partners.values) + 1, np.int32)
    offsets = np.zeros(len(rows) + 1, np.int64)
    count = 0
    for word, row in enumerate(rows):
        if row >= 0:
            for k in range(partners.offsets[row], partners.offsets[row + 1]):
                present[count] = word_at[partners.values[k]]
                count += present[count] >= 0
        offsets[word + 1] = count
    return present[:count], offsets
