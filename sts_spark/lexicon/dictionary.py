"""Word forms, and the WordNet entries that they can be read as."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.lanes import either
from sts_spark.text.index import Index
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings

OPEN_CLASSES = "nvar"
"""WordNet's parts of speech, in the order of the first four tags."""
USUALLY_A_NAME = 128
"""A bit of a form's profile."""
_HALF_WEIGHT_FREQUENCY = 1e-3


@dataclass(frozen=True)
class Dictionary:
    """An *entry* is one WordNet lemma in one part of speech.

    Tables indexed by form or entry end in one spare row, which -1 (unknown) selects.
    """

    forms: Strings
    """Lower-case words: WordNet's, all their inflections, and those of running text."""
    counts: Array
    """How often each form occurs in general English."""
    readings: Ragged
    """The entries of form `f` in open class `c`, likeliest first, are list `4 * f + c`."""
    lemmas: Array
    """The form of each entry."""
    profiles: Array
    """For each form, a summary of its readings for the tagger."""

    @cached_property
    def index(self) -> Index:
        return Index.of(self.forms)

    @cached_property
    def _likeliest(self) -> Array:
        table = np.full(self.readings.size + len(OPEN_CLASSES), -1, np.int32)
        read = np.flatnonzero(self.readings.lengths)
        table[read] = self.readings.values[self.readings.offsets[read]]
        return table.reshape(-1, len(OPEN_CLASSES))

    @cached_property
    def surprisals(self) -> Array:
        """-ln of each form's add-one probability."""
        return -np.log((self.counts + 1) / self.counts.sum()).astype(np.float32)

    @cached_property
    def informativeness(self) -> Array:
        """Smooth inverse frequency, a / (a + p): near 0 for "the" and 1 for a rare word."""
        return 1 / (1 + np.exp(-self.surprisals) / _HALF_WEIGHT_FREQUENCY)

    def entries(self, forms: Array) -> Array:
        """For each form, its likeliest entry in each open class, or -1."""
        return self._likeliest.take(forms, axis=0)

    def lemmatise(self, entries: Array, forms: Array, ids: Array) -> Array:
        return _lemmatise(self.lemmas, entries, forms, ids)

    def is_common(self, forms: Array) -> Array:
        """Whether each form is in WordNet, and chiefly as something other than a name."""
        profiles = self.profiles[forms]
        return (profiles > 0) & (profiles < USUALLY_A_NAME)


@kernel
def _lemmatise(lemmas: Array, entries: Array, forms: Array, ids: Array) -> Array:
    found = np.empty(len(ids), np.int32)
    for i, entry in enumerate(entries):
        lemma = lemmas[np.uint64(either(entry >= 0, entry, 0))]
        found[i] = either(entry >= 0, lemma, forms[np.uint64(ids[i])])
    return found
