"""WordNet's antonyms and hypernyms, which word vectors take for synonyms and for strangers."""

from dataclasses import dataclass

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.ragged import Ragged

ANTONYM, HYPERNYM, SAME = 1, 2, 4


@dataclass(frozen=True)
class Relations:
    relatives: Ragged
    """For each form, `SAME` times another form, plus their relation. Listed one way only."""


@dataclass(frozen=True)
class Contrasts:
    """By form, with a spare row for an unknown one."""

    poles: Ragged
    """An *axis* is a pair of opposite meanings, and its *poles* differ in the last bit."""
    parents: Array
    """The concept just above the form's usual noun, or -1. Red and blue share theirs."""
