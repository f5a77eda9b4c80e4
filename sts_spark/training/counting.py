"""Counting the terms of a corpus: each task tallies its own, and Spark adds the tallies up."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.text.characters import lower, normalise
from sts_spark.text.index import intern
from sts_spark.text.moses import tokenise
from sts_spark.text.ngrams import dashed, ngrams
from sts_spark.text.ragged import runs_of_size
from sts_spark.text.sentences import sentence_starts
from sts_spark.text.strings import Strings
from sts_spark.units import NGRAM_UNITS

_SLICE_BYTES = 1 << 18
"""Text is worked on in slices that fit the CPU's cache."""
_MOST_HELD = 1 << 21
"""Terms that a task holds before it merges them or hands them to Spark."""


def term_counts(passages: DataFrame, units: Sequence[str]) -> DataFrame:
    """Columns `unit`, `term` and `count`. All casings of a word count for its truecased form."""
    schema = "unit string, folded string, term string, count long, inside long"
    tallies = passages.select("text").mapInArrow(partial(_count, units), schema)
    casings = tallies.groupBy("unit", "folded", "term").agg(
        F.sum("count").alias("count"), F.sum("inside").alias("inside")
    )
    usual = F.max(F.struct("inside", "count", "term"))["term"]
    terms = casings.groupBy("unit", "folded").agg(
        usual.alias("term"), F.sum("count").alias("count")
    )
    return terms.drop("folded")


class Counted(NamedTuple):
    vocabulary: Vocabulary
    """The terms that reach the minimum count."""
    distinct: int
    occurrences: int
    """Both of all terms, however rare."""


def vocabularies(passages: DataFrame, min_counts: Mapping[str, int]) -> dict[str, Counted]:
    """Of rare terms, only their number comes to the driver."""
    least = F.create_map(*(F.lit(x) for item in min_counts.items() for x in item))[F.col("unit")]
    kept_term = F.when(F.col("count") >= least, F.col("term")).alias("term")
    rows = term_counts(passages, list(min_counts)).groupBy("unit", kept_term)
    counts: Any = rows.agg(F.sum("count").alias("count"), F.count("*").alias("terms")).toPandas()
    counts = counts.sort_values(["count", "term"], ascending=[False, True])
    found = {}
    for unit, min_count in min_counts.items():
        everything = counts[counts["unit"] == unit]
        kept = everything.dropna()
        if len(kept) < 2:
            raise StsError(
                f"The corpus is too small: {len(kept)} {unit} term(s) occur {min_count} times or "
                "more. Add text, or lower --min-count."
            )
        terms, is_truecased = Strings.of(kept["term"]), np.array(unit == "word")
        vocabulary = Vocabulary(terms, kept["count"].to_numpy(np.int64), is_truecased)
        found[unit] = Counted(
            vocabulary, int(everything["terms"].sum()), int(everything["count"].sum())
        )
    return found


def text_slices(batches: Iterator[pa.RecordBatch]) -> Iterator[Strings]:
    for batch in batches:
        texts = normalise(Strings.from_arrow(batch["text"]))
        for rows in runs_of_size(texts.lengths, _SLICE_BYTES):
            yield texts.take(rows)


def _count(units: Sequence[str], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    tallies = {unit: _Tally() for unit in units}
    for texts in text_slices(batches):
        letters = dashed(texts) if set(units) & set(NGRAM_UNITS) else texts
        for unit, tally in tallies.items():
            if unit in NGRAM_UNITS:
                terms, ids = intern(ngrams(letters, NGRAM_UNITS[unit])[0])
                inside = ids[:0]
            else:
                tokens = tokenise(texts)
                terms, ids, inside = tokens.types, tokens.ids, tokens.ids[~sentence_starts(tokens)]
            tally.add(
                terms, np.stack([np.bincount(x, minlength=terms.size) for x in (ids, inside)])
            )
            if tally.size > _MOST_HELD // 2 and tally.is_merged:
                yield tally.drain(unit)
    yield from (tally.drain(unit) for unit, tally in tallies.items() if tally.size)


class _Tally:
    """Terms with two counts each: all occurrences, and those inside a sentence."""

    def __init__(self) -> None:
        self._pending: list[tuple[Strings, Array]] = []
        self.size = 0

    @property
    def is_merged(self) -> bool:
        return len(self._pending) == 1

    def add(self, terms: Strings, counts: Array) -> None:
        self._pending.append((terms, counts))
        self.size += terms.size
        if self.size > _MOST_HELD:
            self._merge()

    def drain(self, unit: str) -> pa.RecordBatch:
        self._merge()
        (terms, counts), self.size = self._pending.pop(), 0
        strings = [column.to_arrow().cast(pa.string()) for column in (lower(terms), terms)]
        names = ["unit", "folded", "term", "count", "inside"]
        return pa.record_batch([pa.repeat(unit, terms.size), *strings, *counts], names)

    def _merge(self) -> None:
        terms, ids = intern(Strings.join(*(terms for terms, _ in self._pending)))
        counts = np.concatenate([counts for _, counts in self._pending], axis=1)
        totals = np.stack([np.bincount(ids, row, terms.size) for row in counts]).astype(np.int64)
        self._pending, self.size = [(terms, totals)], terms.size
