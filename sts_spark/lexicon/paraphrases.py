"""Pairs of words that can stand for each other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from sts_spark.errors import StsError
from sts_spark.kernels.index import Index
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.records import check_array, check_strings
from sts_spark.kernels.string_table import intern
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.builtin import builtin

_NOT_PARAPHRASES = {"Exclusion", "Independent"}
"""Entailment classes of PPDB 2.0."""


@dataclass(frozen=True, eq=False)
class Paraphrases:
    """Symmetric, and not transitive."""

    words: Strings
    partners: Ragged

    @staticmethod
    def of_pairs(pairs: Iterable[tuple[str, str]]) -> "Paraphrases":
        distinct = sorted({link for a, b in pairs if a != b for link in ((a, b), (b, a))})
        words, ids = intern(Strings.of(word for link in distinct for word in link))
        return Paraphrases(
            words,
            Ragged.grouping(ids[1::2].astype(np.int32), ids[::2].astype(np.int64), words.size),
        )

    @cached_property
    def index(self) -> Index:
        return Index.of(self.words)

    def pairs(self) -> Iterator[tuple[str, str]]:
        sides = (
            self.words.take(rows).to_list() for rows in (self.partners.owners, self.partners.values)
        )
        return zip(next(sides), next(sides), strict=True)

    def check(self) -> None:
        check_strings("words", self.words)
        partners = self.partners.values
        check_array("partners", partners, np.int32, partners.shape, 0, self.words.size - 1)
        if self.partners.size != self.words.size:
            raise ValueError("there is not one list of partners for each word")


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
