"""The SQL that must run on every kind of session."""

import numpy as np
import pytest
from pyspark.sql import functions as F

import sts_spark


def check_queries(spark, pairs, model):
    assert "sts_embed" in sts_spark.register(spark, model, ["blend", "word_sum"])
    pairs.createOrReplaceTempView("pairs")
    ids, a, b = zip(*pairs.select("id", "a", "b").collect(), strict=True)
    scores = model.score(a, b)
    ((mean, close, best),) = spark.sql(
        "SELECT AVG(sts_blend(a, b)), count_if(sts_blend(a, b) > 2), max_by(id, sts_blend(a, b)) "
        "FROM pairs"
    ).collect()
    assert (mean, close) == (pytest.approx(scores.mean()), (scores > 2).sum())
    assert scores[ids.index(best)] == scores.max()

    joined = spark.sql("SELECT 1 FROM pairs x JOIN pairs y ON sts_word_sum(x.a, y.b) > 0.6")
    assert joined.count() == sum((model.score(text, b, "word_sum") > 0.6).sum() for text in a)
    assert pairs.agg(F.max(sts_spark.similarity("a", "b", model=model))).first()[0] == scores.max()

    text, vector = spark.sql("SELECT a, sts_embed(a) FROM pairs").first()
    np.testing.assert_array_equal(vector, model.embed([text])[0])
