import json

import pytest

from sts_spark import Model

MODEL = Model.load()


def linked(a, b, model=MODEL):
    first, second = a.split(), b.split()
    return {(first[i], second[j]) for i, j in model.align(first, second)}


@pytest.mark.parametrize(
    ("a", "b", "links"),
    [
        ("cats sleep .", "dogs bark !", {(".", "!")}),
        ("of the house", "of the garden", set()),
        ("of the house", "of the house", {("of", "of"), ("the", "the"), ("house", "house")}),
        ("a well-known fact", "well known", {("well-known", "well"), ("well-known", "known")}),
        ("state-owned firms", "state secrets", {("state-owned", "state")}),
        ("He joined the United Nations", "UN staff", {("United", "UN"), ("Nations", "UN")}),
        ("said Leland Doyle", "Doyle resigned", {("Leland", "Doyle"), ("Doyle", "Doyle")}),
        ("children ran", "child running", {("children", "child"), ("ran", "running")}),
        (
            "bought cars",
            "purchased automobiles",
            {("bought", "purchased"), ("cars", "automobiles")},
        ),
        ("U.S. 1,000", "1000 US", {("U.S.", "US"), ("1,000", "1000")}),
        ("four", "4", {("four", "4")}),
        ("3.5 -5", "35 5", set()),
    ],
)
def test_each_stage_links_what_it_should(a, b, links):
    assert linked(a, b) == links
    assert linked(b, a) == {(y, x) for x, y in links}


def test_context_chooses_between_equal_words():
    links = MODEL.align(
        "red cars passed and later slow blue cars stopped".split(), "cars , blue , slow".split()
    )
    assert (7, 0) in links
    assert (1, 0) not in links


def test_every_repeat_finds_a_partner_in_a_long_text():
    assert len(MODEL.align(["dogs", "red"] * 1000, ["dog", "sky"] * 1000)) == 1000


def test_empty_and_odd_tokens_are_harmless():
    assert MODEL.align([], ["a"]) == []
    assert (1, 0) in MODEL.align(["", "horse", "-"], ["horse", "a b", "--"])


@pytest.mark.parametrize(
    "line",
    [
        "zebra\tlamp\r\n",
        "[NN] ||| zebra ||| lamp ||| p(e|f)=1.5 ||| 0-0\n",
        "[NN] ||| zebra ||| lamp ||| PPDB2.0Score=4 ||| 0-0 ||| Equivalence\n"
        "[NN] ||| cat ||| sky ||| x=1 ||| 0-0 ||| Exclusion\n",
    ],
)
def test_a_paraphrase_file_is_added_to_a_model(job, tmp_path, line):
    (tmp_path / "ppdb").write_text(f"single\n{line}35\t36\n")
    job("import-paraphrases", tmp_path / "ppdb", "--model", tmp_path / "model")
    assert linked("lamp cat 35", "36 sky zebra", Model.load(tmp_path / "model")) == {
        ("lamp", "zebra")
    }


def test_the_parser_chooses_by_dependencies():
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's English model")
    a = "The teacher of the youngest children in town laughed and a teacher cried .".split()
    b = "After a long pause two teachers laughed .".split()
    assert (1, 5) in Model.load(parse=True).align(a, b)
    assert (1, 5) not in MODEL.align(a, b)


def test_link_f1_on_the_msr_set(data):
    hits = made = sure = 0
    for pair in json.loads((data / "alignments" / "msr-dev.json").read_text("utf-8"), strict=False):
        gold = {tuple(map(int, link.split("-"))) for link in pair["sureAlign"].split()}
        ours = set(MODEL.align(pair["source"].split(), pair["target"].split()))
        hits, made, sure = hits + len(gold & ours), made + len(ours), sure + len(gold)
    assert 2 * hits / (made + sure) > 0.88
