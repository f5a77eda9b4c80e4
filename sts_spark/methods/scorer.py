"""`Model`: scoring in this process, with no Spark. The UDFs call the same code."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from sts_spark.analysis.aligner.stages import links
from sts_spark.analysis.coverage import count_known
from sts_spark.analysis.pairs import PairBatch, sides_of
from sts_spark.analysis.texts import TextBatch
from sts_spark.errors import StsError
from sts_spark.kernels import rehearsal
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.lazy import cached_property
from sts_spark.kernels.ragged import runs_of_size
from sts_spark.kernels.strings import Strings
from sts_spark.kernels.threads import map_in_order
from sts_spark.lexicon.builtin import lexicon_digest
from sts_spark.lexicon.parser import parser_version
from sts_spark.methods import registry
from sts_spark.methods.explanation import Explanation, explain
from sts_spark.methods.registry import METHODS, Shortcut
from sts_spark.model.folder import ModelFolder
from sts_spark.model.neural.fits import neural_sources
from sts_spark.model.options import Options
from sts_spark.model.parts import Parts
from sts_spark.model.version import VERSION
from sts_spark.text.characters import normalise
from sts_spark.text.inputs import Texts, as_texts
from sts_spark.text.tokens import Tokens, remembered_types

Result = TypeVar("Result")

_ROW_BYTES = 16
"""What a row counts for beside its text, so that a batch of tiny texts stays small too."""
_COVERAGE_TEXTS = 1000
_NO_TEXTS = Strings.of([])


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    parts: Parts
    options: Options
    path: str | None = None

    @staticmethod
    def load(path: str | os.PathLike[str] | None = None, **options: Any) -> "Model":
        """A model folder or, with no path, the built-in model. For the options, see `Options`."""
        if path is None:
            return Model(Parts({}), Options()).with_options(**options)
        folder = ModelFolder(path)
        return Model(Parts(folder.load()), Options(), str(folder.location)).with_options(**options)

    def with_options(self, **options: Any) -> "Model":
        chosen = self.options.changed(options)
        sources = {**self.parts.sources, **neural_sources(self.parts.sources, chosen)}
        return Model(Parts(sources), chosen, self.path)

    @property
    def methods(self) -> list[str]:
        """What `all` means for this model."""
        return list(self._supported)

    def score(self, texts_a: Any, texts_b: Any, method: str = registry.DEFAULT) -> Array:
        """One float for each pair, from lists, NumPy, pandas, Polars or Arrow. Null gives NaN.

        Either side may be a single text, which is scored against each text of the other.
        """
        if method not in self._supported:
            method = registry.resolve_one(method, self.parts)
        return self._score(texts_a, texts_b, [method])[0]

    def score_many(
        self, texts_a: Any, texts_b: Any, methods: str | Iterable[str]
    ) -> dict[str, Array]:
        """As `score`, for several methods that share one pass over the texts."""
        names = registry.resolve(methods, self.parts)
        return dict(zip(names, self._score(texts_a, texts_b, names), strict=True))

    def embed(self, texts: Any, method: str = "word_sum") -> Array:
        """A float32 unit vector for each text, whose dot products are the method's scores.

        A null text, or one with nothing to embed, gives a row of NaN.
        """
        name = registry.resolve_embedder(method, self.parts)
        embed: Any = METHODS[name].embed

        def work(strings: Strings) -> Array:
            vectors = shortcut.embed(strings) if shortcut else None
            return embed(self.analyse(strings)) if vectors is None else vectors

        strings, shortcut = as_texts(texts).strings, self._shortcut([name])
        runs = _runs(strings.lengths, (shortcut or METHODS[name]).batch_bytes)
        with rehearsal.planned(lambda: work(_NO_TEXTS)):
            found = np.empty((0, 0), np.float32)
            for rows, some in zip(
                runs, _each(lambda r: work(strings.window(r)), runs), strict=True
            ):
                found = found if len(found) else np.empty((strings.size, some.shape[1]), np.float32)
                found[rows] = some
        return found

    def explain(self, text_a: str, text_b: str, method: str = registry.DEFAULT) -> Explanation:
        """How one pair gets its score. It prints as text, and renders in a notebook."""
        name = registry.resolve_one(method, self.parts)
        strings, is_null = as_texts([text_a, text_b])
        if is_null is not None:
            raise StsError("A null text has no score to explain.")
        with rehearsal.planned(partial(self.rehearse, [name], explaining=True)):
            return explain(PairBatch(self.analyse(strings), np.arange(2), [name]), name)

    def align(self, tokens_a: Sequence[str], tokens_b: Sequence[str]) -> list[tuple[int, int]]:
        """The 0-based positions of tokens that correspond. A token can have several partners."""
        if isinstance(tokens_a, str) or isinstance(tokens_b, str):
            raise StsError("align takes two lists of tokens. Split the texts first.")
        first, second = (as_texts(tokens).strings for tokens in (tokens_a, tokens_b))
        whole = as_texts([" ".join(tokens.to_list()) for tokens in (first, second)]).strings
        spans = normalise(Strings.join(first, second))
        given = Tokens.of_spans(spans, np.array([0, first.size, spans.size]), remembered_types())
        made = links(PairBatch(TextBatch(whole, self.parts, self.options, given), np.arange(2)))
        return sorted((i, j - first.size) for i, j, _ in made.tolist())

    def signature(self, methods: str | Iterable[str] = registry.DEFAULT) -> str:
        """Equal signatures mean equal scores: the version, the options and the parts' contents."""
        names = registry.resolve(methods, self.parts)
        fields = {"version": VERSION, **self.options.signed(), "lexicon": lexicon_digest()}
        if self.options.parse:
            fields["parse"] = parser_version()
        fields |= {part: self.parts.digest(part) for name in names for part in METHODS[name].parts}
        return "|".join(f"{key}:{value}" for key, value in fields.items())

    def coverage(self, texts: Any) -> tuple[int, int]:
        """Among the first texts' words: how many the model knows, and how many there are."""
        strings = as_texts(texts[:_COVERAGE_TEXTS]).strings
        return count_known(self.analyse(strings.window(_runs(strings.lengths, 100_000)[0])))

    def analyse(self, strings: Strings) -> TextBatch:
        return TextBatch(normalise(strings), self.parts, self.options)

    def rehearse(self, names: Sequence[str], explaining: bool = False) -> None:
        """Score no pairs, for `rehearsal`."""
        self._score_batch(_NO_TEXTS, _NO_TEXTS, names, self._shortcut(names))
        for name in names if explaining else ():
            pairs = self._pairs(_NO_TEXTS, _NO_TEXTS, [name])
            links(METHODS[name].as_seen(pairs))
            METHODS[name].score(pairs)

    def map_pairs(
        self, work: Callable[[PairBatch], Result], first: Texts, second: Texts
    ) -> Iterable[Result]:
        """A result for each batch of the pairs, in order."""
        size = METHODS[registry.DEFAULT].batch_bytes
        return _in_batches(
            lambda a, b: work(self._pairs(a, b, ())), first.strings, second.strings, size
        )

    def _score(self, texts_a: Any, texts_b: Any, names: list[str]) -> list[Array]:
        (first, second), shortcut = _paired(texts_a, texts_b), self._shortcut(names)
        size = shortcut.batch_bytes if shortcut else min(METHODS[n].batch_bytes for n in names)

        def work(a: Strings, b: Strings) -> list[Array]:
            return self._score_batch(a, b, names, shortcut)

        with rehearsal.planned(lambda: self.rehearse(names)):
            batches = _in_batches(work, first.strings, second.strings, size)
            columns = list(map(_joined, zip(*batches, strict=True)))
        for is_null in (first.is_null, second.is_null):
            if is_null is not None:
                for scores in columns:
                    scores[is_null] = np.nan
        return columns

    def _score_batch(
        self, a: Strings, b: Strings, names: Sequence[str], shortcut: Shortcut | None
    ) -> list[Array]:
        if shortcut and (scores := shortcut.formula(a, b)) is not None:
            return [METHODS[names[0]].settled(scores, lambda: self._pairs(a, b, names).equal)]
        pairs = self._pairs(a, b, names)
        return [METHODS[name].score(pairs) for name in names]

    def _pairs(self, a: Strings, b: Strings, names: Sequence[str]) -> PairBatch:
        sides = sides_of(np.arange(a.size), np.arange(a.size, a.size + b.size))
        strings = Strings.join(a, b)
        if a.size == b.size:  # With the texts in the order of the sides, nothing need be copied.
            strings, sides = strings.take(sides), np.arange(len(sides))
        return PairBatch(self.analyse(strings), sides, names)

    def _shortcut(self, names: Sequence[str]) -> Shortcut | None:
        return METHODS[names[0]].shortcut if len(names) == 1 and self._is_plain else None

    @cached_property
    def _supported(self) -> list[str]:
        return registry.supported(self.parts)

    @cached_property
    def _is_plain(self) -> bool:
        return self.options == Options() and "word_vectors" not in self.parts.sources

    def __repr__(self) -> str:
        return f"Model({self.path or 'built in'}, {self.options})"


