"""A supervised method's score: its regression, and the cases that need none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sts_spark.analysis.aligner.stages import aligned
from sts_spark.analysis.canonical import canonical
from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import TextBatch, cached_per_batch
from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.kernels.ragged import Ragged
from sts_spark.methods.blend.features import (
    CONFLICTS,
    FEATURES,
    NEURAL,
    ORDER,
    SHARED,
    is_canonical,
    measure,
)
from sts_spark.model.options import Options
from sts_spark.model.parts import BLEND_INPUTS, Parts
from sts_spark.model.regression import Regression, logistic

_PLAIN = Options()


class Blend(NamedTuple):
    highest: float
    features: Sequence[str]
    """What a new built-in fit uses."""
    conflict_factor: float = 1.0
    """A conflict leaves this much of the score, however much else agrees."""

    def predict(self, fitted: Regression, features: Array) -> Array:
        """A fit on the texts as written, as older folders hold, gives its scores directly."""
        if not is_canonical(fitted.names):
            return fitted.predict(features)
        scores = self.highest * logistic(fitted.predict(features))
        if self.conflict_factor < 1:
            scores[features[:, fitted.names.index("conflict")] > 0] *= self.conflict_factor
        return scores


_IDLE = ("canonical_specificity", "canonical_missed_mass", "canonical_stray_numbers_most")
_GRADED = [name for name in (*SHARED.names, *CONFLICTS.names) if name not in _IDLE]
BLENDS = {
    "blend": Blend(5.0, _GRADED),
    "blend_neural": Blend(5.0, [*_GRADED, *NEURAL.names]),
    "same": Blend(1.0, [*SHARED.names, *CONFLICTS.names, *ORDER.names], conflict_factor=0.3),
}


def blend(pairs: PairBatch, name: str) -> Array:
    scores = BLENDS[name].predict(pairs.texts.parts[name], inputs(pairs, name))
    _settle_plain_cases(aligned(as_seen(pairs, name)), BLENDS[name].highest, scores)
    return scores


def inputs(pairs: PairBatch, name: str) -> Array:
    names = pairs.texts.parts[name].names
    if unknown := set(names).difference(FEATURES):
        raise StsError(f"The model's {name} uses the unknown feature {min(unknown)!r}. Refit it.")
    return measure(as_fitted(pairs, name), names)


def as_seen(pairs: PairBatch, name: str) -> PairBatch:
    """The pairs whose tokens the features come from."""
    fitted = as_fitted(pairs, name)
    return canonical(fitted) if is_canonical(pairs.texts.parts[name].names) else fitted


def as_fitted(pairs: PairBatch, name: str) -> PairBatch:
    """The same pairs with the parts that the blend was fitted on, and with no options."""
    texts = pairs.texts
    sources = texts.parts.sources
    is_same = all(sources.get(part) is sources.get(f"{name}_{part}") for part in BLEND_INPUTS)
    return pairs if is_same and texts.options == _PLAIN else _with_fitted_parts(pairs, name)


@cached_per_batch
def _with_fitted_parts(pairs: PairBatch, name: str) -> PairBatch:
    texts, sources = pairs.texts, pairs.texts.parts.sources
    stored = {part: f"{name}_{part}" for part in BLEND_INPUTS} | {"transformer": "transformer"}
    parts = Parts({part: sources[own] for part, own in stored.items() if own in sources})
    return pairs.on(TextBatch(texts.strings, parts, _PLAIN, None, texts.given_vectors))


@inline
def _has_words(tokens: Array) -> bool:
    for token in tokens:  # noqa: SIM110
        if token.is_word:
            return True
    return False


@inline
def _say_the_same(a: Array, b: Array) -> bool:
    """Whether the texts differ at most in letter case, spacing, quotes and sentence marks."""
    i = j = 0
    while True:
        while i < len(a) and a[i].is_idle:
            i += 1
        while j < len(b) and b[j].is_idle:
            j += 1
        if i == len(a) or j == len(b) or a[i].form != b[j].form:
            return i == len(a) and j == len(b)
        i += 1
        j += 1


@kernel
def _settle_plain_cases(sides: Ragged, highest: float, scores: Array) -> None:
    tokens, offsets = sides
    for pair in range(len(scores)):
        a = tokens[offsets[2 * pair] : offsets[2 * pair + 1]]
        b = tokens[offsets[2 * pair + 1] : offsets[2 * pair + 2]]
        if not (_has_words(a) and _has_words(b)):
            scores[pair] = np.nan
        elif _say_the_same(a, b):
            scores[pair] = highest
