"""gensim's word2vec, on weights that we hold. It sets attributes that gensim does not document."""

import os
from functools import lru_cache
from typing import Any

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.training.schedule import Round
from sts_spark.training.settings import Settings

CODE_BYTES = 5
"""gensim reads terms from a file. It gets row numbers instead, in four letters and a space."""
_LONGEST_LINE = 5000
"""In terms. gensim would drop all of a line past 10,000."""
_LETTERS = 94
_FIRST_LETTER, _SPACE, _LINE_FEED = b"! \n"


@lru_cache(maxsize=1)
def blank_model(vocabulary: Vocabulary, settings: Settings) -> tuple[Any, Array]:
    """A model without weights, and how often each row is updated for each term of text."""
    from gensim.models import Word2Vec

    counts = vocabulary.counts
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
    codes = encode(Ragged(np.arange(len(counts), dtype=np.int32), np.array([0, len(counts)])))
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


def train(
    model: Any, weights: Array, path: str, this_round: Round, seed: list[int], threads: int
) -> None:
    """One pass over a file that `encode` wrote, changing the weights in place."""
    count = os.path.getsize(path) // CODE_BYTES
    output = "syn1neg" if model.negative else "syn1"
    model.wv.vectors, outputs = np.split(weights, 2)
    setattr(model, output, outputs)
    model.random = np.random.RandomState(seed)
    model.workers = min(threads, 1 + count // 100_000)
    # Each gensim thread takes its own progress for that of all, so the fall is stretched.
    fall = (this_round.first_rate - this_round.last_rate) * model.workers
    model.train(
        corpus_file=path,
        total_words=count,
        epochs=1,
        start_alpha=this_round.first_rate,
        end_alpha=this_round.first_rate - fall or -1e-12,
    )
    model.wv.vectors = None
    setattr(model, output, None)


def encode(texts: Ragged) -> Array:
    """A line for each text, or several for a long one. Unknown terms are left out."""
    out = np.empty(CODE_BYTES * len(texts.values), np.uint8)
    return out[: _encode(texts, out)]


@kernel
def _encode(texts: Ragged, out: Array) -> int:
    written = 0
    for text in range(len(texts.offsets) - 1):
        length = 0
        for i in span(texts.offsets, text):
            rest = np.int64(texts.values[i])
            if rest >= 0:
                for k in range(CODE_BYTES - 1):
                    out[written + k] = _FIRST_LETTER + rest % _LETTERS
                    rest //= _LETTERS
                written += CODE_BYTES
                length += 1
                out[written - 1] = _SPACE if length % _LONGEST_LINE else _LINE_FEED
        if length:
            out[written - 1] = _LINE_FEED
    return written