def _paired(texts_a: Any, texts_b: Any) -> tuple[Texts, Texts]:
    """Every method is symmetric, so a lone text can always go first."""
    if isinstance(texts_b, str):
        texts_a, texts_b = texts_b, texts_a
    if isinstance(texts_a, str):
        return as_texts([texts_a]), as_texts(texts_b)
    first, second = as_texts(texts_a), as_texts(texts_b)
    if first.strings.size != second.strings.size:
        raise StsError(
            f"There are {first.strings.size} first texts and {second.strings.size} second texts."
        )
    return first, second


def _in_batches(
    work: Callable[[Strings, Strings], Result], first: Strings, second: Strings, size: int
) -> Iterable[Result]:
    """A lone first text is in every pair."""
    count = len(second.starts)
    is_lone = len(first.starts) != count
    first_bytes = len(first.data) * (count if is_lone else 1)
    if first_bytes + len(second.data) + _ROW_BYTES * count < size:
        return [work(first, second)]
    runs = _runs(first.lengths + second.lengths, size)
    return _each(lambda r: work(first if is_lone else first.window(r), second.window(r)), runs)


def _runs(lengths: Array, size: int) -> list[slice]:
    """There is always one, so that no texts give results of the right shape."""
    return list(runs_of_size(lengths + _ROW_BYTES, size)) or [slice(None)]


def _each(work: Callable[[slice], Result], runs: list[slice]) -> Iterable[Result]:
    return map(work, runs) if len(runs) == 1 else map_in_order(work, runs)


def _joined(arrays: Iterable[Array]) -> Array:
    first, *others = arrays
    return np.concatenate([first, *others]) if others else first
