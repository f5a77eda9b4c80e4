"""Pairs of texts, as row numbers into a batch. A text may be in any number of pairs."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sts_spark.analysis.texts import TextBatch
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import fingerprints
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import Ragged, gather


@dataclass(eq=False)
class PairBatch:
    """Pair `p` has two *sides*, numbered `2 * p` and `2 * p + 1`."""

    texts: TextBatch
    sides: Array
    """The row of each side's text."""
    methods: Collection[str] = ()
    """Those that will be asked for."""
    results: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.sides) // 2

    @cached_property
    def equal(self) -> Array:
        return np.equal(*self.of_both(fingerprints(self.texts.strings)))

    @cached_property
    def _is_in_order(self) -> bool:
        return self.sides.tobytes() == np.arange(self.texts.size).tobytes()

    def of_both(self, per_text: Array) -> tuple[Array, Array]:
        return per_text[self.sides[0::2]], per_text[self.sides[1::2]]

    def by_side(self, per_token: Array) -> Ragged:
        """The texts' values, with a list for each side."""
        return self.lists_by_side(self.texts.tokens.by_text(per_token))

    def lists_by_side(self, by_text: Ragged) -> Ragged:
        if self._is_in_order:
            return by_text
        values, offsets = by_text
        return gather(values, offsets.take(self.sides), offsets[1:].take(self.sides))

    def on(self, texts: TextBatch) -> "PairBatch":
        """The same pairs, with their texts analysed in another way."""
        return PairBatch(texts, self.sides, self.methods)


def sides_of(first: Array | int, second: Array) -> Array:
    sides = np.empty(2 * len(second), np.int64)
    sides[0::2] = first
    sides[1::2] = second
    return sides
