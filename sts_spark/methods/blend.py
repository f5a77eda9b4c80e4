"""The blends: a small regression from features to the task's scale of 0 to 5."""

from collections.abc import Iterable

import numpy as np

from sts_spark.compiled import Array
from sts_spark.methods.accounts import accounts
from sts_spark.methods.batch import Batch, shared
from sts_spark.methods.features import FEATURES
from sts_spark.model.parts import BLEND_INPUTS, Parts
from sts_spark.options import MINILM, Options
from sts_spark.text.index import Index
from sts_spark.text.ragged import Ragged, look_up
from sts_spark.text.strings import Strings

_IDLE_MARKS = Index.of(Strings.of(".,;:!?\"'\u2018\u201c\u201d"))


def blend(batch: Batch, name: str) -> Array:
    fitted = as_fitted(batch, name)
    scores = batch.parts[name].predict(np.stack(list(inputs(batch, name).values())))
    return np.where(
        accounts(fitted)["words"].all(axis=0), np.where(_say_the_same(fitted), 5, scores), np.nan
    )


def _say_the_same(batch: Batch) -> Array:
    """Whether the texts differ at most in letter case, spacing, quotes and sentence marks."""
    ids = batch.tokens.ids
    places, offsets = batch.tokens.by_text(ids).places(look_up(~batch.is_one_of(_IDLE_MARKS), ids))
    rows = np.flatnonzero(np.equal(*batch.sides(np.diff(offsets))))
    words = Ragged(places, offsets).take(np.concatenate([rows, rows + batch.size]))
    first, second = np.split(batch.tokens.lower_keys[ids[words.values]], 2)
    are_same = np.zeros(batch.size, np.bool_)
    are_same[rows] = Ragged(first != second, words.offsets[: len(rows) + 1]).sums() == 0
    return are_same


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
