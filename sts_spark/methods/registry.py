"""What each method is. One spelling serves the command line, Python, SQL and the output column."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sts_spark.analysis import plain_sums
from sts_spark.analysis.aligner.stages import aligned
from sts_spark.analysis.pairs import PairBatch
from sts_spark.analysis.texts import TextBatch
from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel
from sts_spark.kernels.strings import Strings
from sts_spark.methods import asobek, baseline, bit, transformer
from sts_spark.methods.blend import alignment_stats
from sts_spark.methods.blend import score as blend
from sts_spark.model.options import NEURAL_OPTIONS, Options
from sts_spark.model.parts import BLEND_INPUTS, Parts, missing
from sts_spark.text.units import NGRAM_UNITS

DEFAULT = "blend"
_ALIGNED_BYTES = 400_000


class Shortcut(NamedTuple):
    """A quicker way to the same results, with the built-in parts and no options. It may decline."""

    formula: Callable[[Strings, Strings], Array | None]
    embed: Callable[[Strings], Array | None]
    batch_bytes: int


class Method(NamedTuple):
    formula: Callable[[PairBatch], Array]
    """NaN where it has nothing to compare."""
    parts: tuple[str, ...] = ()
    lowest: float = 0.0
    highest: float = 1.0
    embed: Callable[[TextBatch], Array] | None = None
    """The unit vectors whose dot product is the score, if there are such."""
    as_seen: Callable[[PairBatch], PairBatch] = lambda pairs: pairs
    """The pairs as the method analyses them."""
    word_weights: Callable[[PairBatch], Array] | None = None
    """For the tokens of each side, as seen."""
    features: Callable[[PairBatch], dict[str, Array]] | None = None
    """What a supervised method is fitted on."""
    options: tuple[str, ...] = ()
    """Those that it heeds."""
    shortcut: Shortcut | None = None
    aligns: bool = False
    batch_bytes: int = 1_000_000
    """Of text. More spreads the cost of a call over more tokens; less stays in the cache."""

    @property
    def is_supervised(self) -> bool:
        return self.features is not None

    @property
    def is_neural(self) -> bool:
        return "transformer" in self.parts

    def score(self, pairs: PairBatch) -> Array:
        return self.settled(self.formula(pairs).copy(), lambda: pairs.equal)

    def settled(self, scores: Array, are_equal: Callable[[], Array]) -> Array:
        """In place. Where there was nothing to compare, only equal texts are alike."""
        if _clip(scores, self.lowest, self.highest):
            undefined = np.isnan(scores)
            scores[undefined] = self.highest * are_equal()[undefined]
        return scores


def _summing(weighting: bit.Weighting, shown: bit.Weighting, *parts: str) -> Method:
    def word_weights(pairs: PairBatch) -> Array:
        has_vector = bit.token_inverse_norms(pairs.texts) > 0
        return pairs.by_side(shown(pairs.texts) * has_vector).values

    return Method(
        lambda pairs: bit.summed_cosine(pairs, weighting),
        ("word_vectors", *parts),
        lowest=-1.0,
        embed=partial(bit.summed_vectors, weighting=weighting),
        word_weights=word_weights,
        options=("spelling", "stop_words", "weights", *("senses", "parse") * ("concepts" in parts)),
    )


def _aligning(formula: Callable[[PairBatch], Array], counted: Callable[[Array], Array]) -> Method:
    return Method(
        formula,
        ("paraphrases",),
        word_weights=lambda pairs: counted(aligned(pairs).values),
        options=("spelling", "stop_words", "parse"),
        aligns=True,
        batch_bytes=_ALIGNED_BYTES,
    )


def _ngram_runs(unit: str, n: int) -> dict[str, Method]:
    concat = Method(
        partial(asobek.concatenated_cosine, n=n),
        (f"{unit}_vectors",),
        options=("weights",),
        batch_bytes=250_000,
    )

    def summing(run: str) -> Method:
        return concat._replace(
            formula=partial(asobek.summed_cosine, n=n, run=run),
            lowest=-1.0,
            embed=partial(asobek.summed_vectors, n=n, run=run),
        )

    return {f"{unit}_sum": summing("sum"), f"{unit}_concat": concat, f"{unit}_set": summing("set")}


def _blend(name: str, *parts: str) -> Method:
    def features(pairs: PairBatch) -> dict[str, Array]:
        return dict(zip(pairs.texts.parts[name].names, blend.inputs(pairs, name).T, strict=True))

    return Method(
        partial(blend.blend, name=name),
        (name, *(f"{name}_{part}" for part in BLEND_INPUTS), *parts),
        highest=blend.BLENDS[name].highest,
        options=NEURAL_OPTIONS if parts else (),
        as_seen=lambda pairs: blend.as_seen(pairs, name),
        word_weights=alignment_stats.token_weights,
        features=features,
        aligns=True,
        batch_bytes=_ALIGNED_BYTES,
    )


METHODS = {
    "baseline": Method(baseline.baseline),
    "word_sum": _summing(bit.equal_weights, bit.equal_weights)._replace(
        shortcut=Shortcut(plain_sums.cosines, plain_sums.unit_vectors, plain_sums.RUN_BYTES)
    ),
    "word_ic": _summing(bit.ic_weights, bit.ic_weights, "concepts"),
    "word_ic_unit": _summing(bit.scaled_unit_ic_weights, bit.unit_ic_weights, "concepts"),
    "align": _aligning(bit.align, bit.content_words),
    "align_lccw": _aligning(bit.align_lccw, bit.open_class_words),
    **{k: run for unit, n in NGRAM_UNITS.items() for k, run in _ngram_runs(unit, n).items()},
    "blend": _blend("blend"),
    "same": _blend("same"),
    "transformer": Method(
        transformer.sentence_cosine,
        ("transformer",),
        -1.0,
        embed=transformer.sentence_vectors,
        options=NEURAL_OPTIONS,
    ),
    "blend_neural": _blend("blend_neural", "transformer"),
}


def supported(parts: Parts) -> list[str]:
    """Those that have their parts. The neural ones download a model, so they run only by name."""
    return [n for n, m in METHODS.items() if not m.is_neural and all(p in parts for p in m.parts)]


def resolve(names: str | Iterable[str], parts: Parts) -> list[str]:
    """Check names, given as a list or joined by commas, and expand `all`."""
    chosen: list[str] = []
    for name in listed(names):
        chosen += supported(parts) if name == "all" else [name]
    for name in chosen or [""]:
        if name not in METHODS:
            raise StsError(f"Unknown method {name!r}. Choose from: {', '.join(METHODS)}, all.")
        for part in METHODS[name].parts:
            if part not in parts:
                raise missing(part, name)
    return list(dict.fromkeys(chosen))


def resolve_one(name: str, parts: Parts) -> str:
    names = resolve(name, parts)
    if len(names) > 1:
        raise StsError(
            f"Give one method here, not {name!r}. To score with several, use score_many."
        )
    return names[0]


def resolve_embedder(name: str, parts: Parts) -> str:
    name = resolve_one(name, parts)
    if METHODS[name].embed is None:
        able = ", ".join(name for name, method in METHODS.items() if method.embed)
        raise StsError(f"{name} is not a cosine of one short vector a text. Use: {able}.")
    return name


def refuse_unused(options: Options, names: Sequence[str]) -> None:
    for option, default in vars(Options()).items():
        users = [name for name, method in METHODS.items() if option in method.options]
        if getattr(options, option) != default and not set(users) & set(names):
            raise StsError(
                f"--{option.replace('_', '-')} has no effect on {', '.join(names) or 'this job'}. "
                f"Leave it out, or choose a --method that uses it: {', '.join(users)}."
            )


def listed(names: str | Iterable[str]) -> list[str]:
    if isinstance(names, str):
        return [name.strip() for name in names.split(",")]
    given = list(names) if isinstance(names, Iterable) else [None]
    if all(isinstance(name, str) for name in given):
        return [str(name).strip() for name in given]
    raise StsError(f"Methods are given by name, or as a list of names, and not as {names!r}.")


@kernel
def _clip(scores: Array, lowest: float, highest: float) -> int:
    """Returns how many are NaN."""
    undefined = 0
    for i, score in enumerate(scores):
        if score != score:
            undefined += 1
        else:
            scores[i] = min(max(score, lowest), highest)
    return undefined
