"""Settings that vary the scoring methods. The defaults are the methods as published."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Literal, get_args, get_origin

from sts_spark.digests import digest
from sts_spark.errors import StsError

MINILM = "Xenova/all-MiniLM-L6-v2"
"""The ONNX export of sentence-transformers/all-MiniLM-L6-v2."""


@dataclass(frozen=True)
class Options:
    spelling: bool = False
    """Correct unknown words that are one letter from a known one (`word_*`, `align*`)."""
    stop_words: Collection[str] = ()
    """More words to ignore, in any letter case (`word_*`, `align*`)."""
    weights: Literal["none", "idf"] = "none"
    """Weight words (`word_*`) and n-grams (`char*`) by how informative they are."""
    senses: Literal["first", "lesk"] = "first"
    """How to choose a word's sense (`word_ic*`)."""
    parse: bool = False
    """Take tags, names and dependencies from spaCy (`word_ic*`, `align*`)."""
    transformer: str = MINILM
    """The hub id or folder of the sentence-embedding model (`transformer`)."""

    def __post_init__(self) -> None:
        if isinstance(self.stop_words, str):
            raise StsError("stop_words must be a collection of words, not one string.")
        object.__setattr__(self, "stop_words", tuple(sorted({w.lower() for w in self.stop_words})))
        for field in fields(self):
            value, choices = getattr(self, field.name), get_args(field.type)
            if get_origin(field.type) is Literal and value not in choices:
                raise StsError(f"{field.name} is {value!r}. Choose from: {', '.join(choices)}.")

    @property
    def stop_words_digest(self) -> str:
        return digest(" ".join(self.stop_words)) if self.stop_words else "none"
