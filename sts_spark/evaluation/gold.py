"""Gold scores as numbers, however they were written."""

import math
from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.io.tables import cells
from sts_spark.io.tables.batch import Batch
from sts_spark.io.tables.headers import MISSING, NUMBER
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.string_table import intern

_WORDS = dict.fromkeys(("true", "yes", "y"), 1.0) | dict.fromkeys(("false", "no", "n"), 0.0)
_LARGEST = 1e100


def gold_numbers(
    written: pa.Array, place: Callable[[int], str], positive: Collection[str]
) -> Array:
    """NaN for an unrated pair. With `positive` labels, those are 1 and all others 0."""
    labels, ids = intern(cells.as_strings(cells.as_text(written)))
    wanted = {label.strip().lower() for label in positive}
    numbers = np.empty(labels.size)
    for label_id, label in enumerate(labels.to_list()):
        number = _number(label.strip().lower(), wanted)
        if number is None:
            raise StsError(
                f"{place(int(np.argmax(ids == label_id)))}: the gold score {label[:40]!r} is not a "
                "number, yes or no. Name the label that means yes with --positive, or leave the "
                "score blank for a pair that is not rated."
            )
        numbers[label_id] = number
    return numbers[ids]


def rated_rows(batch: Batch, positive: Collection[str]) -> tuple[Batch, Array]:
    """Those with a gold score, less any with two empty texts, as a spreadsheet's total has."""
    has_text = np.any([cells.as_strings(text).lengths > 0 for text in batch.texts], axis=0)
    batch = batch if has_text.all() else batch.take(np.flatnonzero(has_text))
    gold = gold_numbers(
        batch.others["gold"], lambda row: f"{batch.place} {batch.lines[row]}", positive
    )
    rows = np.flatnonzero(~np.isnan(gold))
    return (batch, gold) if len(rows) == batch.size else (batch.take(rows), gold[rows])


def _number(label: str, positive: Collection[str]) -> float | None:
    if label in MISSING and label not in positive:
        return math.nan
    if positive:
        return float(label in positive)
    if NUMBER.fullmatch(label) and abs(number := float(label.replace(",", "."))) < _LARGEST:
        return number
    return _WORDS.get(label)
