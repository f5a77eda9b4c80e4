"""Embeddings of the terms of a vocabulary."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.records import check_array
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.model.vocabulary import Vocabulary


class Embedding(NamedTuple):
    """The vector of term `t` is the sum of the rows in list `t` of `pieces`."""

    pieces: Ragged
    scales: Array
    """What to multiply each row of the table by."""
    table: Array


@dataclass(frozen=True, eq=False)
class Vectors(Vocabulary):
    table: Array
    """One float32 row for each term."""

    @cached_property
    def squared_norms(self) -> Array:
        return np.einsum("ij,ij->i", self.table, self.table)

    @cached_property
    def scales(self) -> Array:
        return np.ones(len(self.table), np.float32)

    def embed(self, types: StringTable) -> Embedding:
        """An unknown type has no pieces."""
        return Embedding(_pieces(types, self), self.scales, self.table)

    @property
    def by_spelling(self) -> "Vectors":
        """A trained table has no words that it merely spells."""
        return self

    def check(self) -> None:
        super().check()
        width = max((*self.table.shape[-1:], 1))
        check_array("table", self.table, np.float32, (self.terms.size, width))


@column
def _pieces(types: StringTable, new: slice, vectors: Vectors) -> Ragged:
    rows = vectors.find(types)[new]
    return Ragged.of_lengths(rows[rows >= 0], rows >= 0)
