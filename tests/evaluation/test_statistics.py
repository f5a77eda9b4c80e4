import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

import sts_spark
from sts_spark.evaluation import rated
from sts_spark.evaluation.bootstrap import resampled_correlations
from sts_spark.evaluation.rated import RatedPairs, Sample


def test_the_bootstrap_spread_is_scipys():
    rng = np.random.default_rng(0)
    gold = rng.integers(0, 6, 200).astype(float)
    scores = gold + rng.normal(0, 2, 200)
    ours = resampled_correlations(gold, scores[None])[1:, 0].std(axis=0)
    draws = rng.integers(200, size=(600, 200))
    theirs = [
        np.std([f(gold[d], scores[d]).statistic for d in draws])
        for f in (stats.pearsonr, stats.spearmanr)
    ]
    np.testing.assert_allclose(ours, theirs, rtol=0.12)


def test_a_large_dataset_keeps_its_exact_pearson_and_says_it_was_sampled(monkeypatch):
    monkeypatch.setattr(rated, "SAMPLE_PAIRS", 500)
    exact = pd.DataFrame({"gold": np.arange(5000) % 50, "align": np.arange(5000) % 100})
    (row,) = sts_spark.evaluate(exact).itertuples()
    assert row.sampled
    assert row.pearson == pytest.approx(exact.corr().iloc[0, 1])
    assert 0 < abs(row.spearman - exact.corr("spearman").iloc[0, 1]) < 0.1


def test_summaries_merge_to_that_of_the_whole(monkeypatch):
    monkeypatch.setattr(rated, "SAMPLE_PAIRS", 50)
    rng = np.random.default_rng(0)
    every, names = (
        Sample(np.arange(900), 1e6 + rng.random(900), rng.random((2, 900))),
        pa.array(["x"] * 900),
    )
    every.scores[0, :200] = np.nan
    merged = RatedPairs()
    for rows in reversed(np.array_split(np.arange(900), 9)):
        merged.merged(RatedPairs.of(names.take(rows), every.take(rows)))
    expected = [
        stats.pearsonr(every.gold[k:], every.scores[m, k:]).statistic
        for m, k in enumerate((200, 0))
    ]
    np.testing.assert_allclose(merged["x"].moments.pearson, expected, atol=1e-8)
    assert (
        merged["x"].sample.positions.tolist()
        == RatedPairs.of(names, every)["x"].sample.positions.tolist()
    )
