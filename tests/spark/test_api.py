from pathlib import Path

import numpy as np
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.sql import functions as F
from scipy import stats

import sts_spark
from sts_spark import StsError
from sts_spark.spark import shipping
from tests import invented
from tests.spark.queries import check_queries

ROWS = [(i, *row, f"set{i % 3}") for i, row in enumerate(invented.rated(90))]
_, A, B, GOLD, _ = map(list, zip(*ROWS, strict=True))


@pytest.fixture(scope="module")
def pairs(spark):
    return spark.createDataFrame(ROWS, "id int, a string, b string, gold double, dataset string")


def column(frame, name):
    return [row[name] for row in sorted(frame.collect())]


@pytest.mark.parametrize("partitions", [1, 7])
def test_spark_gives_the_scores_of_the_model_in_any_partitioning(pairs, model, partitions):
    scored = (
        sts_spark.score(pairs.repartition(partitions), "a", "b", "all", model)
        .toPandas()
        .sort_values("id")
    )
    assert list(scored.columns) == pairs.columns + model.methods
    for name, expected in model.score_many(A, B, "all").items():
        np.testing.assert_allclose(scored[name], expected, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("methods", [["align"], ["align", "baseline"]])
def test_a_null_text_scores_null(spark, methods):
    rows = spark.createDataFrame(
        [(1, None, "a"), (2, "dog", "dog")], "id int, `a.x` string, b string"
    )
    assert column(sts_spark.score(rows, "a.x", F.col("b"), methods), "align") == [None, 1]


def test_expressions_sql_and_pipelines_agree(spark, pairs, model, model_path, tmp_path):
    before, expected = (
        spark.conf.getAll if hasattr(spark.conf, "getAll") else None,
        model.score(A, B, "word_sum"),
    )
    assert "sts_word_sum" in sts_spark.register(spark, model)
    stage = sts_spark.Similarity(
        inputCols=["a", "b"], outputCol="word_sum", method="word_sum", modelPath=model_path
    )
    Pipeline(stages=[stage]).fit(pairs).save(str(tmp_path / "pipeline"))
    for scored in (
        pairs.select("id", sts_spark.similarity("a", "b", "word_sum", model)),
        spark.sql("SELECT id, sts_word_sum(a, b) AS word_sum FROM {pairs}", pairs=pairs),
        PipelineModel.load(str(tmp_path / "pipeline")).transform(pairs),
    ):
        np.testing.assert_allclose(column(scored, "word_sum"), expected, atol=1e-6)
    assert before is None or spark.conf.getAll == before


def test_scores_can_be_aggregated_and_joined_on(spark, pairs, model):
    check_queries(spark, pairs, model)


def test_a_filter_does_not_score_twice(pairs):
    for scored in (
        sts_spark.score(pairs, "a", "b", ["align"]),
        sts_spark.score(pairs, "a", "b", ["align", "baseline"]),
        sts_spark.Similarity(inputCols=["a", "b"], outputCol="align").transform(pairs),
    ):
        plan = scored.where("align > 0.5")._jdf.queryExecution().executedPlan().toString()
        assert plan.count("ArrowEvalPython") == 1


def test_scoring_is_lazy_and_a_part_is_broadcast_once(spark, pairs, model):
    sts_spark.score(pairs, "a", "b", ["word_sum"], model)
    sent = dict(shipping._sent[spark.sparkContext].parts)
    sts_spark.score(
        pairs.withColumn("a", F.raise_error("ran").cast("string")), "a", "b", ["word_ic"], model
    )
    assert shipping._sent[spark.sparkContext].parts == sent


def test_a_stream_is_scored(spark, pairs, model, tmp_path):
    pairs.write.parquet(str(tmp_path / "in"))
    stream = spark.readStream.schema(pairs.schema).parquet(str(tmp_path / "in"))
    writer = sts_spark.score(stream, "a", "b", ["word_sum", "align"], model).writeStream.trigger(
        availableNow=True
    )
    writer.start(
        str(tmp_path / "out"), checkpointLocation=str(tmp_path / "state")
    ).awaitTermination()
    np.testing.assert_allclose(
        column(spark.read.parquet(str(tmp_path / "out")), "align"), model.score(A, B, "align")
    )


def test_a_column_is_never_replaced(pairs):
    with pytest.raises(StsError, match="already have a column 'Align'"):
        sts_spark.score(pairs.withColumn("Align", F.lit(1)), "a", "b", ["align"])


def test_correlations_are_scipys_and_skip_nulls(pairs):
    holed = pairs.withColumn("gold", F.when(F.col("id") != 5, F.col("gold")))
    holed = holed.withColumn("a", F.when(F.col("id") != 6, F.col("a")))
    scored = sts_spark.score(holed, "a", "b", ["baseline", "align"])
    table, results = (
        scored.toPandas().dropna(),
        sts_spark.evaluate(scored, gold="gold", by="dataset").collect(),
    )
    assert len(results) == 6
    for row in results:
        x, y = table[table["dataset"] == row.dataset][["gold", row.method]].to_numpy().T
        assert row.pairs == len(x)
        assert row.pearson == pytest.approx(stats.pearsonr(x, y).statistic, abs=1e-9)
        assert row.spearman == pytest.approx(stats.spearmanr(x, y).statistic, abs=1e-9)
        assert row.pearson_low < row.pearson < row.pearson_high


def test_a_constant_score_has_no_correlation(pairs):
    (row,) = sts_spark.evaluate(
        pairs.drop("dataset").withColumn("mine", F.lit(0.1)), methods=["mine"]
    ).collect()
    assert (row.dataset, row.pairs, row.pearson, row.spearman, row.pearson_low) == (
        "all",
        90,
        None,
        None,
        None,
    )


def test_a_pipeline_saved_by_the_first_release_loads_and_scores(spark):
    saved = PipelineModel.load(
        str(Path(__file__).parents[1] / "fixtures" / "format-1" / "pipeline")
    )
    rows = spark.createDataFrame([("a beutiful invoice", "beautiful"), ("cats", "sky")], ["a", "b"])
    assert column(saved.transform(rows), "alike") == [1, 0]
    assert type(saved.stages[0]).__module__ == "sts_spark.pipeline"


def test_a_frame_gets_the_figures_that_pandas_gets(pairs):
    scored = sts_spark.score(pairs.repartition(5), "a", "b", "word_sum")
    ours, local = (
        sts_spark.evaluate(rows, methods="word_sum") for rows in (scored, scored.toPandas())
    )
    np.testing.assert_allclose(
        ours.toPandas().iloc[:, 2:].astype(float), local.iloc[:, 2:].astype(float)
    )
