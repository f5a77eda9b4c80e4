"""WordNet's antonyms and hypernyms, which word vectors take for synonyms and for strangers."""

from dataclasses import dataclass

import numpy as np

from sts_spark.compiled import Array, inline, kernel
from sts_spark.text.ragged import Ragged

ANTONYM, HYPERNYM, SAME = 1, 2, 4


@dataclass(frozen=True)
class Relations:
    relatives: Ragged
    """For each form, `SAME` times another form, plus their relation. Listed one way only."""

    def across(self, texts: Ragged, is_wanted: Array) -> Array:
        """The relations, as bits, of each wanted form to those wanted in the opposite text."""
        places, offsets = texts.places(is_wanted & (texts.values >= 0))
        forms, found = texts.values.take(places), np.zeros(len(is_wanted), np.uint8)
        found[places] = _across(
            Ragged(forms, offsets), self.relatives.take(forms), self.relatives.size
        )
        return found


@inline
def _relate(
    texts: Ragged, one: int, other: int, relatives: Ragged, marks: Array, found: Array
) -> None:
    """A form is marked `SAME` while it is in the other text, and with what it is to this one."""
    forms, word, end = texts.values, texts.offsets[one], texts.offsets[one + 1]
    others = range(np.uint64(texts.offsets[other]), np.uint64(texts.offsets[other + 1]))
    for j in others:
        marks[np.uint32(forms[j])] = SAME
    for i in range(np.uint64(word), np.uint64(end)):
        found[i] |= marks[np.uint32(forms[i])]
    for k in range(np.uint64(relatives.offsets[word]), np.uint64(relatives.offsets[end])):
        form, relation = divmod(np.uint32(relatives.values[k]), np.uint32(SAME))
        if marks[form]:
            while relatives.offsets[word + 1] <= k:
                word += 1
            marks[form] |= relation
            found[word] |= relation
    for j in others:
        found[j] |= marks[np.uint32(forms[j])] % SAME
    for j in others:
        marks[np.uint32(forms[j])] = 0


@kernel
def _across(texts: Ragged, relatives: Ragged, kinds: int) -> Array:
    found, marks = np.zeros(len(texts.values), np.uint8), np.zeros(kinds, np.uint8)
    pairs = (len(texts.offsets) - 1) // 2
    for pair in range(pairs):
        _relate(texts, pair, pairs + pair, relatives, marks, found)
        _relate(texts, pairs + pair, pair, relatives, marks, found)
    return found
