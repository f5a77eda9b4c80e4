import json
from collections import Counter

import numpy as np
import pytest
from sacremoses import MosesTruecaser

from sts_spark import Model
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.concepts import Taxonomy
from sts_spark.spark import embeddings
from sts_spark.spark.session import configured
from sts_spark.text.tokens import Tokens
from tests import naive
from tests.conftest import SMALL
from tests.lexicon.test_lexicon import concept


def counts(vocabulary):
    return dict(zip(vocabulary.terms.to_list(), vocabulary.counts.tolist(), strict=True))


def vectors(path):
    return Model.load(path).parts["word_vectors"].table


def test_words_are_counted_and_truecased_as_by_sacremoses(job, corpus, tmp_path):
    extra = "I met the old Dr. Brown and an engineer, the brown Zoë, Brown said: why?\n" * 2
    (tmp_path / "more.txt").write_text(corpus.read_text("utf-8") + extra, "utf-8")
    job(
        "vocab",
        tmp_path / "more.txt",
        "--model",
        tmp_path / "model",
        "--units",
        "word",
        "--min-count",
        "1",
    )
    lines = [naive.tokens(line) for line in (tmp_path / "more.txt").read_text("utf-8").splitlines()]
    truecaser = MosesTruecaser()
    truecaser.train(lines, processes=1, progress_bar=False)
    truecased = [truecaser.truecase(" ".join(line)) for line in lines]
    expected = Counter(word for line in truecased for word in line)
    ours = Model.load(tmp_path / "model").parts["word_vocabulary"]
    assert {w: c for w, c in counts(ours).items() if w.lower() != "why"} == {
        w: c for w, c in expected.items() if w.lower() != "why"
    }
    assert ours.terms.take(ours.find(Tokens.of_lists([["THE", "paris"]]).types)).to_list() == [
        "the",
        "Paris",
    ]


def test_concept_counts_are_smoothed_propagated_and_finite(job, tmp_path):
    (tmp_path / "corpus.txt").write_text("Poodles and a poodle\n")
    job("count-concepts", tmp_path / "corpus.txt", "--model", tmp_path / "model")
    table = Model.load(tmp_path / "model").parts["concepts"]
    unseen = builtin(Taxonomy).propagate(np.ones(len(table.counts)))
    assert table.counts[concept(2113335)] == 2 + 1 + 4  # Two poodles, add-one, and four breeds.
    assert (table.counts - unseen)[concept(2084071)] == 2
    assert ((table.information_content >= 0) & np.isfinite(table.information_content)).all()


def test_the_bncs_own_lemmas_and_tags_are_counted(job, tmp_path):
    words = (
        '<w c5="VVD" hw="dog" pos="VERB">dogged </w>'
        '<mw c5="X"><w c5="NN2" hw="poodle" pos="SUBST">pudles</w></mw>'
    )
    (tmp_path / "A00.xml").write_text(f'<bncDoc><s n="1">{words}</s></bncDoc>')
    job("count-concepts", tmp_path / "A00.xml", "--model", tmp_path / "model")
    table = Model.load(tmp_path / "model").parts["concepts"]
    credit = table.counts - builtin(Taxonomy).propagate(np.ones(len(table.counts)))
    assert credit[concept(2084071)] == 1  # Through the poodle; "dogged" was a verb.
    assert credit[builtin(Taxonomy).classes == 1].any()


