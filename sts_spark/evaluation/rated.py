"""What an evaluation keeps of its pairs. It is small, and merges in any order."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.evaluation.gold import gold_numbers
from sts_spark.io.tables import cells
from sts_spark.kernels.arrays import Array, shuffling_keys
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.string_table import intern
from sts_spark.methods.registry import METHODS, listed

SAMPLE_PAIRS = 100_000
"""In a larger dataset, all but Pearson comes from a seeded sample of this size."""
MOST_DATASETS = 1000


class Question(NamedTuple):
    """Which columns of scores to judge, against what."""

    methods: Sequence[str]
    gold: str = "gold"
    by: str | None = None
    positive: Collection[str] = ()
    threshold: float | None = None

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.gold, self.by, *self.methods])))

    def about(self, columns: Sequence[Any]) -> "Question":
        """With its defaults filled in, and its names spelt as in a table with these columns."""
        spellings = {str(name).lower(): name for name in columns} | {name: name for name in columns}
        found = f"Columns found: {', '.join(map(str, columns))}."

        def spelt(name: str) -> str:
            if not isinstance(name, str) or not {name, name.lower()} & spellings.keys():
                raise StsError(f"There is no column {name!r}. {found}")
            return spellings.get(name) or spellings[name.lower()]

        names = listed(self.methods) if self.methods else [c for c in columns if c in METHODS]
        if not names:
            raise StsError(f"No column of scores. Call score first, or give methods. {found}")
        by = self.by or ("dataset" if "dataset" in columns else None)
        return self._replace(
            methods=list(map(spelt, names)), gold=spelt(self.gold), by=by and spelt(by)
        )


class Moments(NamedTuple):
    """For each method, over the pairs that it scored. Index 0 is gold, and 1 the score."""

    pairs: Array
    means: Array
    products: Array
    """Of deviations from the means."""

    @staticmethod
    def of(gold: Array, scores: Array) -> "Moments":
        is_scored = ~np.isnan(scores)
        values = np.where(is_scored[:, None], np.stack(np.broadcast_arrays(gold, scores), 1), 0)
        pairs = is_scored.sum(axis=1)
        means = values.sum(axis=2) / np.maximum(pairs, 1)[:, None]
        deviations = (values - means[:, :, None]) * is_scored[:, None]
        return Moments(pairs, means, np.einsum("mip,mjp->mij", deviations, deviations))

    def merged(self, other: "Moments") -> "Moments":
        """By the formula of Chan, Golub and LeVeque."""
        pairs, shift = self.pairs + other.pairs, other.means - self.means
        share = other.pairs / np.maximum(pairs, 1)
        between = np.einsum("m,mi,mj->mij", self.pairs * share, shift, shift)
        return Moments(
            pairs, self.means + share[:, None] * shift, self.products + other.products + between
        )

    @property
    def deviations(self) -> Array:
        return np.sqrt(self.products.diagonal(0, 1, 2) / np.maximum(self.pairs, 1)[:, None])

    @property
    def pearson(self) -> Array:
        """NaN where the gold or the score is constant."""
        spread = self.deviations.prod(axis=1)
        defined = np.where(spread > 1e-12, spread * self.pairs, np.nan)
        return np.clip(self.products[:, 0, 1] / defined, -1, 1)


class Sample(NamedTuple):
    positions: Array
    gold: Array
    scores: Array
    """A row for each method."""

    def take(self, pairs: Array) -> "Sample":
        return Sample(self.positions[pairs], self.gold[pairs], self.scores[:, pairs])

    @staticmethod
    def of_parts(parts: Sequence["Sample"], size: int) -> "Sample":
        """The same pairs in the same order, however they were divided."""
        every = Sample(*(np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)))
        return every.take(np.argsort(shuffling_keys(every.positions))[:size])


@dataclass
class Dataset:
    size: int
    moments: Moments
    parts: list[Sample]
    marks: set[str] = field(default_factory=set)
    """Those of supervised methods' training pairs that it holds."""

    @property
    def sample(self) -> Sample:
        self.parts = [Sample.of_parts(self.parts, SAMPLE_PAIRS)]
        return self.parts[0]

    def merged(self, other: "Dataset") -> "Dataset":
        moments, parts = self.moments.merged(other.moments), self.parts + other.parts
        both = Dataset(self.size + other.size, moments, parts, self.marks | other.marks)
        is_large = len(parts) > 100 or sum(len(part.gold) for part in parts) > 2 * SAMPLE_PAIRS
        return replace(both, parts=[both.sample]) if is_large else both


class RatedPairs(dict[str, Dataset]):
    """By the dataset's name."""

    @staticmethod
    def of(datasets: pa.Array, pairs: Sample, marks: Mapping[int, str] = {}) -> "RatedPairs":
        """Pairs with no gold score are left out. `marks` are by row."""
        names, ids = intern(cells.as_strings(datasets.fill_null(cells.constant("null"))))
        rows = np.flatnonzero(~np.isnan(pairs.gold))
        members = Ragged.grouping(rows, ids[rows].astype(np.int64), names.size)
        rated = RatedPairs()
        for number, name in enumerate(names.to_list()):
            if len((own := pairs.take(members.row(number))).gold):
                held = {mark for row, mark in marks.items() if ids[row] == number}
                dataset = Dataset(len(own.gold), Moments.of(own.gold, own.scores), [own], held)
                rated.merged(RatedPairs({name: dataset}))
        return rated

    @staticmethod
    def of_columns(
        columns: Mapping[str, pa.Array], positions: Array, asked: Question
    ) -> "RatedPairs":
        gold = gold_numbers(
            columns[asked.gold], lambda _: f"In column {asked.gold}", asked.positive
        )
        scores = np.stack([_scores(columns[name], name) for name in asked.methods])
        datasets = (
            cells.as_text(columns[asked.by]) if asked.by else cells.repeated("all", len(gold))
        )
        return RatedPairs.of(datasets, Sample(positions, gold, scores))

    def merged(self, other: "RatedPairs") -> "RatedPairs":
        """In place."""
        for name, dataset in other.items():
            self[name] = self[name].merged(dataset) if name in self else dataset
        if len(self) > MOST_DATASETS:
            raise StsError(
                f"There are more than {MOST_DATASETS:,} datasets. Give a coarser --by column."
            )
        return self

    @property
    def pooled(self) -> Dataset:
        return reduce(Dataset.merged, self.values())


def _scores(column: pa.Array, name: str) -> Array:
    try:
        return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowException:
        raise StsError(
            f"The column {name!r} does not hold numbers, so it cannot be scores."
        ) from None
