"""Settings that vary the scoring methods. The defaults are the methods as published."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args, get_origin

from sts_spark.errors import StsError
from sts_spark.kernels.digests import digest
from sts_spark.text.inputs import as_texts

MINILM = "Xenova/all-MiniLM-L6-v2"
"""The ONNX export of sentence-transformers/all-MiniLM-L6-v2."""
NEURAL_OPTIONS = ("transformer", "full_precision")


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
    """The hub id or folder of the sentence-embedding model (the neural methods)."""
    full_precision: bool = False
    """Run the default transformer in 32-bit floats, and not in int8."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "stop_words", _word_list(self.stop_words))
        if not isinstance(self.transformer, str | os.PathLike):
            raise StsError(f"transformer is {self.transformer!r}. Give a hub id or a folder.")
        object.__setattr__(self, "transformer", os.fspath(self.transformer))
        for field in fields(self):
            value = getattr(self, field.name)
            choices = (False, True) if field.type is bool else get_args(field.type)
            if (field.type is bool or get_origin(field.type) is Literal) and value not in choices:
                listed = ", ".join(map(str, choices))
                raise StsError(f"{field.name} is {value!r}. Choose from: {listed}.")

    def changed(self, changes: Mapping[str, Any]) -> "Options":
        names = [field.name for field in fields(self)]
        for name in changes.keys() - names:
            raise StsError(f"Unknown option {name!r}. Choose from: {', '.join(names)}.")
        return replace(self, **changes)

    def signed(self) -> dict[str, Any]:
        """For a signature. The transformer is signed as a part."""
        stop_words = digest("\n".join(self.stop_words)) if self.stop_words else "none"
        settings = vars(self) | {"stop_words": stop_words}
        return {name: value for name, value in settings.items() if name not in NEURAL_OPTIONS}


def _word_list(words: Any) -> tuple[str, ...]:
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise StsError(f"stop_words must be a collection of words, not {words!r}.")
    return tuple(sorted({word.lower() for word in as_texts(list(words)).strings.to_list()}))
