"""Short lists of function words and marks."""

from functools import cache

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import Index
from sts_spark.kernels.strings import Strings

_NLTK_2014 = """
    i me my myself we our ours ourselves you your yours yourself yourselves he him his himself she
    her hers herself it its itself they them their theirs themselves what which who whom this that
    these those am is are was were be been being have has had having do does did doing a an the and
    but if or because as until while of at by for with about against between into through during
    before after above below to from up down in out on off over under again further then once here
    there when where why how all any both each few more most other some such no nor not only own
    same so than too very s t can will just don should now
"""
_CONTRACTIONS = """
    's 'd 'll 've 're 'm 't n't ll ve ain aren couldn didn doesn don hadn hasn haven isn mustn
    shouldn wasn weren wouldn
"""
_BRACKETS = "-lrb- -rrb- -lsb- -rsb-"
_AUXILIARIES = "be have do can cannot could may might must shall should will would"
_NEGATIONS = "not no never n't 't t cannot nothing nobody none neither nor without"
_BIT_EXCEPTIONS = "think know want act"

STOP_WORDS = frozenset(f"{_NLTK_2014} {_CONTRACTIONS} {_BRACKETS}".split())
"""The aligner's list, with the pieces that tokenisers cut contractions into."""

EMPTY_LEMMAS = frozenset(f"{_AUXILIARIES} {_CONTRACTIONS} {_BIT_EXCEPTIONS}".split())
"""Nouns, verbs, adjectives and adverbs that are not content words in BIT's Run 3'."""

STOP_WORD, EMPTY_LEMMA, NEGATION, FINAL_MARK, IDLE_MARK = (1 << bit for bit in range(5))
_LISTS = {
    STOP_WORD: STOP_WORDS,
    EMPTY_LEMMA: EMPTY_LEMMAS,
    NEGATION: frozenset(_NEGATIONS.split()),
    FINAL_MARK: frozenset(".!"),
    IDLE_MARK: frozenset(".,;:!?\"'\u2018\u201c\u201d"),
}


def lists_holding(keys: Array) -> Array:
    """For the fingerprints of lower-case words: a bit for each list that the word is on."""
    index, bits = _combined()
    return bits.take(index.find_keys(keys))


@cache
def _combined() -> tuple[Index, Array]:
    words = sorted(frozenset().union(*_LISTS.values()))
    bits = [sum(bit for bit, listed in _LISTS.items() if word in listed) for word in words]
    return Index.of(Strings.of(words)), np.array([*bits, 0], np.uint8)
