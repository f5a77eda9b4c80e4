from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from sts_spark.kernels.ragged import Ragged
from sts_spark.kernels.strings import Strings
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.training import counting, merging, word2vec
from sts_spark.training.schedule import schedule, with_bearable_shards
from sts_spark.training.settings import Settings, resolve
from sts_spark.training.shard import first_weights

CONF = Path(__file__).parents[2] / "conf"


def test_a_task_that_spills_counts_the_same(monkeypatch):
    import pyarrow as pa

    monkeypatch.setattr(counting, "_MOST_HELD", 8)
    batches = [pa.record_batch([[f"a w{n} w{n % 7}"]], ["text"]) for n in range(50)]
    totals = Counter()
    for batch in counting.count_terms(["word"], iter(batches)):
        totals.update(dict(zip(batch["term"].to_pylist(), batch["count"].to_pylist(), strict=True)))
    assert totals == Counter(word for batch in batches for word in batch["text"][0].as_py().split())


@pytest.mark.parametrize("shards", [1, 8])
def test_each_epoch_covers_its_sample_once_as_the_rate_falls(shards):
    rounds = schedule(Settings(shards=shards, epochs=2, max_terms=1000), terms=4000)
    assert sum(r.end - r.start for r in rounds) == pytest.approx(2 * 0.25)
    assert all(a.last_rate == b.first_rate > b.last_rate > 0 for a, b in pairwise(rounds))
    assert (rounds[0].shards, rounds[-1].shards) == (1, shards)


def test_rare_rows_are_summed_and_frequent_ones_averaged():
    np.testing.assert_allclose(merging.damping(np.array([0, 1e9]), 0.05, 8), [1, 1 / 8])


def test_settings_come_from_defaults_then_the_file_then_options():
    settings = resolve(str(CONF / "bit.toml"), {"epochs": 2})
    assert (settings["word"].centre, settings["word"].epochs, settings["char3"].dimensions) == (
        False,
        2,
        400,
    )
    assert resolve(str(CONF / "asobek.toml"))["char2"].max_terms == 0
    assert resolve(str(CONF / "large-corpus.toml"))["word"].shards == 32


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("epoch = 3", "'epoch'"),
        ("window = 0", "from 1"),
        ("centre = 1", "true or false"),
        ("[", "TOML"),
    ],
)
def test_bad_settings_are_refused(refusal, corpus, tmp_path, line, message):
    (tmp_path / "bad.toml").write_text(line)
    assert message in refusal(
        "train", corpus, "--model", tmp_path / "model", "--settings", tmp_path / "bad.toml"
    )


def test_gensim_trains_the_weights_that_we_hold(tmp_path):
    """This is the test of our use of its undocumented attributes."""
    vocabulary = Vocabulary(Strings.of("abc"), np.array([300, 200, 100]), np.array(False))
    settings = Settings(dimensions=4, subsample=0)
    rows = np.random.default_rng(0).integers(-1, 2, 600, np.int32)
    (tmp_path / "text").write_bytes(
        word2vec.encode(Ragged(rows, np.array([0, 100, 600]))).tobytes()
    )
    base, (this_round, *_) = first_weights(3, settings), schedule(settings, 600)
    weights, changes = base.copy(), np.zeros(base.shape, np.int32)
    word2vec.train(
        word2vec.blank_model(vocabulary, settings)[0],
        weights,
        str(tmp_path / "text"),
        this_round,
        [1],
        1,
    )
    trained = weights.copy()
    assert merging.accumulate_delta(weights, base, np.ones(6), changes)
    assert changes[:3].any(axis=1).tolist() == [True, True, False]
    np.testing.assert_allclose(weights + changes / 2**20, trained, atol=1e-6)


def test_a_small_text_gets_no_more_shards_than_it_can_bear(capsys):
    asked = Settings(shards=16)
    assert [with_bearable_shards("word", asked, n * 10**6).shards for n in (2, 8, 65)] == [1, 4, 16]
    assert "Using 1 shard(s) for word, and not 16" in capsys.readouterr().err
