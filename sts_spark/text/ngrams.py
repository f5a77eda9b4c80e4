"""ASOBEK's character n-grams (section 4), which run across word boundaries."""

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.text.characters import (
    ALPHANUMERIC,
    CHARACTERS,
    SPACE,
    Characters,
    decode,
    write_lower,
)
from sts_spark.text.strings import Strings

_DASH = ord("-")


def dashed(texts: Strings) -> Strings:
    """Lower case, no punctuation, and a dash for each space and at both ends: `-amazon-gift-`."""
    return Strings.of_offsets(*_dashed(texts, CHARACTERS))


def ngrams(texts: Strings, n: int) -> tuple[Strings, Array]:
    """Every run of `n` characters, and the offsets that divide them between the texts."""
    starts, ends, offsets = _ngram_spans(texts, n)
    return Strings(texts.data, starts, ends), offsets


def words(texts: Strings) -> Strings:
    """What lies between the dashes of `dashed` texts."""
    dashes = np.flatnonzero(texts.data == _DASH)
    return Strings(texts.data, dashes[:-1] + 1, dashes[1:])


@kernel
def mean_over_letters(grams: Strings, words: Strings, values: Array) -> Array:
    """For each n-gram, the mean value of the words that its letters, in bytes, belong to."""
    means = np.zeros(len(grams.starts), np.float32)
    first = 0
    for i, start in enumerate(grams.starts):
        while words.ends[first] <= start:
            first += 1
        word, letters = first, 0
        while word < len(values) and words.starts[word] < grams.ends[i]:
            shared = min(words.ends[word], grams.ends[i]) - max(words.starts[word], start)
            means[i] += shared * values[word]
            word, letters = word + 1, letters + shared
        means[i] /= letters
    return means


@kernel
def _dashed(texts: Strings, characters: Characters) -> tuple[Array, Array]:
    out = np.empty(2 * (texts.ends - texts.starts + 1).sum(), np.uint8)
    offsets = np.zeros(len(texts.starts) + 1, np.int64)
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
    return out[: offsets[-1]], offsets


@kernel
def _ngram_spans(texts: Strings, n: int) -> tuple[Array, Array, Array]:
    most = (texts.ends - texts.starts).sum() + 1
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    offsets = np.zeros(len(texts.starts) + 1, np.int64)
    count = 0
    for text, first in enumerate(texts.starts):
        last, seen, end = first, 0, texts.ends[text]
        while last < end:
            last += decode(texts.data, last)[1]
            seen += 1
            if seen >= n:
                starts[count], ends[count] = first, last
                first += decode(texts.data, first)[1]
                count += 1
        offsets[text + 1] = count
    return starts[:count], ends[:count], offsets
