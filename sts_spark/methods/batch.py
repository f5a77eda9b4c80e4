"""A batch of pairs, and the analysis that its methods share."""

from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numpy as np

from sts_spark.compiled import Array
from sts_spark.lexicon import spelling
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.lexicon.parser import Parse, parse
from sts_spark.lexicon.tagger import Tagger, tagged_entries
from sts_spark.model.parts import Parts
from sts_spark.options import Options
from sts_spark.text.index import Index, fingerprints
from sts_spark.text.moses import tokenise
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens

P = ParamSpec("P")
R = TypeVar("R")


class Batch:
    """Pair `i` is texts `i` and `size + i`. Each step runs once, when a method first needs it."""

    def __init__(
        self, texts: Strings, parts: Parts, options: Options, tokens: Tokens | None = None
    ) -> None:
        self.texts, self.parts, self.options = texts, parts, options
        self.size = texts.size // 2
        self.results: dict[Hashable, Any] = {}
        self._given_tokens = tokens

    def sides(self, per_text: Array) -> tuple[Array, Array]:
        return per_text[: self.size], per_text[self.size :]

    def per_pair(self, per_token: Array) -> Array:
        """The sum over the tokens of both texts."""
        first, second = self.sides(self.tokens.by_text(per_token).sums())
        return first + second

    @cached_property
    def equal(self) -> Array:
        return np.equal(*self.sides(fingerprints(self.texts)))

    @cached_property
    def tokens(self) -> Tokens:
        tokens = self._given_tokens or tokenise(self.texts)
        return spelling.correct(tokens) if self.options.spelling else tokens

    @cached_property
    def forms(self) -> Array:
        """Each type's form in the dictionary, or -1."""
        return builtin(Dictionary).index.find(self.tokens.lower_types)

    @cached_property
    def ignored(self) -> Array:
        """For each type, whether it is one of the user's stop words."""
        return self.is_one_of(Index.of(Strings.of(self.options.stop_words)))

    @cached_property
    def parse(self) -> Parse:
        return parse(self.tokens)

    @cached_property
    def tags(self) -> Array:
        if self.options.parse:
            return self.parse.tags
        return builtin(Tagger).tag(self.tokens, self.forms)

    @cached_property
    def entries(self) -> Array:
        """Each token's dictionary entry, or -1."""
        return tagged_entries(self.tokens, self.forms, self.tags)

    def is_one_of(self, words: Index) -> Array:
        """For each type, whatever its letter case."""
        return words.find_keys(self._lower_keys) >= 0

    @cached_property
    def _lower_keys(self) -> Array:
        return fingerprints(self.tokens.lower_types)


def shared(step: Callable[Concatenate[Batch, P], R]) -> Callable[Concatenate[Batch, P], R]:
    """Run a step once for each batch and arguments, however many methods ask for it."""

    @wraps(step)
    def remembered(batch: Batch, /, *arguments: Any) -> Any:
        key = (step, *arguments)
        if key not in batch.results:
            batch.results[key] = cast(Any, step)(batch, *arguments)
        return batch.results[key]

    return cast(Callable[Concatenate[Batch, P], R], remembered)
