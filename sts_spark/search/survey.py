"""What a first pass learns of the tables, and the sketching that depends on it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from sts_spark.io.tables import cells
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import fingerprints
from sts_spark.kernels.strings import Strings
from sts_spark.search import sketches
from sts_spark.search.evidence import commonness
from sts_spark.search.sides import Block, Side
from sts_spark.search.terms import Counts, Frequencies, Terms, count_terms, words_of

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 1000, 1000
_FEWEST_FOR_A_CENTRE = 100
"""About the mean of two texts, they would be opposites however alike."""
_GROUP_SLOTS = 1 << 12
_RECORDS, _PROSE = 0.26, 0.34
"""The mean commonness of the words of names, titles and citations, and of English sentences."""


class Sketched(NamedTuple):
    rows: Array
    groups: Array
    sketches: Array
    rare_slots: Array
    rare_weights: Array

    def take(self, places: Array) -> "Sketched":
        return Sketched(*(column[places] for column in self))

    @staticmethod
    def joined(parts: "list[Sketched]") -> "Sketched":
        return Sketched(*map(np.concatenate, zip(*parts, strict=True)))


class _Seen(NamedTuple):
    counts: Counts
    group_sizes: Array
    sample: dict[int, tuple[str, Array | None]]
    """The texts of the lowest fingerprints, with any vectors."""

    @staticmethod
    def of(block: Block) -> "_Seen":
        keys, vectors = fingerprints(block.texts), block.vectors
        rows = np.unique(keys, return_index=True)[1][:_SAMPLE_TEXTS]
        starts = pc.utf8_slice_codeunits(block.take(rows).table["text"], 0, _SAMPLE_CHARACTERS)
        own = [None] * len(rows) if vectors is None else vectors[rows]
        sample = zip(cells.whole(starts).to_pylist(), own, strict=True)
        sizes = np.bincount((block.groups % _GROUP_SLOTS).astype(int), minlength=_GROUP_SLOTS)
        return _Seen(
            count_terms(block.texts), sizes, dict(zip(keys[rows].tolist(), sample, strict=True))
        )

    @staticmethod
    def nothing() -> "_Seen":
        return _Seen(Counts(), np.zeros(_GROUP_SLOTS, int), {})

    def merged(self, other: "_Seen") -> "_Seen":
        both = self.sample | other.sample
        sample = {key: both[key] for key in sorted(both)[:_SAMPLE_TEXTS]}
        return _Seen(self.counts.merged(other.counts), self.group_sizes + other.group_sizes, sample)


@dataclass(frozen=True)
class Survey:
    frequencies: Callable[[], Frequencies]
    centre: Array
    """The mean vector."""
    prose: float
    """From 0 for records to 1 for sentences."""
    comparisons: float
    """In an exhaustive search."""
    right_rows: int

    @staticmethod
    def of(left: Side, right: Side | None) -> "Survey | None":
        """With no right side, the left is compared with itself. None if there is nothing to do."""
        seen = [
            side.values.map(_Seen.of).fold(_Seen.merged, _Seen.nothing)
            for side in (left, right)
            if side
        ]
        comparisons = seen[0].group_sizes.astype(float) @ seen[-1].group_sizes / (1 if right else 2)
        if not comparisons:
            return None
        frequencies = Frequencies.of(*(each.counts for each in seen))
        texts, vectors = zip(
            *(v for each in seen for _, v in sorted(each.sample.items())), strict=True
        )
        terms = Terms(words_of(Strings.of(texts)), frequencies)
        sample = sketches.meanings(terms) if vectors[0] is None else np.stack(vectors)
        prose = np.interp(
            commonness(terms.words).sum() / max(len(terms.words.ids), 1), [_RECORDS, _PROSE], [0, 1]
        )
        centre = np.nan_to_num(sample).sum(axis=0) / max(len(sample), _FEWEST_FOR_A_CENTRE)
        shared = left.flow.shared(frequencies)
        return Survey(shared, centre, float(prose), comparisons, seen[-1].counts.texts)

    def terms(self, texts: Strings) -> Terms:
        return Terms(words_of(texts), self.frequencies())

    def sketch(self, block: Block, rare_words: int) -> Sketched:
        terms, vectors = self.terms(block.texts), block.vectors
        if vectors is None:
            bits = sketches.of_terms(terms, self.centre)
        else:
            bits = sketches.of_vectors(vectors, self.centre)
        return Sketched(block.rows, block.groups, bits, *sketches.rare_words(terms, rare_words))
