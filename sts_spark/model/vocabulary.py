"""Words or n-grams with their counts."""

from dataclasses import dataclass

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import Index
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.records import check_array, check_strings
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.text.characters import lower
from sts_spark.text.tokens import lower_keys


@dataclass(frozen=True, eq=False)
class Vocabulary:
    terms: Strings
    """Commonest first."""
    counts: Array
    """Zero for imported vectors."""
    truecased: Array
    """One boolean. If true, each word stands once, in its usual case: a truecasing table."""

    @cached_property
    def index(self) -> Index:
        return Index.of(lower(self.terms) if self.truecased.item() else self.terms)

    def find(self, types: StringTable) -> Array:
        """Each type's row, or -1. Unless truecased, it is tried as written, then in lower case."""
        return _rows(types, self)

    def check(self) -> None:
        check_strings("terms", self.terms)
        check_array("counts", self.counts, np.int64, (self.terms.size,), least=0)
        check_array("truecased", self.truecased, np.bool_, ())


@column
def _rows(types: StringTable, new: slice, vocabulary: Vocabulary) -> Array:
    rows = vocabulary.index.find_keys(lower_keys(types)[new])
    if vocabulary.truecased.item():
        return rows
    as_written = vocabulary.index.find_keys(types.keys[new])
    return np.where(as_written >= 0, as_written, rows)
