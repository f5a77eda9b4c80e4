"""BIT's runs: sums of word vectors (sections 2.1, 2.2) and word alignment (2.3), varied in 4.1."""

from collections.abc import Callable

import numpy as np

from sts_spark.analysis.aligner.stages import aligned
from sts_spark.analysis.common_runs import longest_common_runs
from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import TextBatch, cached_per_batch
from sts_spark.analysis.vector_sums import in_rows, inverse_norms, paired_cosines, unit_vectors
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.concepts import ConceptCounts
from sts_spark.lexicon.dictionary import Dictionary, type_entries, type_forms
from sts_spark.lexicon.senses import Senses, lesk
from sts_spark.lexicon.tagger import TAGS, Tag, by_class

Weighting = Callable[[TextBatch], Array]

_NO_CONCEPT = -1
_NAME, _NUMBER = int(Tag.NAME), int(Tag.NUMBER)


def equal_weights(texts: TextBatch) -> Array:
    """Run 1."""
    return _with_options(texts, np.ones(len(texts.tokens.ids), np.float32))


def ic_weights(texts: TextBatch) -> Array:
    """Run 2: raw vectors weighted by information content."""
    return _with_options(texts, _ic_or_constant(texts, modifiers=5, others=2))


def unit_ic_weights(texts: TextBatch) -> Array:
    """Run 2': the weights of the words' unit vectors."""
    return _with_options(texts, _ic_or_constant(texts, modifiers=6, others=3))


def scaled_unit_ic_weights(texts: TextBatch) -> Array:
    """Run 2', as weights of the raw vectors."""
    return unit_ic_weights(texts) * token_inverse_norms(texts)


def summed_cosine(pairs: PairBatch, weighting: Weighting) -> Array:
    """Equation 1: the cosine of weighted sums of word vectors."""
    texts = pairs.texts
    rows, weights = in_rows(texts.tokens.lists, weighting(texts), texts.embedding)
    return paired_cosines(rows, weights[None], pairs.sides)[0]


def summed_vectors(texts: TextBatch, weighting: Weighting) -> Array:
    return unit_vectors(*in_rows(texts.tokens.lists, weighting(texts), texts.embedding))


def align(pairs: PairBatch) -> Array:
    """Run 3, equation 3: aligned content words over all content words."""
    return _aligned_share(aligned(pairs), content_words(aligned(pairs).values))


def align_lccw(pairs: PairBatch) -> Array:
    """Run 3': equation 3 over the open classes or, where none is aligned, equation 4."""
    sides = aligned(pairs)
    shares = _aligned_share(sides, open_class_words(sides.values))
    unaligned = np.flatnonzero(~(shares > 0))
    shares[unaligned] = _lccw_share(sides, unaligned)
    return shares


def content_words(tokens: Array) -> Array:
    return tokens["is_content"].copy()


def open_class_words(tokens: Array) -> Array:
    counted = np.empty(len(tokens), np.bool_)
    _open_class_words(tokens, counted)
    return counted


def token_inverse_norms(texts: TextBatch) -> Array:
    return inverse_norms(texts.types, texts.vectors).take(texts.tokens.ids)


def _lccw_share(sides: Ragged, pairs: Array) -> Array:
    """Equation 4: twice the longest run of common words, over the words of both texts."""
    words = Ragged(np.empty(len(sides.values), np.uint32), np.zeros(2 * len(pairs) + 1, np.int64))
    _list_words(sides, pairs, words)
    with np.errstate(invalid="ignore"):  # No words give NaN.
        return 2 * longest_common_runs(words) / np.diff(words.offsets[::2])


def _aligned_share(sides: Ragged, is_counted: Array) -> Array:
    shares = np.empty(sides.size // 2)
    _count_aligned(sides, is_counted, shares)
    return shares


def _with_options(texts: TextBatch, weights: Array) -> Array:
    if texts.options.weights == "idf":
        weights *= builtin(Dictionary).surprisals[type_forms(texts.types)[texts.tokens.ids]]
    if texts.options.stop_words:
        weights *= ~texts.is_ignored
    return weights


def _ic_or_constant(texts: TextBatch, modifiers: float, others: float) -> Array:
    """Equation 2 for WordNet's nouns and verbs, and a constant for the other words."""
    constants = np.full(TAGS, others, np.float32)
    constants[Tag.ADJECTIVE] = constants[Tag.ADVERB] = modifiers
    weights = np.empty(len(texts.tags), np.float32)
    _fill_in(_token_ic(texts), texts.tags, constants, weights)
    return weights


@cached_per_batch
def _token_ic(texts: TextBatch) -> Array:
    counts = texts.parts["concepts"]
    if texts.options.senses == "lesk":
        return _ic_of(lesk(texts.tokens.by_text(texts.entries)), counts)
    return by_class(texts.tokens, texts.tags, _first_sense_ic(texts.types, counts), _NO_CONCEPT)


@column
def _first_sense_ic(types: StringTable, new: slice, counts: ConceptCounts) -> Array:
    return _ic_of(builtin(Senses).first.take(type_entries(types)[new]), counts)


def _ic_of(concepts: Array, counts: ConceptCounts) -> Array:
    return np.where(concepts < 0, _NO_CONCEPT, counts.information_content.take(concepts))


@kernel
def _fill_in(contents: Array, tags: Array, constants: Array, weights: Array) -> None:
    for i in range(len(tags)):
        weights[i] = max(contents[i], constants[tags[i]] * np.float32(contents[i] == _NO_CONCEPT))


@kernel
def _open_class_words(tokens: Array, counted: Array) -> None:
    """Numerals are nouns and adjectives, as in WordNet."""
    for i, token in enumerate(tokens):
        is_open = (token.tag <= _NAME) | (token.tag == _NUMBER) | token.is_acronym
        counted[i] = token.is_content & is_open & ~token.is_empty


@kernel
def _count_aligned(sides: Ragged, is_counted: Array, shares: Array) -> None:
    """It counts tokens, not links, and so cannot pass 1."""
    for pair in range(len(shares)):
        linked = counted = 0
        for i in range(np.uint64(sides.offsets[2 * pair]), np.uint64(sides.offsets[2 * pair + 2])):
            counted += is_counted[i]
            linked += is_counted[i] & (sides.values[i].partner >= 0)
        shares[pair] = linked / counted


@kernel
def _list_words(sides: Ragged, pairs: Array, words: Ragged) -> None:
    count = 0
    for k in range(2 * len(pairs)):
        for i in span(sides.offsets, 2 * pairs[k // 2] + k % 2):
            words.values[count] = sides.values[i].form
            count += sides.values[i].is_word
        words.offsets[k + 1] = count
