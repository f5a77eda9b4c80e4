"""Embeddings of the terms of a vocabulary."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.text.ragged import Ragged
from sts_spark.text.tokens import Tokens


class Embedding(NamedTuple):
    """The vector of term `t` is the sum of the rows in list `t` of `pieces`."""

    pieces: Ragged
    scales: Array
    """What to multiply each piece by."""
    table: Array


@dataclass(frozen=True)
class Vectors(Vocabulary):
    table: Array
    """One float32 row for each term."""

    @cached_property
    def squared_norms(self) -> Array:
        return np.einsum("ij,ij->i", self.table, self.table)

    def embed(self, tokens: Tokens) -> Embedding:
        """Of the tokens' types. An unknown one has no pieces."""
        rows = self.find(tokens)
        pieces = Ragged.of_lengths(rows[rows >= 0], rows >= 0)
        return Embedding(pieces, np.ones(len(pieces.values), np.float32), self.table)
