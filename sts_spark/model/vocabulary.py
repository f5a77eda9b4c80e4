"""Words or n-grams with their counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sts_spark.compiled import Array
from sts_spark.text.characters import lower
from sts_spark.text.index import Index
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens


@dataclass(frozen=True)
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

    def find(self, tokens: Tokens) -> Array:
        """Each type's row, or -1. Unless truecased, it is tried as written, then in lower case."""
        rows = self.index.find_keys(tokens.lower_keys)
        if self.truecased.item():
            return rows
        as_written = self.index.find(tokens.types)
        return np.where(as_written >= 0, as_written, rows)
