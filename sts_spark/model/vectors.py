"""Embeddings of the terms of a vocabulary."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sts_spark.compiled import Array
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.text.ragged import Ragged
from sts_spark.text.tokens import Tokens


@dataclass(frozen=True)
class Vectors(Vocabulary):
    table: Array
    """One float32 row for each term."""

    @cached_property
    def squared_norms(self) -> Array:
        squares: Array = np.einsum("ij,ij->i", self.table, self.table)
        return squares

    def pieces(self, tokens: Tokens) -> Ragged:
        """For each type, the rows whose sum is its vector: one, or none if it is unknown."""
        rows = self.find(tokens)
        return Ragged.of_lengths(rows[rows >= 0], rows >= 0)
