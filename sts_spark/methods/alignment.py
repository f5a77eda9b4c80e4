"""BIT's alignment runs (sections 2.3 and 4.1)."""

import numpy as np

from sts_spark.compiled import Array, kernel
from sts_spark.lexicon.stop_words import EMPTY_LEMMAS
from sts_spark.lexicon.tagger import Tag
from sts_spark.methods.aligner.describing import describe, lemmas
from sts_spark.methods.aligner.stages import partners
from sts_spark.methods.batch import Batch
from sts_spark.text.ragged import Ragged


def align(batch: Batch) -> Array:
    """Run 3, equation 3: aligned content words over all content words."""
    return aligned_share(batch, content_words(batch, "align"))


def align_lccw(batch: Batch) -> Array:
    """Run 3': equation 3 over the open classes or, where none is aligned, equation 4."""
    share = aligned_share(batch, content_words(batch, "align_lccw"))
    return np.where(share > 0, share, lccw_share(batch, wanted=~(share > 0)))


def content_words(batch: Batch, method: str) -> Array:
    """Which tokens the method counts. Numerals are nouns and adjectives, as in WordNet."""
    tokens = describe(batch).tokens
    if method == "align":
        return tokens["is_content"]
    is_open = (batch.tags <= Tag.NAME) | (batch.tags == Tag.NUMBER) | tokens["is_acronym"]
    is_empty = EMPTY_LEMMAS.has(lemmas(batch).words).take(lemmas(batch).of_token)
    return tokens["is_content"] & is_open & ~is_empty


def aligned_share(batch: Batch, weights: Array) -> Array:
    """Equation 3. It counts tokens, not links, and so cannot pass 1."""
    return batch.per_pair(weights * (partners(batch) >= 0)) / batch.per_pair(weights)


def lccw_share(batch: Batch, wanted: Array) -> Array:
    """Equation 4: twice the longest run of common words, over the words of both texts."""
    ids, (words, of_type, _) = batch.tokens.ids, lemmas(batch)
    texts = batch.tokens.by_text(of_type.take(ids)).where(batch.is_word)
    return 2 * _longest_common_runs(texts, words.size, wanted) / np.add(*batch.sides(texts.lengths))


@kernel
def _longest_common_runs(texts: Ragged, kinds: int, wanted: Array) -> Array:
    longest = np.zeros(len(wanted), np.int64)
    first_at, next_at = np.full(kinds, -1, np.int32), np.empty(len(texts.values), np.int32)
    for pair in np.flatnonzero(wanted):
        a = texts.values[texts.offsets[pair] : texts.offsets[pair + 1]]
        b = texts.values[texts.offsets[len(wanted) + pair] : texts.offsets[len(wanted) + pair + 1]]
        for j in range(len(b) - 1, -1, -1):
            next_at[j], first_at[b[j]] = first_at[b[j]], j
        best = 0
        for i in range(len(a)):
            j = first_at[a[i]]
            while j >= 0 and i + best < len(a) and j + best < len(b):
                length = 0
                if a[i + best] == b[j + best]:  # Otherwise this run cannot be the longest.
                    while (
                        i + length < len(a)
                        and j + length < len(b)
                        and a[i + length] == b[j + length]
                    ):
                        length += 1
                best, j = max(best, length), next_at[j]
        longest[pair] = best
        for word in b:
            first_at[word] = -1
    return longest
