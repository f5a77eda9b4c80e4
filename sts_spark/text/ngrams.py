"""ASOBEK's character n-grams (section 4), which run across word boundaries."""

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.strings import Strings
from sts_spark.text.characters import (
    ALPHANUMERIC,
    CHARACTERS,
    SPACE,
    Characters,
    decode,
    write_lower,
)

_DASH = ord("-")


def dashed(texts: Strings) -> Strings:
    """Lower case, no punctuation, and a dash for each space and at both ends: `-amazon-gift-`."""
    room = np.empty(2 * (texts.lengths + 1).sum(), np.uint8)
    offsets = np.zeros(texts.size + 1, np.int64)
    _dashed(texts, CHARACTERS, room, offsets)
    return Strings.of_offsets(room[: offsets[-1]], offsets)


def ngrams(texts: Strings, n: int) -> tuple[Strings, Array]:
    """Every run of `n` characters, and the offsets that divide them between the texts."""
    most = texts.lengths.sum()
    grams = Strings(texts.data, np.empty(most, np.int64), np.empty(most, np.int64))
    offsets = np.zeros(texts.size + 1, np.int64)
    return grams.take(slice(_ngram_spans(texts, n, grams, offsets))), offsets


def words(texts: Strings) -> Strings:
    """What lies between the dashes of `dashed` texts."""
    dashes = np.flatnonzero(texts.data == _DASH)
    return Strings(texts.data, dashes[:-1] + 1, dashes[1:])


def mean_over_letters(grams: Strings, words: Strings, values: Array) -> Array:
    """For each n-gram, the mean value of the words that its letters, in bytes, belong to."""
    means = np.zeros(len(grams.starts), np.float32)
    _mean_over_letters(grams, words, values, means)
    return means


@kernel
def _mean_over_letters(grams: Strings, words: Strings, values: Array, means: Array) -> None:
    first = 0
    for i, start in enumerate(grams.starts):
        while words.ends[first] <= start:
            first += 1
        word, letters = first, 0
        while word < len(values) and words.starts[word] < grams.ends[i]:
            shared = min(words.ends[word], grams.ends[i]) - max(words.starts[word], start)
            means[i] += shared * values[word]
            letters += shared
            word += 1
        means[i] /= letters


@kernel
def _dashed(texts: Strings, characters: Characters, out: Array, offsets: Array) -> None:
    for text, position in enumerate(texts.starts):
        out[offsets[text]] = _DASH
        written, end = offsets[text] + 1, texts.ends[text]
        while position < end:
            code, width = decode(texts.data, position)
            position += width
            if characters.classes[code] & ALPHANUMERIC:
                written = write_lower(characters, code, out, written)
            elif characters.classes[code] & SPACE and out[written - 1] != _DASH:
                out[written] = _DASH
                written += 1
        if out[written - 1] != _DASH:
            out[written] = _DASH
            written += 1
        offsets[text + 1] = written


@kernel
def _ngram_spans(texts: Strings, n: int, grams: Strings, offsets: Array) -> int:
    count = 0
    for text, first in enumerate(texts.starts):
        last, seen, end = first, 0, texts.ends[text]
        while last < end:
            last += decode(texts.data, last)[1]
            seen += 1
            if seen >= n:
                grams.starts[count], grams.ends[count] = first, last
                first += decode(texts.data, first)[1]
                count += 1
        offsets[text + 1] = count
    return count
