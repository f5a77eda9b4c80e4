"""Which words a model knows."""

from sts_spark.compiled import Array
from sts_spark.methods.batch import Batch
from sts_spark.text.characters import LETTER


def unknown_words(batch: Batch) -> Array:
    """For each type, whether it is a word that the model's vectors, or else the lexicon, lack."""
    has_vectors = "word_vectors" in batch.parts.sources
    rows = batch.parts["word_vectors"].find(batch.tokens) if has_vectors else batch.forms
    return _is_word(batch) & (rows < 0)


def count_known(batch: Batch) -> tuple[int, int]:
    """The known words and all the words, counting repeats."""
    words = int(_is_word(batch)[batch.tokens.ids].sum())
    return words - int(unknown_words(batch)[batch.tokens.ids].sum()), words


def _is_word(batch: Batch) -> Array:
    return batch.tokens.type_classes & LETTER > 0
