"""How alike the aligner takes two tokens to be."""

from typing import Any

from sts_spark.kernels.compiler import inline, step
from sts_spark.kernels.ragged import Ragged, span

Token = Any
"""A record of type `analysis.words.TOKEN`."""

PARAPHRASE_SIMILARITY = 0.9


@inline
def similarity(paraphrases: Ragged, a: Token, b: Token) -> float:
    """1 for a shared stem, 0.9 for a paraphrase and otherwise 0."""
    if same_stem(a, b):
        return 1.0
    if may_paraphrase(a, b) and (
        _lists(paraphrases, a.form_paraphrases, b)
        or (a.lemma != a.form and _lists(paraphrases, a.lemma_paraphrases, b))
    ):
        return PARAPHRASE_SIMILARITY
    return 0.0


@inline
def same_stem(a: Token, b: Token) -> bool:
    return (
        (a.form_stem == b.form_stem)
        | (a.form_stem == b.lemma_stem)
        | (a.lemma_stem == b.form_stem)
        | (a.lemma_stem == b.lemma_stem)
    )


@inline
def may_paraphrase(a: Token, b: Token) -> bool:
    """Four may stand for 4, but not for five, nor 4 for 5, whatever a paraphrase list says."""
    return (a.is_content == b.is_content) & ((a.numeral == 0) | (a.numeral != b.numeral))


@step
def _lists(paraphrases: Ragged, row: int, token: Token) -> bool:
    is_listed = False
    if row >= 0:
        for k in span(paraphrases.offsets, row):
            other = paraphrases.values[k]
            is_listed |= (other == token.form_paraphrases) | (other == token.lemma_paraphrases)
    return is_listed
