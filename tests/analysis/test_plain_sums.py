"""The one kernel of `word_sum` against the general path, which several methods together take."""

import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sts_spark import Model
from tests import invented

BUILTIN = Model.load()


def assert_both_ways_agree(a, b):
    expected = BUILTIN.score_many(a, b, ["word_sum", "baseline"])["word_sum"]
    np.testing.assert_allclose(BUILTIN.score(a, b, "word_sum"), expected, atol=1e-6)


@given(st.lists(st.tuples(st.text(), st.text() | st.sampled_from(invented.sentences(9)))))
def test_any_texts(pairs):
    a, b = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    assert_both_ways_agree(a, b)
    assert_both_ways_agree("Zoe\u0308 didn't", b)


def test_more_words_than_the_table_holds():
    chance = random.Random(0)
    texts = [" ".join(f"{chance.getrandbits(24):x}" for _ in range(500)) for _ in range(1600)]
    assert_both_ways_agree(texts[:800], texts[800:])


def test_texts_at_and_past_the_size_of_a_call():
    for text in ("Ⱥ " * 49_000, "?" * 149_000, "a b " * 100_000):
        assert_both_ways_agree([text], [text[3:] + " dog"])
        assert abs(np.linalg.norm(BUILTIN.embed([text])) - 1) < 1e-5
