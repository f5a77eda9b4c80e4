import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

import sts_spark
from tests import invented
from tests.table_files import delimited


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_of_a_decision_match_their_definitions(seed):
    rng = np.random.default_rng(seed)
    gold = rng.random(300) < 0.3
    scores = (gold + rng.standard_normal(300)).round(1)
    frame = pd.DataFrame({"gold": gold, "same": scores})
    (row,) = sts_spark.evaluate(frame, threshold=0.5).itertuples()

    def judged(threshold):
        precision, recall = gold[scores >= threshold].mean(), (scores[gold] >= threshold).mean()
        return 2 * precision * recall / max(precision + recall, 1e-9), precision, recall

    wins = mannwhitneyu(scores[gold], scores[~gold]).statistic
    assert row.roc_auc == pytest.approx(wins / gold.sum() / (~gold).sum())
    assert row.average_precision == pytest.approx(np.mean([judged(s)[1] for s in scores[gold]]))
    assert row.best_f1 == pytest.approx(max(judged(s)[0] for s in scores))
    assert (row.best_f1, row.best_precision, row.best_recall) == pytest.approx(
        judged(row.best_threshold)
    )
    assert (row.f1, row.precision, row.recall) == pytest.approx(judged(0.5))


def test_evaluate_judges_a_threshold_and_shows_both_kinds_of_error(job, tmp_path, way):
    rows = [
        (a, b, "yes" if (gold > 2.5) != (i % 9 == 0) else "no")
        for i, (a, b, gold) in enumerate(invented.rated(90))
    ]
    (tmp_path / "in.csv").write_text(delimited(rows, ("a", "b", "label")), "utf-8")
    options = ("--threshold", 3, "--json", "--report", tmp_path / "r.html", *way)
    (result,) = json.loads(job("evaluate", tmp_path / "in.csv", *options).out)["results"]
    a, b, labels = zip(*rows, strict=True)
    accepted = np.array(labels)[sts_spark.Model.load().score(a, b) >= 3]
    assert result["precision"] == pytest.approx(np.mean(accepted == "yes"), abs=1e-5)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(part in page for part in ("<polyline", "wrongly says yes", "wrongly says no"))


def test_a_threshold_needs_yes_or_no_gold(refusal, rated):
    assert "--positive" in refusal("evaluate", rated, "--threshold", 3)
