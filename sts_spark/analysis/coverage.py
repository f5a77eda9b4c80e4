"""Which words a model knows."""

from sts_spark.analysis.texts import TextBatch
from sts_spark.kernels.arrays import Array
from sts_spark.lexicon.dictionary import type_forms
from sts_spark.text.characters import LETTER
from sts_spark.text.tokens import type_shapes


def unknown_words(texts: TextBatch) -> Array:
    """For each token, whether it is a word that the model's vectors, or else the lexicon, lack."""
    has_vectors = "word_vectors" in texts.parts.sources
    rows = texts.parts["word_vectors"].find(texts.types) if has_vectors else type_forms(texts.types)
    return _is_word(texts) & (rows[texts.tokens.ids] < 0)


def count_known(texts: TextBatch) -> tuple[int, int]:
    """The known words and all the words, counting repeats."""
    words = int(_is_word(texts).sum())
    return words - int(unknown_words(texts).sum()), words


def _is_word(texts: TextBatch) -> Array:
    return (type_shapes(texts.types)["classes"][texts.tokens.ids] & LETTER) > 0
