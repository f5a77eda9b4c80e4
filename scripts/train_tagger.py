"""Train the part-of-speech tagger on SemCor. `compile_lexicon` calls this."""

import random
from collections import Counter
from collections.abc import Iterable

import numba
import numpy as np

from scripts import semcor
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.tagger import PLACES, SUFFIX_LENGTHS, TAGS, Tag, Tagger
from sts_spark.text.tokens import Tokens

EPOCHS = 8
SCALE = 4
"""Averaged weights are stored as integers, in units of 1 / SCALE."""


def train() -> Tagger:
    sentences = list(semcor.sentences(semcor.documents(held_out=False)))
    words = Counter(word.text.lower() for sentence in sentences for word in sentence)
    suffixes = Counter(word[-n:] for word in words for n in SUFFIX_LENGTHS if len(word) > n)
    blank = Tagger(_common(words, 3), _common(suffixes, 5), np.empty(0), np.empty(0))

    rng = random.Random(0)
    lessons = [
        _restyle(s, rng) for _ in range(EPOCHS) for s in rng.sample(sentences, len(sentences))
    ]
    tokens = Tokens.of_lists([[word.text for word in lesson] for lesson in lessons])
    features = blank.features(tokens.types, slice(None))
    gold = np.array([word.tag for lesson in lessons for word in lesson])
    averaged = _perceptron(features, tokens.ids, tokens.offsets, gold, blank.feature_count)
    weights = np.rint(averaged * SCALE).astype(np.int16)
    split = blank.feature_count
    return Tagger(blank.words, blank.suffixes, weights[:split], weights[split:, :TAGS])


def _common(counts: Counter[str], least: int) -> Strings:
    return Strings.of(word for word, count in counts.most_common() if count >= least)


def _restyle(sentence: list[semcor.Word], rng: random.Random) -> Iterable[semcor.Word]:
    """Now and then write a sentence as a headline or a chat message would."""
    draw = rng.random()
    if draw < 0.1:
        kept = [word for word in sentence if word.text.lower() not in ("the", "a", "an", ".")]
        style = str.title if draw < 0.05 else str
        return [w._replace(text=style(w.text)) if len(w.text) > 3 else w for w in kept]
    if draw < 0.2:
        return [word._replace(text=word.text.lower()) for word in sentence]
    return sentence


@numba.njit
def _perceptron(features: Array, ids: Array, offsets: Array, gold: Array, count: int) -> Array:
    """Averaged weights for `count` features, and then for the tag histories."""
    weights = np.zeros((count + TAGS * TAGS, PLACES * TAGS), np.int32)
    timed = np.zeros(weights.shape)
    for text in range(len(offsets) - 1):
        history = Tag.EDGE.value * (TAGS + 1)
        for i in range(offsets[text], offsets[text + 1]):
            active = [(count + history, 0)]
            for place, at in enumerate((i, i - 1, i + 1)):
                if offsets[text] <= at < offsets[text + 1]:
                    active += [
                        (int(np.int64(row)), place * TAGS) for row in features[ids[at]] if row
                    ]
            votes = np.zeros(PLACES * TAGS, np.int32)
            for row, first in active[1:]:
                votes[first : first + TAGS] += weights[row, first : first + TAGS]
            scores = votes.reshape(PLACES, TAGS).sum(axis=0) + weights[count + history, :TAGS]
            tag = (
                TAGS - 1 - int(np.argmax(scores[::-1]))
            )  # The last in a tie, as the tagger has it.
            if gold[i] >= 0 and tag != gold[i]:
                for row, first in active:
                    for column, change in ((first + gold[i], 1), (first + tag, -1)):
                        weights[row, column] += change
                        timed[row, column] += change * i
            history = history % TAGS * TAGS + tag
    return weights - timed / len(ids)
