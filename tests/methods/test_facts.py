import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts_spark import Model

BUILTIN = Model.load()
TRIPLES = Path(__file__).parent.parent / "fixtures" / "triples.csv"


def same(a, b):
    return BUILTIN.score([a], [b], "same")[0]


def test_the_model_labelled_triples_are_told_apart():
    with TRIPLES.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    texts = [row["text"] for row in rows]
    equal, other = (
        BUILTIN.score_many(texts, [row[side] for row in rows], "blend,same")
        for side in ("same", "different")
    )
    assert np.mean(equal["blend"] > other["blend"]) >= 0.9
    assert np.mean(equal["same"] >= 0.5) >= 0.85
    assert np.mean(other["same"] < 0.5) >= 0.92


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The \ufb01nal o\ufb03ce \ufb02oor", "The final office floor"),
        ("co\u00adoper\u200bate at the caf\u00e9", "cooperate at the cafe"),
        ("\uff21\uff22\uff23 costs \uff15", "ABC costs 5"),
        ("We won't go", "We will not go"),
        ("I dont know", "I do not know"),
        ("Revenue was $5 million.", "Revenue was $5,000,000."),
        ("It ends on 2024-03-05", "It ends on March 5th, 2024"),
        ("Model NDP-CX455", "Model NDPCX455"),
        ("It is 2 km away", "It is 2,000 metres away"),
        ("It is not possible.", "It is impossible."),
    ],
)
def test_two_spellings_of_one_fact_score_at_the_top(a, b):
    assert BUILTIN.score([a], [b])[0] > 4
    assert same(a, b) > 0.9


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("Take 5 mg", "Take 5 g", "5 mg conflicts with 5 g"),
        ("It draws 5 mW", "It draws 5 MW", "5 mW conflicts with 5 MW"),
        ("Use version 3.10", "Use version 3.1", "3.10 conflicts with 3.1"),
        ("Use Python 3.10", "Use Python 3.1", "3.10 conflicts with 3.1"),
        ("A job in C++", "A job in C#", "C++ conflicts with C#"),
        ("She lives in Paris", "She lives in Lyon", "Paris conflicts with Lyon"),
        ("It is safe", "It isn't safe", "only the second text negates safe"),
        ("No activity was possible", "No activity was not possible", "negates possible"),
        ("We met the Steel Pulse crew", "We met the Berlin Pulse crew", "Steel conflicts with"),
        ("Turn the pump on", "Turn the pump off", "on is the opposite of off"),
        ("Ann paid Bob", "Bob paid Ann", "Ann and Bob have swapped roles"),
        ("The food was great \U0001f600", "The food was great \U0001f621", "conflicts with"),
    ],
)
def test_a_conflict_makes_same_low_however_much_else_agrees(a, b, reason):
    rest = ", as the committee noted in its long annual report on rural health services."
    for first, second in ((a, b), (a + rest, b + rest), (a + rest * 9, b + rest * 9)):
        explanation = BUILTIN.explain(first, second, "same")
        assert explanation.score <= 0.3
        assert reason in repr(explanation).splitlines()[0]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The dog bit the man.", "The man was bitten by the dog."),
        ("We sell tea, milk and bread.", "We sell bread, tea and milk."),
        ("T cells fight the virus.", "The virus is fought by T cells."),
        ("Ann is taller than Bob.", "Bob is shorter than Ann."),
        ("Born on 04/05/2022", "Born on 4 May 2022"),
        ("Born on 04/05/2022", "Born on April 5, 2022"),
        ("Please log in now", "Please login now"),
    ],
)
def test_these_are_no_conflict(a, b):
    assert BUILTIN.explain(a, b, "same").reasons == []
    assert same(a, b) > 0.5


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("我今天很高兴见到你", "火车已经到达车站"),
        ("Ο σκύλος τρέχει στον κήπο", "Η τράπεζα άνοιξε νωρίς σήμερα"),
    ],
)
def test_unrelated_sentences_in_another_script_score_little(a, b):
    assert BUILTIN.score([a], [b])[0] < 1


PIECES = (
    "5 mg g 1,000 one not no never dog cat on off and the by is to from Paris Lyon . , - $ C# 3/4"
)
TEXT = st.lists(
    st.sampled_from([*PIECES.split(), "bit", "May", "impossible", "possible", "dgo"]), max_size=9
).map(" ".join)


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=20))
def test_a_score_is_symmetric_and_the_same_against_many(pairs):
    a, b = map(list, zip(*pairs, strict=True))
    for name in ("blend", "same"):
        np.testing.assert_allclose(BUILTIN.score(a, b, name), BUILTIN.score(b, a, name), atol=1e-5)
        alone = [BUILTIN.score(a[:1], [text], name)[0] for text in b]
        np.testing.assert_allclose(BUILTIN.score(a[0], b, name), alone, atol=1e-5)
