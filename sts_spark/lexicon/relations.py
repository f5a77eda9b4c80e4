"""WordNet's antonyms and hypernyms, which word vectors take for synonyms and for strangers."""

from dataclasses import dataclass

from sts_spark.kernels.ragged import Ragged

ANTONYM, HYPERNYM, SAME = 1, 2, 4


@dataclass(frozen=True)
class Relations:
    relatives: Ragged
    """For each form, `SAME` times another form, plus their relation. Listed one way only."""
