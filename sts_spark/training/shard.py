"""One task's part in a round: gensim trains on each of its shards, from the same weights."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from sts_spark.compiled import Array, kernel
from sts_spark.errors import StsError
from sts_spark.model.folder import map_arrays
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.shipping import Parcel
from sts_spark.text.moses import tokenise
from sts_spark.text.ngrams import dashed, ngrams
from sts_spark.text.ragged import Ragged
from sts_spark.text.strings import Strings
from sts_spark.training import merging
from sts_spark.training.counting import text_slices
from sts_spark.training.schedule import Round
from sts_spark.training.settings import Settings
from sts_spark.units import NGRAM_UNITS

_CODE_BYTES = 5
"""gensim reads terms from a file. It gets row numbers instead, in four letters and a space."""
_LONGEST_LINE = 5000
"""In terms. gensim would drop all of a line past 10,000."""


def first_weights(terms: int, settings: Settings) -> Array:
    """The terms' vectors, small and random, above as many output rows of zeros."""
    weights = np.zeros((2 * terms, settings.dimensions), np.float32)
    vectors = weights[:terms]
    np.random.default_rng(settings.seed).random(dtype=np.float32, out=vectors)
    vectors -= 0.5
    vectors *= 2 / settings.dimensions
    return weights


@dataclass(frozen=True)
class ShardTrainer:
    unit: str
    settings: Settings
    round: Round
    threads: int
    vocabulary: Parcel
    weights: Parcel | None
    """None in the first round."""

    def __call__(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """From batches of `shard` and `text`, in order of shard, to blocks of changes."""
        vocabulary = self.vocabulary.record(Vocabulary)
        terms = vocabulary.terms.size
        base = (
            self.weights.arrays()["weights"]
            if self.weights
            else first_weights(terms, self.settings)
        )
        weights, changes = base.copy(), np.zeros(base.shape, np.int32)
        model, updates = _gensim_model(self.vocabulary.unpacked(), self.settings)
        shards = groupby(_split_by_shard(batches), lambda batch: batch["shard"][0].as_py())
        for shard, texts in shards:
            with tempfile.NamedTemporaryFile(dir=self.vocabulary.unpacked().parent) as file:
                count = self._write(vocabulary, texts, file)
                if count:
                    self._train(model, weights, file.name, count, shard)
            rate = (self.round.first_rate + self.round.last_rate) / 2
            factors = merging.damping(updates * count, rate, self.round.shards)
            if not merging.harvest(weights, base, factors, changes):
                raise StsError(f"Training the {self.unit} vectors diverged. Lower --learning-rate.")
        del base, weights
        yield from merging.as_blocks(changes[:terms] if self.round.is_last else changes)

    def _write(
        self, vocabulary: Vocabulary, batches: Iterator[pa.RecordBatch], file: IO[bytes]
    ) -> int:
        for texts in text_slices(batches):
            file.write(_encode(self._rows(vocabulary, texts)).data)
        file.flush()
        return os.path.getsize(file.name) // _CODE_BYTES

    def _rows(self, vocabulary: Vocabulary, texts: Strings) -> Ragged:
        if self.unit in NGRAM_UNITS:
            grams, offsets = ngrams(dashed(texts), NGRAM_UNITS[self.unit])
            return Ragged(vocabulary.index.find(grams), offsets)
        tokens = tokenise(texts)
        return tokens.by_text(vocabulary.find(tokens).take(tokens.ids))

    def _train(self, model: Any, weights: Array, path: str, count: int, shard: int) -> None:
        output = "syn1neg" if self.settings.negatives else "syn1"
        model.wv.vectors, outputs = np.split(weights, 2)
        setattr(model, output, outputs)
        model.random = np.random.RandomState([self.settings.seed, self.round.number, shard])
        model.workers = min(self.threads, 1 + count // 100_000)
        # Each gensim thread takes its own progress for that of all, so the fall is stretched.
        fall = (self.round.first_rate - self.round.last_rate) * model.workers
        model.train(
            corpus_file=path,
            total_words=count,
            epochs=1,
            start_alpha=self.round.first_rate,
            end_alpha=self.round.first_rate - fall or -1e-12,
        )
        model.wv.vectors = None
        setattr(model, output, None)


def _split_by_shard(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        starts = np.flatnonzero(np.diff(batch["shard"].to_numpy(), prepend=-1))
        yield from (batch[i:j] for i, j in zip(starts, [*starts[1:], len(batch)], strict=True))


@lru_cache(maxsize=1)
def _gensim_model(vocabulary: Path, settings: Settings) -> tuple[Any, Array]:
    """A model without weights, and how often each row is updated for each term of text."""
    from gensim.models import Word2Vec

    counts = map_arrays(vocabulary)["counts"]
    model = Word2Vec(
        vector_size=settings.dimensions,
        window=settings.window,
        sg=settings.skip_gram,
        cbow_mean=settings.average_context,
        hs=not settings.negatives,
        negative=settings.negatives,
        sample=settings.subsample,
        min_count=0,
        sorted_vocab=False,
    )
    codes = _encode(Ragged(np.arange(len(counts), dtype=np.int32), np.array([0, len(counts)])))
    model.build_vocab_from_freq(
        dict(zip(codes.tobytes().decode().split(), counts.tolist(), strict=True))
    )

    kept = counts / counts.sum() * model.wv.expandos["sample_int"] / 2.0**32
    contexts = settings.window + 1
    if settings.negatives:
        noise = counts**0.75 / (counts**0.75).sum()
        predicted = kept + settings.negatives * kept.sum() * noise
    else:
        paths = model.wv.expandos["point"]
        predicted = np.bincount(
            np.concatenate(paths), np.repeat(kept, list(map(len, paths))), len(kept)
        )
    return model, np.concatenate(
        [kept * contexts, predicted * (contexts if settings.skip_gram else 1)]
    )


@kernel
def _encode(texts: Ragged) -> Array:
    """A line for each text, or several for a long one. Unknown terms are left out."""
    out = np.empty(_CODE_BYTES * len(texts.values), np.uint8)
    written = 0
    for text in range(len(texts.offsets) - 1):
        length = 0
        for row in texts.values[texts.offsets[text] : texts.offsets[text + 1]]:
            if row >= 0:
                rest = np.int64(row)
                for k in range(_CODE_BYTES - 1):
                    out[written + k], rest = ord("!") + rest % 94, rest // 94
                written, length = written + _CODE_BYTES, length + 1
                out[written - 1] = ord(" ") if length % _LONGEST_LINE else ord("\n")
        if length:
            out[written - 1] = ord("\n")
    return out[:written]
