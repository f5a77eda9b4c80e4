"""Closed classes of words, by what they do to the facts of a sentence."""

from enum import IntEnum
from typing import Any

import numpy as np

from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.index import Index
from sts_spark.kernels.lazy import loaded_once
from sts_spark.kernels.strings import Strings


class Function(IntEnum):
    NONE = 0
    ARTICLE = 1
    AUXILIARY = 2
    COPULA = 3
    PREPOSITION = 4
    NEGATOR = 5
    WEAK_NEGATOR = 6
    """It negates what follows, but has a meaning of its own as well."""
    COORDINATOR = 7
    """This class and the next end a negator's scope."""
    BOUNDARY = 8


_MEMBERS = {
    Function.ARTICLE: "a an the",
    Function.AUXILIARY: "do does did can could may might must shall should will would",
    Function.COPULA: "am is are was were be been being get gets got gotten",
    Function.NEGATOR: "not no never without nobody nothing nowhere none neither nor "
    "nicht kein keine keinen keiner nie niemals ohne pas jamais sans nunca nao niet geen "
    "не нет без никогда 不 没 沒 未",
    Function.WEAK_NEGATOR: "hardly barely scarcely rarely seldom except "
    "deny denies denied refuse refuses refused lack lacks lacked lacking",
    Function.COORDINATOR: "and or , / ( )",
    Function.BOUNDARY: ". ! ? ; : but because although though while whereas if unless when "
    "where which who",
}
_PREPOSITIONS = """
    by than to/into/onto/toward/towards from of in/inside/within on/upon at with for against about
    as before after above/over below/under/beneath behind between during through until/till since
"""
AGENT, PATIENT, BY, THAN = range(4)
"""A word's *role* is one of the first two, or else the preposition that governs it."""

OPPOSITES = [
    ("yes", "no"),
    ("on", "off"),
    ("in inside", "out outside"),
    ("up", "down"),
    ("above over", "below under beneath"),
    ("before", "after"),
    ("for", "against"),
    ("more", "less fewer"),
    ("most", "least"),
    ("he him his", "she her hers"),
]
"""The poles of the axes that WordNet lacks, or has only for other parts of speech."""

_ENTRY = record_type(uint8="function role")


def entries(keys: Array) -> Array:
    """For the fingerprints of lower-case words: their `function`, and the `role` that they give."""
    index, table = _table()
    return table.take(index.find_keys(keys))


@loaded_once
def _table() -> tuple[Index, Array]:
    rows: dict[str, Any] = {w: (kind, 0) for kind, words in _MEMBERS.items() for w in words.split()}
    for role, words in enumerate(_PREPOSITIONS.split(), BY):
        rows |= dict.fromkeys(words.split("/"), (Function.PREPOSITION, role))
    return Index.of(Strings.of(rows)), np.array([*rows.values(), (0, 0)], _ENTRY)
