"""Counting the terms of one task's share of a corpus."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.ragged import runs_of_size
from sts_spark.kernels.string_table import StringTable
from sts_spark.kernels.strings import Strings
from sts_spark.text.characters import lower, normalise
from sts_spark.text.ngrams import dashed, ngrams
from sts_spark.text.sentences import sentence_starts
from sts_spark.text.tokens import tokenise
from sts_spark.text.units import NGRAM_UNITS

_SLICE_BYTES = 1 << 18
"""Text is worked on in slices that fit the CPU's cache."""
_MOST_HELD = 1 << 20
"""Terms that a task holds before it hands them to Spark."""


def text_slices(batches: Iterator[pa.RecordBatch]) -> Iterator[Strings]:
    for batch in batches:
        texts = normalise(Strings.from_arrow(batch["text"]))
        for rows in runs_of_size(texts.lengths, _SLICE_BYTES):
            yield texts.take(rows)


def count_terms(
    units: Sequence[str], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    tallies = {unit: _Tally() for unit in units}
    for texts in text_slices(batches):
        letters = dashed(texts) if set(units) & set(NGRAM_UNITS) else texts
        for unit, tally in tallies.items():
            if unit in NGRAM_UNITS:
                tally.add(tally.terms.add(ngrams(letters, NGRAM_UNITS[unit])[0]), None)
            else:
                tokens = tokenise(texts, tally.terms)
                tally.add(tokens.ids, sentence_starts(tokens))
            if tally.terms.size > _MOST_HELD:
                yield tally.as_batch(unit)
                tallies[unit] = _Tally()
    yield from (tally.as_batch(unit) for unit, tally in tallies.items() if tally.terms.size)


class _Tally:
    """Terms with two counts each: all occurrences, and those inside a sentence."""

    def __init__(self) -> None:
        self.terms, self._counts = StringTable(), np.zeros((0, 2), np.int64)

    def add(self, ids: Array, opens_sentence: Array | None) -> None:
        if self.terms.size > len(self._counts):
            self._counts = np.pad(self._counts, ((0, self.terms.size), (0, 0)))
        _count(ids, opens_sentence, self._counts)

    def as_batch(self, unit: str) -> pa.RecordBatch:
        terms = self.terms.strings
        strings = [column.to_arrow().cast(pa.string()) for column in (lower(terms), terms)]
        columns = [pa.repeat(unit, terms.size), *strings, *self._counts[: terms.size].T]
        return pa.record_batch(columns, ["unit", "folded", "term", "count", "inside"])


@kernel
def _count(ids: Array, opens_sentence: Array | None, counts: Array) -> None:
    for i in range(len(ids)):
        counts[ids[i], 0] += 1
        if opens_sentence is not None:
            counts[ids[i], 1] += not opens_sentence[i]
