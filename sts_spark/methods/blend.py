"""The blends: a small regression from features to the task's scale of 0 to 5."""

from collections.abc import Iterable

import numpy as np

from sts_spark.compiled import Array
from sts_spark.methods.batch import Batch, shared
from sts_spark.methods.features import FEATURES, both_have, content, token_weights
from sts_spark.model.parts import BLEND_INPUTS, Parts
from sts_spark.options import MINILM, Options


def blend(batch: Batch, name: str) -> Array:
    """A text of stop words alone leaves most features blank, so there the cosine stands."""
    seen, fitted = inputs(batch, name), as_fitted(batch, name)
    predicted = batch.parts[name].predict(np.stack(list(seen.values())))
    cosine = seen.get("transformer", seen["plain_cosine"])
    scores = np.where(both_have(fitted, content(fitted)), predicted, 5 * cosine)
    return np.where(both_have(fitted, token_weights(fitted)) & ~batch.equal, scores, np.nan)


def inputs(batch: Batch, name: str) -> dict[str, Array]:
    return measure(as_fitted(batch, name), batch.parts[name].features.to_list())


def measure(batch: Batch, names: Iterable[str]) -> dict[str, Array]:
    with np.errstate(invalid="ignore", divide="ignore"):
        return {name: np.nan_to_num(FEATURES[name](batch).astype(np.float64)) for name in names}


def feature_names(name: str) -> list[str]:
    """What a new fit of this blend uses."""
    return [feature for feature in FEATURES if feature != "transformer" or name == "blend_neural"]


def as_fitted(batch: Batch, name: str) -> Batch:
    """The same texts with the parts that the blend was fitted on, and with no options."""
    sources = batch.parts.sources
    is_same = all(sources.get(part) is sources.get(f"{name}_{part}") for part in BLEND_INPUTS)
    return batch if is_same and batch.options == Options() else _with_fitted_parts(batch, name)


@shared
def _with_fitted_parts(batch: Batch, name: str) -> Batch:
    names = {MINILM: MINILM} | {part: f"{name}_{part}" for part in BLEND_INPUTS}
    sources = batch.parts.sources
    parts = {part: sources[stored] for part, stored in names.items() if stored in sources}
    return Batch(batch.texts, Parts(parts), Options())