@pytest.mark.parametrize("split", [False, True])
def test_concept_counts_match_a_count_with_nltk(job, corpus, tmp_path, wordnet, split):
    job("count-concepts", corpus, "--model", tmp_path / "model", *["--split-credit"] * split)
    skipped = set(builtin(Taxonomy).uncounted.to_list())
    words = Counter(
        w.lower() for line in corpus.read_text("utf-8").splitlines() for w in naive.tokens(line)
    )
    own = Counter({synset: 1 for pos in "nv" for synset in wordnet.all_synsets(pos)})
    for word in words.keys() - skipped:
        for pos in "nv":
            senses = set(wordnet.synsets(word, pos))
            own.update(
                dict.fromkeys(senses, words[word] / (len(senses) if split and senses else 1))
            )

    expected = Counter()

    def credit(synset, amount):
        expected[synset] += amount
        for parent in synset.hypernyms() + synset.instance_hypernyms():
            credit(parent, amount)

    for synset, amount in own.items():
        credit(synset, amount)

    ours = Model.load(tmp_path / "model").parts["concepts"].counts
    np.testing.assert_allclose(
        ours, [expected[synset] for pos in "nv" for synset in wordnet.all_synsets(pos)]
    )


@pytest.mark.parametrize("shards", [1, 4])
def test_words_of_like_contexts_get_like_vectors_even_in_one_long_line(job, tmp_path, shards):
    rng = np.random.default_rng(0)
    topics = [["cat", "dog", "pet", "fur"], ["car", "bus", "road", "fuel"]]
    body = " ".join(word for n in range(1500) for word in rng.choice(topics[n % 2], 20))
    (tmp_path / "long.txt").write_text("filler words " * 10_000 + body)
    options = (
        "--shards",
        shards,
        "--shard-terms",
        1,
        "--rounds",
        2,
        "--window",
        3,
        "--subsample",
        0,
        "--whiten",
        0,
    )
    job(
        "train",
        tmp_path / "long.txt",
        "--model",
        tmp_path / "model",
        "--units",
        "word",
        *SMALL,
        *options,
    )
    near, far = Model.load(tmp_path / "model").score(["cat", "cat"], ["dog", "bus"], "word_sum")
    assert near > 0.8 > 0.5 > far


def test_a_resumed_run_gives_the_same_vectors_in_any_partitioning(
    job, spark, corpus, tmp_path, monkeypatch
):
    command = (
        "train",
        corpus,
        "--units",
        "word",
        *SMALL,
        *("--shard-terms", 1),
        "--shards",
        3,
        "--rounds",
        2,
        "--negatives",
        3,
        "--model",
    )
    job(*command, tmp_path / "whole")
    advance = embeddings.Training._advance

    def die_in_the_last_round(self, weights, this_round, *rest):
        if this_round.number == 2:
            raise RuntimeError("killed")
        advance(self, weights, this_round, *rest)

    monkeypatch.setattr(embeddings.Training, "_advance", die_in_the_last_round)
    with pytest.raises(RuntimeError):
        job(*command, tmp_path / "resumed")
    monkeypatch.undo()
    assert "word_vectors" not in Model.load(tmp_path / "resumed").parts.sources
    with configured(spark, {"spark.sql.files.minPartitionNum": "7"}):
        assert "resuming after round 2" in job(*command, tmp_path / "resumed").err
    np.testing.assert_array_equal(vectors(tmp_path / "resumed"), vectors(tmp_path / "whole"))
    assert not list((tmp_path / "resumed").glob(".training*"))


@pytest.mark.parametrize("n", [2, 3, 4])
def test_ngram_counts_match_a_counter(model, corpus, n):
    expected = Counter(
        g for line in corpus.read_text("utf-8").splitlines() for g in naive.ngrams(line, n)
    )
    assert counts(model.parts[f"char{n}_vocabulary"]) == {
        g: c for g, c in expected.items() if c >= 2
    }


def test_vectors_are_centred_and_their_settings_recorded(model, model_path):
    part = model.parts["word_vectors"]
    np.testing.assert_allclose(part.counts @ part.table / part.counts.sum(), 0, atol=1e-5)
    facts = json.loads((model_path / "manifest.json").read_text())["parts"]["word_vectors"]["facts"]
    assert facts["settings"]["centre"] is True
    assert facts["corpus"]["passages kept"] == 1500


def test_a_model_is_not_overwritten_unasked(refusal, corpus, model_path):
    assert "--overwrite" in refusal("train", corpus, "--model", model_path)
    assert "--overwrite" in refusal("vocab", corpus, "--model", model_path)
