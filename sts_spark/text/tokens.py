"""Tokenised texts. Each distinct token, or type, is stored and worked on once per batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sts_spark.compiled import Array
from sts_spark.text.characters import classes_in, lower
from sts_spark.text.index import fingerprints, intern
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings


@dataclass(frozen=True)
class Tokens:
    """The tokens of text `i` are the `types` numbered `ids[offsets[i]:offsets[i + 1]]`."""

    types: Strings
    ids: Array
    offsets: Array

    @staticmethod
    def of_spans(spans: Strings, offsets: Array) -> "Tokens":
        return Tokens(*intern(spans), offsets)

    @staticmethod
    def of_lists(texts: Sequence[Sequence[str]]) -> "Tokens":
        spans = Strings.of(token for text in texts for token in text)
        return Tokens.of_spans(spans, np.cumsum([0, *map(len, texts)]))

    @cached_property
    def lower_types(self) -> Strings:
        return lower(self.types)

    @cached_property
    def lower_keys(self) -> Array:
        return fingerprints(self.lower_types)

    @cached_property
    def type_classes(self) -> Array:
        """The classes of character that each type holds."""
        return classes_in(self.types)

    def by_text(self, values: Array) -> Ragged:
        """One value per token, grouped into texts."""
        return Ragged(values, self.offsets)

    def to_lists(self) -> list[list[str]]:
        words = self.types.take(self.ids).to_list()
        return [words[i:j] for i, j in zip(self.offsets, self.offsets[1:], strict=False)]
