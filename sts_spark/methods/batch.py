"""A batch of pairs, and the analysis that its methods share."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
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
from sts_spark.text.characters import ALPHANUMERIC
from sts_spark.text.index import Index, fingerprints
from sts_spark.text.moses import tokenise
from sts_spark.text.ragged import look_up
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(eq=False)
class Batch:
    """Pair `i` is texts `i` and `size + i`. Each step runs once, when a method first needs it."""

    texts: Strings
    parts: Parts
    options: Options
    methods: Collection[str] = ()
    """Those that will be asked for."""
    given_tokens: Tokens | None = None
    results: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return self.texts.size // 2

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
        tokens = self.given_tokens or tokenise(self.texts)
        return spelling.correct(tokens) if self.options.spelling else tokens

    @cached_property
    def is_word(self) -> Array:
        """For each token, whether it has a letter or a digit."""
        return look_up(self.tokens.type_classes & ALPHANUMERIC > 0, self.tokens.ids)

    @cached_property
    def forms(self) -> Array:
        """Each type's form in the dictionary, or -1."""
        return builtin(Dictionary).index.find_keys(self.tokens.lower_keys)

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

    @cached_property
    def lemmas(self) -> Array:
        """The form in the dictionary of each token's lemma or else of itself, or -1."""
        return builtin(Dictionary).lemmatise(self.entries, self.forms, self.tokens.ids)

    def is_one_of(self, words: Index) -> Array:
        """For each type, whatever its letter case."""
        return words.find_keys(self.tokens.lower_keys) >= 0


def shared(step: Callable[Concatenate[Batch, P], R]) -> Callable[Concatenate[Batch, P], R]:
    """Run a step once for each batch and arguments, however many methods ask for it."""

    @wraps(step)
    def remembered(batch: Batch, /, *arguments: Any) -> Any:
        key = (step, *arguments)
        if key not in batch.results:
            batch.results[key] = cast(Any, step)(batch, *arguments)
        return batch.results[key]

    return cast(Callable[Concatenate[Batch, P], R], remembered)
