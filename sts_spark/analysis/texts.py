"""A batch of texts. Each step of their analysis runs once, when a method first needs it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import Index
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.string_table import StringTable, column
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon import spelling, tagger
from sts_spark.lexicon.dictionary import type_entries
from sts_spark.lexicon.parser import Parse, parse
from sts_spark.model.options import Options
from sts_spark.model.parts import Parts
from sts_spark.model.vectors import Embedding
from sts_spark.text.tokens import Tokens, lower_keys, remembered_types, tokenise

Step = TypeVar("Step", bound=Callable[..., Any])


@dataclass(eq=False)
class TextBatch:
    """It is for the thread that made it."""

    strings: Strings
    """They have been through `normalise`."""
    parts: Parts
    options: Options
    given_tokens: Tokens | None = None
    given_vectors: Array | None = None
    """The transformer's, if they are known already."""
    results: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return self.strings.size

    @property
    def types(self) -> StringTable:
        return self.tokens.types

    @cached_property
    def tokens(self) -> Tokens:
        tokens = self.given_tokens or tokenise(self.strings, remembered_types())
        return spelling.correct(tokens) if self.options.spelling else tokens

    @cached_property
    def parse(self) -> Parse:
        return parse(self.tokens)

    @cached_property
    def tags(self) -> Array:
        return self.parse.tags if self.options.parse else tagger.tag(self.tokens)

    @cached_property
    def entries(self) -> Array:
        """Each token's dictionary entry in its part of speech, or -1."""
        return tagger.by_class(self.tokens, self.tags, type_entries(self.types), -1)

    @cached_property
    def vectors(self) -> Any:
        return self.parts["word_vectors"]

    @cached_property
    def embedding(self) -> Embedding:
        """Of the types."""
        return self.vectors.embed(self.types)

    @cached_property
    def is_ignored(self) -> Array:
        """For each token, whether it is one of the user's stop words."""
        if not self.options.stop_words:
            return np.zeros(len(self.tokens.ids), np.bool_)
        return _is_ignored(self.types, self.options).take(self.tokens.ids)


def cached_per_batch(step: Step) -> Step:
    """Run a step once for each batch and arguments, however many methods ask for it."""

    @wraps(step)
    def remembered(batch: Any, /, *arguments: Any) -> Any:
        key = (step, *arguments)
        if key not in batch.results:
            batch.results[key] = step(batch, *arguments)
        return batch.results[key]

    return cast(Step, remembered)


@column
def _is_ignored(types: StringTable, new: slice, options: Options) -> Array:
    return Index.of(Strings.of(options.stop_words)).find_keys(lower_keys(types)[new]) >= 0
