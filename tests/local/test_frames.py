import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import sts_spark
from sts_spark import Model, StsError
from tests import invented

A, B, GOLD = map(list, zip(*invented.rated(30), strict=True))
COLUMNS = {"a": [*A, None], "b": [*B, "x"], "gold": [*GOLD, 1.0]}
KINDS = [
    lambda columns: pd.DataFrame(columns).set_axis([7] * len(columns["a"])),
    pl.DataFrame,
    pa.table,
]


def as_lists(frame):
    return pa.table(
        frame.reset_index(drop=True) if isinstance(frame, pd.DataFrame) else frame
    ).to_pydict()


@pytest.mark.parametrize("kind", KINDS)
def test_a_frame_comes_back_as_the_same_kind_with_real_nulls(kind):
    frame, expected = kind(COLUMNS), Model.load().score(A, B, "align")
    scored = sts_spark.score(frame, "a", "b", ["align", "word_sum"])
    results = sts_spark.evaluate(scored, methods="align")
    assert type(frame) is type(scored) is type(results)
    assert as_lists(frame) == COLUMNS
    assert as_lists(scored)["align"] == [*expected, None]
    assert as_lists(results)["pairs"] == [30]
    assert as_lists(results)["pearson"] == pytest.approx([stats.pearsonr(expected, GOLD).statistic])


def test_numbers_among_texts_are_scored_as_written_and_other_columns_left_alone():
    frame = pd.DataFrame({"a": ["x", 42, np.nan], "b": [1, 42, 3], "any": [object()] * 3})
    assert sts_spark.score(frame, "a", "b", "baseline")["baseline"].tolist()[:2] == [0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sts_spark.score(COLUMNS, "a", "b"), "got a dict"),
        (lambda: sts_spark.score(pl.LazyFrame(COLUMNS), "a", "b"), "Collect"),
        (lambda: sts_spark.score(pa.table(COLUMNS), "a", "c"), "no column 'c'"),
        (lambda: sts_spark.score(pa.table(COLUMNS), "a", "b", model="model/"), "Model.load"),
        (lambda: sts_spark.score(pa.table({"Blend": [1], "a": ["x"]}), "a", "a"), "already"),
        (lambda: sts_spark.evaluate(pa.table(COLUMNS)), "No column of scores"),
        (lambda: sts_spark.evaluate(pa.table(COLUMNS), methods="a"), "does not hold numbers"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(StsError, match=message):
        call()
