"""`Model`: scoring on one core, with no Spark. The UDFs call the same code."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from sts_spark import __version__
from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.methods import registry
from sts_spark.methods.aligner.stages import links
from sts_spark.methods.batch import Batch
from sts_spark.methods.transformer import sentence_sources
from sts_spark.model.folder import MANIFEST, ModelFolder
from sts_spark.model.parts import Parts
from sts_spark.options import Options
from sts_spark.storage import is_remote
from sts_spark.text.characters import normalise
from sts_spark.text.inputs import as_strings, check_length
from sts_spark.text.ragged import runs_of_size
from sts_spark.text.strings import Strings
from sts_spark.text.tokens import Tokens

# Once glibc has freed a block this large, it keeps each batch's scratch arrays for the next,
# rather than return them to the system and fault them in again. That saves up to half the time.
np.empty(31 << 20, np.uint8)

_PAIR_BYTES = 16
"""What a pair counts for beside its text, so that a batch of tiny texts stays small too."""


@dataclass(frozen=True, repr=False)
class Model:
    parts: Parts
    options: Options
    path: str | None = None

    @staticmethod
    def load(path: str | os.PathLike[str] | None = None, **options: Any) -> "Model":
        """A model folder or, with no path, the built-in model. For the options, see `Options`."""
        if path is None:
            return Model(Parts({}), Options(**options))
        folder = ModelFolder(path)
        parts = folder.parts()
        if not folder.exists():
            raise StsError(
                f"{path} is not a model: it has no {MANIFEST}. Check the path, or make one with: "
                f"sts-spark train CORPUS --model {path}"
            )
        if not is_remote(folder.location.path):  # A remote part is checked when it is fetched.
            for part in parts.values():
                part.verified()
        return Model(Parts(parts), Options(**options), str(folder.location))

    def with_options(self, **options: Any) -> "Model":
        return replace(self, options=replace(self.options, **options))

    @property
    def methods(self) -> list[str]:
        """What `all` means for this model."""
        return registry.supported(self.parts)

    def score(self, texts_a: Any, texts_b: Any, method: str = registry.DEFAULT) -> Array:
        """One float for each pair, from lists, NumPy, pandas or Arrow. A null text gives NaN."""
        names = registry.resolve([method], self.parts)
        if len(names) > 1:
            raise StsError("score takes one method. For several, use score_many.")
        return self.score_many(texts_a, texts_b, names)[names[0]]

    def score_many(
        self, texts_a: Any, texts_b: Any, methods: str | Iterable[str]
    ) -> dict[str, Array]:
        """As `score`, for several methods that share one pass over the texts."""
        names = registry.resolve(methods, self.parts)
        (first, first_null), (second, second_null) = as_strings(texts_a), as_strings(texts_b)
        if first.size != second.size:
            raise StsError(f"There are {first.size} first texts and {second.size} second texts.")
        scores = {name: np.empty(first.size) for name in names}
        for rows, batch in self.batches(first, second, names):
            for name in batch.methods:
                scores[name][rows] = registry.METHODS[name].score(batch)
        for column in scores.values():
            column[first_null | second_null] = np.nan
        return scores

    def align(self, tokens_a: Sequence[str], tokens_b: Sequence[str]) -> list[tuple[int, int]]:
        """The 0-based positions of tokens that correspond. A token can have several partners."""
        for row, tokens in enumerate((tokens_a, tokens_b)):
            if isinstance(tokens, str):
                raise StsError("align takes two lists of tokens. Split the texts first.")
            check_length(" ".join(tokens), row)
        spans = normalise(Strings.of([*tokens_a, *tokens_b]))
        offsets = np.array([0, len(tokens_a), spans.size])
        given = Tokens.of_spans(spans, offsets)
        batch = Batch(Strings.of(["", ""]), self.parts, self.options, given_tokens=given)
        return sorted((i, j - len(tokens_a)) for i, j, _ in links(batch).tolist())

    def batches(
        self, first: Strings, second: Strings, methods: Sequence[str] = (registry.DEFAULT,)
    ) -> Iterator[tuple[slice, Batch]]:
        """Methods that want batches of one size share them."""
        sizes = {name: registry.METHODS[name].batch_bytes for name in methods}
        for size in set(sizes.values()):
            sharing = [name for name in methods if sizes[name] == size]
            for rows in runs_of_size(first.lengths + second.lengths + _PAIR_BYTES, size):
                texts = normalise(Strings.join(first.window(rows), second.window(rows)))
                yield rows, Batch(texts, self.parts, self.options, sharing)

    def signature(self, methods: str | Iterable[str] = registry.DEFAULT) -> str:
        """Equal signatures mean equal scores: the version, the options and the parts used."""
        names = registry.resolve(methods, self.parts)
        used = dict.fromkeys(part for name in names for part in registry.METHODS[name].parts)
        neural = sentence_sources(names, self.options)
        sources: Any = {**self.parts.sources, **neural}
        settings = asdict(self.options) | {"stop_words": self.options.stop_words_digest}
        del settings["transformer"]
        fields = {"version": __version__, **settings}
        fields |= {
            part: sources[part].digest if part in sources else "builtin"
            for part in [*used, *neural]
        }
        return "|".join(f"{key}:{value}" for key, value in fields.items())

    def __repr__(self) -> str:
        return f"Model({self.path or 'built in'}, {self.options})"
