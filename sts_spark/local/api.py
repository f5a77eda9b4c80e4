"""The public functions, for pandas, Polars and Arrow tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sts_spark.evaluation import correlation
from sts_spark.evaluation.rated import Question, RatedPairs
from sts_spark.io.tables import cells
from sts_spark.io.tables.table import check_free
from sts_spark.local.frames import as_frame
from sts_spark.methods.scorer import Model
from sts_spark.training import rated_sample as samples


def score(table: Any, a: Any, b: Any, names: Sequence[str], model: Model) -> Any:
    frame = as_frame(table)
    check_free(list(map(str, frame.names)), names)
    scores = model.score_many(frame.text(a), frame.text(b), names)
    return frame.adding({name: cells.of_numbers(column) for name, column in scores.items()})


def evaluate(table: Any, asked: Question) -> Any:
    frame = as_frame(table)
    asked = asked.about(frame.names)
    columns = {name: frame.column(name) for name in asked.columns}
    rated = RatedPairs.of_columns(columns, np.arange(len(frame)), asked)
    return frame.of_table(correlation.as_table(rated, asked))


def rated_sample(table: Any, names: Sequence[Any], positive: Sequence[str]) -> samples.Sample:
    frame, (a, b, gold) = as_frame(table), names
    return samples.of_columns(frame.text(a), frame.text(b), frame.column(gold), positive)
