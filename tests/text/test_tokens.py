import unicodedata
from functools import reduce
from operator import or_

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts_spark.kernels.strings import Strings
from sts_spark.text.characters import CHARACTERS, UNSTABLE, lower, normalise, shapes
from sts_spark.text.moses import whitespace_spans
from sts_spark.text.ngrams import dashed, ngrams
from sts_spark.text.sentences import sentence_starts
from sts_spark.text.tokens import Tokens, tokenise
from tests import invented, naive

TEXTS = st.lists(st.text(st.characters(codec="utf-8"), max_size=30), max_size=8)


def ours(texts):
    lists = tokenise(normalise(Strings.of(texts))).to_lists()
    return [[word.replace("\u2019", "'") for word in words] for words in lists]


@pytest.mark.parametrize(
    "text",
    [
        "Mr. Smith didn't pay $1,000.50, did he?",
        "See No. 5, not No. five. The U.S. won... or etc. so",
        "'Twas the 1990's, the dogs' day: 5'a roll.'",
        "it\u2019s  well-known\t(naïve) `x` http://a.b/c?d=1",
        "a,b 1,2 x, ,y 3,",
        "con\x01trol \u00a0 space.\u2003",
        "",
        "2\u00d73 = 6\u00f71, d\u00e9j\u00e0  vu " * 9
        + "x" * 70
        + ". Y"
        + "\u00e9" * 40
        + ", a.b. C",
    ],
)
def test_tokens_are_those_of_moses(text):
    assert ours([text]) == [naive.tokens(text)]


def test_tokens_are_those_of_moses_on_invented_sentences():
    texts = invented.sentences(300)
    assert ours(texts) == list(map(naive.tokens, texts))


def test_tokens_are_those_of_moses_on_sts(data):
    lines = [
        line
        for path in data.glob("sts-tsv/*/*.tsv")
        for line in path.read_text("utf-8").split("\n")
    ]
    texts = [text for line in lines for text in line.split("\t")[1:3]]
    assert len(texts) > 50_000
    assert (
        np.mean([a == naive.tokens(text) for a, text in zip(ours(texts), texts, strict=True)])
        >= 0.995
    )


@given(st.lists(st.text("aB1é\u00d7 .,-(", max_size=150), max_size=4))
def test_tokens_do_not_depend_on_where_the_blocks_fall(texts):
    shifted = [f"{'x' * shift} {text}" for shift in (1, 29, 62) for text in texts]
    assert [words[1:] for words in ours(shifted)] == 3 * [
        words[1:] for words in ours(shifted[: len(texts)])
    ]


@given(TEXTS)
def test_tokens_lose_nothing_but_spaces(texts):
    clean = normalise(Strings.of(texts))
    assert ["".join(words) for words in tokenise(clean).to_lists()] == [
        "".join(t.split()) for t in clean.to_list()
    ]


@given(TEXTS)
def test_splitting_at_spaces_is_pythons(texts):
    assert Tokens.of_spans(*whitespace_spans(Strings.of(texts))).to_lists() == [
        text.split() for text in texts
    ]


@given(TEXTS)
def test_canonically_equal_texts_normalise_alike(texts):
    forms = ([unicodedata.normalize(form, text) for text in texts] for form in ("NFC", "NFD"))
    composed, decomposed = (normalise(Strings.of(form)).to_list() for form in forms)
    assert composed == decomposed == normalise(Strings.of(texts)).to_list()


@given(st.lists(st.text("aZ1é\u0301\x01 -Σ", max_size=40), max_size=5))
def test_strings_have_the_classes_and_lower_case_of_their_characters(texts):
    strings = Strings.of(texts)
    assert lower(strings).to_list() == ["".join(map(str.lower, text)) for text in texts]
    assert shapes(strings)["classes"].tolist() == [
        reduce(or_, (CHARACTERS.classes[ord(c)] for c in text), 0) for text in texts
    ]


def test_every_unstable_character_is_normalised():
    unstable = [f"e{chr(code)}" for code in np.flatnonzero(CHARACTERS.classes & UNSTABLE)]
    assert normalise(Strings.of(unstable)).to_list() == [
        unicodedata.normalize("NFC", text) if text[1] >= " " else "e" for text in unstable
    ]


def test_lower_case_is_pythons_for_every_cased_character():
    cased = [
        c
        for c in map(chr, range(0x1F000))
        if c.lower() != c and unicodedata.ucd_3_2_0.category(c) != "Cn"
    ]
    assert lower(Strings.of(cased)).to_list() == [c.lower()[0] for c in cased]


def test_the_papers_own_trigrams():
    grams, _ = ngrams(dashed(Strings.of(["Amazon,  gift!"])), 3)
    assert " ".join(grams.to_list()) == "-am ama maz azo zon on- n-g -gi gif ift ft-"


@pytest.mark.parametrize("n", [2, 3, 4])
def test_ngrams_match_slicing(n):
    texts = invented.sentences(50)
    assert ngrams(dashed(Strings.of(texts)), n)[0].to_list() == [
        g for t in texts for g in naive.ngrams(t, n)
    ]


@given(st.text("e\u0301\u0323\u0f73\u0344", min_size=64, max_size=200))
def test_long_runs_of_accents_compose_as_python_composes_them(text):
    texts = [text, "e" + text.replace("e", "\u0323")]
    assert normalise(Strings.of(texts)).to_list() == [
        unicodedata.normalize("NFC", t) for t in texts
    ]


def test_the_longest_run_of_accents_is_composed():
    (text,) = normalise(Strings.of(["e" + "\u0301\u0323" * 499_000])).to_list()
    assert text == "\u1eb9" + "\u0323" * 498_999 + "\u0301" * 499_000


def test_sentences_start_after_their_marks_and_past_quotes():
    tokens = tokenise(Strings.of(['He said: "Go ("now").', "Yes"]))
    assert sentence_starts(tokens).tolist() == [1, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1]
