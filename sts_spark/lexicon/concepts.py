"""WordNet's noun and verb concepts, their frequencies and their information content."""

from dataclasses import dataclass

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import Index
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.records import check_array
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import OPEN_CLASSES, Dictionary
from sts_spark.lexicon.senses import Senses

NOUN, VERB = OPEN_CLASSES.index("n"), OPEN_CLASSES.index("v")


@dataclass(frozen=True)
class Taxonomy:
    """Concepts are numbered by their WordNet 3.0 offset, nouns first."""

    offsets: Array
    classes: Array
    """`NOUN` or `VERB`."""
    hypernyms: Ragged
    uncounted: Strings
    """Function words, which the published counts skip: "as" is seldom arsenic."""

    @property
    def roots(self) -> Array:
        return self.hypernyms.lengths == 0

    def propagate(self, own: Array) -> Array:
        """Add each concept's count to all its ancestors, once for each path that leads there."""
        totals, rising, children = own.copy(), own, self.hypernyms.owners
        while rising.any():
            rising = np.bincount(self.hypernyms.values, rising[children], len(own))
            totals += rising
        return totals


@dataclass(frozen=True, eq=False)
class ConceptCounts:
    counts: Array
    """For each concept of the taxonomy, smoothed and propagated."""

    @staticmethod
    def of_credits(credits: Array) -> "ConceptCounts":
        return ConceptCounts(builtin(Taxonomy).propagate(credits + 1.0))

    def check(self) -> None:
        shape = builtin(Taxonomy).offsets.shape
        check_array("counts", self.counts, np.float64, shape, least=1e-15, most=1e30)

    @cached_property
    def information_content(self) -> Array:
        """BIT's equation 2, -ln P(c), with P taken within the concept's part of speech."""
        taxonomy = builtin(Taxonomy)
        totals = np.bincount(taxonomy.classes, self.counts * taxonomy.roots)[taxonomy.classes]
        return np.log(np.maximum(totals / self.counts, 1.0)).astype(np.float32)


def credit_words(words: Strings, counts: Array, split: bool) -> Array:
    """Credit untagged lower-case words to the senses of all their base forms, noun and verb."""
    dictionary, taxonomy = builtin(Dictionary), builtin(Taxonomy)
    forms = np.where(Index.of(taxonomy.uncounted).has(words), -1, dictionary.index.find(words))
    readings = (dictionary.readings.take(_reading_rows(forms, pos)) for pos in (NOUN, VERB))
    return np.sum([_credit(entries, counts, split) for entries in readings], axis=0)


def credit_lemmas(lemmas: Strings, classes: Array, counts: Array, split: bool) -> Array:
    """Credit lemmas of known part of speech to their own senses."""
    dictionary = builtin(Dictionary)
    forms = dictionary.index.find(lemmas)
    entries = dictionary.readings.take(_reading_rows(forms, classes))
    own = dictionary.lemmas[entries.values] == forms[entries.owners]
    return _credit(entries.where(own), counts, split)


def _reading_rows(forms: Array, classes: Array | int) -> Array:
    return np.where(forms < 0, -1, len(OPEN_CLASSES) * forms + classes)


def _credit(entries: Ragged, counts: Array, split: bool) -> Array:
    """Each sense gets its word's whole count or, as Resnik has it, an equal share."""
    size = len(builtin(Taxonomy).offsets)
    senses = builtin(Senses).concepts.take(entries.values)
    pairs = np.unique(entries.owners[senses.owners].astype(np.int64) * size + senses.values)
    words, concepts = np.divmod(pairs, size)
    shares = np.bincount(words)[words] if split else 1
    return np.bincount(concepts, counts[words] / shares, size).astype(np.float64)
