"""One task's part in a round: gensim trains on each of its shards, from the same weights."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.strings import Strings
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.text.ngrams import dashed, ngrams
from sts_spark.text.tokens import remembered_types, tokenise
from sts_spark.text.units import NGRAM_UNITS
from sts_spark.training import merging, word2vec
from sts_spark.training.counting import text_slices
from sts_spark.training.schedule import Round
from sts_spark.training.settings import Settings


def first_weights(terms: int, settings: Settings) -> Array:
    """The terms' vectors, small and random, above as many output rows of zeros."""
    weights = np.zeros((2 * terms, settings.dimensions), np.float32)
    vectors = weights[:terms]
    np.random.default_rng(settings.seed).random(dtype=np.float32, out=vectors)
    vectors -= 0.5
    vectors *= 2 / settings.dimensions
    return weights


class Broadcast(Protocol):
    @property
    def record(self) -> Any: ...

    def arrays(self) -> dict[str, Array]: ...

    def unpacked(self) -> Path:
        """Its folder on the executor's disk."""


@dataclass(frozen=True)
class ShardTrainer:
    unit: str
    settings: Settings
    round: Round
    threads: int
    vocabulary: Broadcast
    weights: Broadcast | None
    """None in the first round."""

    def __call__(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """From batches of `shard` and `text`, in order of shard, to blocks of changes."""
        vocabulary = self.vocabulary.record
        terms = vocabulary.terms.size
        base = (
            self.weights.arrays()["weights"]
            if self.weights
            else first_weights(terms, self.settings)
        )
        weights, changes = base.copy(), np.zeros(base.shape, np.int32)
        model, updates = word2vec.blank_model(vocabulary, self.settings)
        shards = groupby(_split_by_shard(batches), lambda batch: batch["shard"][0].as_py())
        for shard, texts in shards:
            with tempfile.NamedTemporaryFile(dir=self.vocabulary.unpacked().parent) as file:
                count = self._write(vocabulary, texts, file)
                if count:
                    seed = [self.settings.seed, self.round.number, shard]
                    word2vec.train(model, weights, file.name, self.round, seed, self.threads)
            rate = (self.round.first_rate + self.round.last_rate) / 2
            factors = merging.damping(updates * count, rate, self.round.shards)
            if not merging.accumulate_delta(weights, base, factors, changes):
                raise StsError(f"Training the {self.unit} vectors diverged. Lower --learning-rate.")
        del base, weights
        yield from merging.as_blocks(changes[:terms] if self.round.is_last else changes)

    def _write(
        self, vocabulary: Vocabulary, batches: Iterator[pa.RecordBatch], file: IO[bytes]
    ) -> int:
        for texts in text_slices(batches):
            file.write(word2vec.encode(self._rows(vocabulary, texts)).data)
        file.flush()
        return os.path.getsize(file.name) // word2vec.CODE_BYTES

    def _rows(self, vocabulary: Vocabulary, texts: Strings) -> Ragged:
        if self.unit in NGRAM_UNITS:
            grams, offsets = ngrams(dashed(texts), NGRAM_UNITS[self.unit])
            return Ragged(vocabulary.index.find(grams), offsets)
        tokens = tokenise(texts, remembered_types())
        return tokens.by_text(vocabulary.find(tokens.types).take(tokens.ids))


def _split_by_shard(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        starts = np.flatnonzero(np.diff(batch["shard"].to_numpy(), prepend=-1))
        yield from (batch[i:j] for i, j in zip(starts, [*starts[1:], len(batch)], strict=True))
