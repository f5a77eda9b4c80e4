"""Every method by name. One spelling serves the command line, Python, SQL and the output column."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.methods import alignment, baseline, blend, ngram_vectors, transformer, word_vectors
from sts_spark.methods.batch import Batch
from sts_spark.model.parts import BLEND_INPUTS, Parts, missing
from sts_spark.units import NGRAM_UNITS

DEFAULT = "blend"


class Method(NamedTuple):
    formula: Callable[[Batch], Array]
    """NaN where it has nothing to compare."""
    parts: tuple[str, ...] = ()
    lowest: float = 0.0
    highest: float = 1.0
    is_supervised: bool = False
    is_neural: bool = False
    batch_bytes: int = 4_000_000
    """Of text. More spreads the work on each type over more tokens; less stays in the cache."""

    def score(self, batch: Batch) -> Array:
        with np.errstate(invalid="ignore", divide="ignore"):
            scores = np.clip(self.formula(batch), self.lowest, self.highest)  # For rounding only.
        undefined = np.isnan(scores)
        if undefined.any():
            scores[undefined] = self.highest * batch.equal[undefined]
        return scores


def _blend_parts(name: str) -> tuple[str, ...]:
    return (name, *(f"{name}_{part}" for part in BLEND_INPUTS))


METHODS = {
    "baseline": Method(baseline.baseline),
    "word_sum": Method(word_vectors.word_sum, ("word_vectors",), -1),
    "word_ic": Method(word_vectors.word_ic, ("word_vectors", "concepts"), -1),
    "word_ic_unit": Method(word_vectors.word_ic_unit, ("word_vectors", "concepts"), -1),
    "align": Method(alignment.align, ("paraphrases",)),
    "align_lccw": Method(alignment.align_lccw, ("paraphrases",)),
    **{
        f"{unit}_{name}": Method(
            partial(formula, n=n), (f"{unit}_vectors",), lowest, batch_bytes=250_000
        )
        for unit, n in NGRAM_UNITS.items()
        for name, formula, lowest in (
            ("sum", ngram_vectors.char_sum, -1),
            ("concat", ngram_vectors.char_concat, 0),
            ("set", ngram_vectors.char_set, -1),
        )
    },
    "blend": Method(
        partial(blend.blend, name="blend"), _blend_parts("blend"), 0, 5, is_supervised=True
    ),
    "transformer": Method(transformer.transformer, (), -1, is_neural=True),
    "blend_neural": Method(
        partial(blend.blend, name="blend_neural"),
        _blend_parts("blend_neural"),
        0,
        5,
        True,
        is_neural=True,
    ),
}


def supported(parts: Parts) -> list[str]:
    """Those that have their parts. The neural ones download a model, so they run only by name."""
    return [n for n, m in METHODS.items() if not m.is_neural and all(p in parts for p in m.parts)]


def resolve(names: str | Iterable[str], parts: Parts) -> list[str]:
    """Check names, given as a list or joined by commas, and expand `all`."""
    listed = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    chosen = [one for name in listed for one in (supported(parts) if name == "all" else [name])]
    for name in chosen or [""]:
        if name not in METHODS:
            raise StsError(f"Unknown method {name!r}. Choose from: {', '.join(METHODS)}, all.")
        for part in METHODS[name].parts:
            if part not in parts:
                raise missing(part, name)
    return list(dict.fromkeys(chosen))
