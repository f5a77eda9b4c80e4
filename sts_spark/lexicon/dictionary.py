"""Word forms, and the WordNet entries that they can be read as."""

from dataclasses import dataclass

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import Index
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.builtin import builtin
from sts_spark.text.tokens import lower_keys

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


@column
def type_forms(types: StringTable, new: slice) -> Array:
    """Each type's form in the dictionary, or -1."""
    return builtin(Dictionary).index.find_keys(lower_keys(types)[new])


@column
def type_entries(types: StringTable, new: slice) -> Array:
    return builtin(Dictionary).entries(type_forms(types)[new])
