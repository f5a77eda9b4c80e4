"""Choosing a WordNet sense for each noun and verb."""

from dataclasses import dataclass

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary

_RANK_PENALTY = 20.0
"""The evidence, in nats, that the Lesk method asks for each e-fold step down the sense order."""


@dataclass(frozen=True)
class Senses:
    concepts: Ragged
    """Each entry's concepts in WordNet's order. Adjectives and adverbs have none."""

    @cached_property
    def first(self) -> Array:
        """Each entry's first sense, or -1; entry -1 gives -1 too."""
        first = np.full(self.concepts.size + 1, -1, np.int32)
        known = np.flatnonzero(self.concepts.lengths)
        first[known] = self.concepts.values[self.concepts.offsets[known]]
        return first


@dataclass(frozen=True)
class Glosses:
    lemmas: Ragged
    """The lemmas that name, define and illustrate each concept of an ambiguous word."""


def lesk(entries: Ragged) -> Array:
    """Simplified Lesk: the sense whose gloss shares the most surprising words with the text."""
    dictionary = builtin(Dictionary)
    chosen = np.full(len(entries.values), -1, np.int32)
    _lesk(
        entries,
        dictionary.lemmas,
        dictionary.surprisals,
        builtin(Senses).concepts,
        builtin(Glosses).lemmas,
        np.full(len(dictionary.surprisals), -1, np.int32),
        chosen,
    )
    return chosen


@kernel
def _lesk(
    texts: Ragged,
    lemmas: Array,
    surprisals: Array,
    senses: Ragged,
    glosses: Ragged,
    seen_in: Array,
    chosen: Array,
) -> None:
    for text in range(len(texts.offsets) - 1):
        for i in span(texts.offsets, text):
            seen_in[lemmas[texts.values[i]]] = text
        for i in span(texts.offsets, text):
            entry, best = texts.values[i], -np.inf
            if entry < 0:
                continue
            for rank in range(senses.offsets[entry + 1] - senses.offsets[entry]):
                concept = senses.values[senses.offsets[entry] + rank]
                score = -_RANK_PENALTY * np.log1p(rank)
                for k in span(glosses.offsets, concept):
                    lemma = glosses.values[k]
                    if seen_in[lemma] == text and lemma != lemmas[entry]:
                        score += surprisals[lemma]
                if score > best:
                    best, chosen[i] = score, concept
