"""Which transformer a model uses, and the `blend_neural` that goes with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.records import to_arrays
from sts_spark.model.neural.fetching import REVISIONS, full_name, sentence_source
from sts_spark.model.options import MINILM, Options
from sts_spark.model.regression import Regression, builtin_regression, regression_digest

NEURAL_BLEND = "blend_neural"


@dataclass(frozen=True)
class NeuralFit:
    """A folder's own fit, or else the built-in one for the transformer."""

    transformer: str
    stored: Any = None

    @property
    def record(self) -> Regression:
        self._check()
        return self.stored.record if self.stored else builtin_regression(fit_name(self.transformer))

    @property
    def digest(self) -> str:
        self._check()
        return self.stored.digest if self.stored else regression_digest(fit_name(self.transformer))

    def arrays(self) -> dict[str, Array]:
        return to_arrays(self.record)

    def _check(self) -> None:
        fitted = [_fitted_with(self.stored)] if self.stored else list(REVISIONS)
        if self.transformer not in fitted:
            raise StsError(
                f"{NEURAL_BLEND} is fitted for {', '.join(fitted)}. For {self.transformer}, run: "
                f"sts-spark fit PAIRS --method {NEURAL_BLEND} --transformer {self.transformer} "
                "--model DIR"
            )


def fit_name(transformer: str) -> str:
    return f"{NEURAL_BLEND}-{transformer.rpartition('/')[2]}"


def neural_sources(sources: Mapping[str, Any], options: Options) -> dict[str, Any]:
    """With no other named, a folder's transformer is the one that its blend was fitted with."""
    fit, name = sources.get(NEURAL_BLEND), full_name(options.transformer)
    stored = fit.stored if isinstance(fit, NeuralFit) else fit
    if stored and options.transformer == MINILM:
        name = _fitted_with(stored)
    source = sentence_source(name, options.full_precision)
    return {"transformer": source, NEURAL_BLEND: NeuralFit(name, stored)}


def _fitted_with(stored: Any) -> str:
    return str(stored.facts.get("transformer", MINILM))
