"""How each word with no partner is related, in WordNet, to those with none on the other side."""

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.ragged import Ragged, span
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.relations import SAME, Relations


def relations_across(sides: Ragged) -> Array:
    """For each token, the bits `ANTONYM`, `HYPERNYM` and `SAME`."""
    relatives, size = builtin(Relations).relatives, len(sides.values)
    lemmas = Ragged(np.empty(size, np.int32), np.zeros(len(sides.offsets), np.int64))
    places, found = np.empty(size, np.uint32), np.zeros(size, np.uint8)
    listed = relatives.take(lemmas.values[: _list_unaligned(sides, lemmas, places)])
    _relations_across(lemmas, places, listed, np.zeros(relatives.size, np.uint8), found)
    return found


@kernel
def _list_unaligned(sides: Ragged, lemmas: Ragged, places: Array) -> int:
    count = 0
    for side in range(len(sides.offsets) - 1):
        for i in span(sides.offsets, side):
            token = sides.values[i]
            places[np.uint64(count)] = i
            lemmas.values[np.uint64(count)] = token.dictionary_lemma
            count += token.is_word & (token.partner < 0) & (token.dictionary_lemma >= 0)
        lemmas.offsets[side + 1] = count
    return count


@kernel
def _relations_across(
    sides: Ragged, places: Array, relatives: Ragged, marks: Array, found: Array
) -> None:
    """A lemma is marked `SAME` while it is on the other side, and with what it is to this one."""
    lemmas, offsets = sides
    for side in range(len(offsets) - 1):
        for j in span(offsets, side ^ 1):
            marks[np.uint32(lemmas[j])] = SAME
        for i in span(offsets, side):
            found[places[i]] |= marks[np.uint32(lemmas[i])]
        word, end = offsets[side], offsets[side + 1]
        for k in range(np.uint64(relatives.offsets[word]), np.uint64(relatives.offsets[end])):
            relative, relation = divmod(np.uint32(relatives.values[k]), np.uint32(SAME))
            if marks[relative]:
                while relatives.offsets[word + 1] <= k:
                    word += 1
                marks[relative] |= relation
                found[places[word]] |= relation
        for j in span(offsets, side ^ 1):
            found[places[j]] |= marks[np.uint32(lemmas[j])] % SAME
        for j in span(offsets, side ^ 1):
            marks[np.uint32(lemmas[j])] = 0
