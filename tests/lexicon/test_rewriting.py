import datetime
import unicodedata
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.quantities import readings
from sts_spark.lexicon.rewriting import rewrite
from sts_spark.text.folding import fold

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
ONES = [*_ONES.split(), *"fifteen sixteen seventeen eighteen nineteen".split()]
TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety".split()


def in_words(n):
    for size, name in (
        (10**9, "billion"),
        (10**6, "million"),
        (1000, "thousand"),
        (100, "hundred"),
    ):
        if n >= size:
            rest = f" {'and ' * (size == 100)}{in_words(n % size)}" if n % size else ""
            return f"{in_words(n // size)} {name}{rest}"
    return ONES[n] if n < 20 else TENS[n // 10] + (f"-{ONES[n % 10]}" if n % 10 else "")


@given(st.integers(2, 10**12 - 1))
def test_a_whole_number_is_read_from_words_and_from_digits(n):
    assert rewrite(in_words(n)) == rewrite(f"{n:,}") == rewrite(f"{n}.00") == [str(n)]


@given(st.decimals(-(10**6), 10**6, places=2).filter(bool))
def test_money_keeps_its_value(amount):
    (word,) = rewrite(f"${amount:,}")
    assert [word] == rewrite(f"{amount} dollars")
    assert Decimal(word.removesuffix(" USD")) == amount


@given(st.dates(datetime.date(1000, 1, 1), datetime.date(2999, 1, 1)))
def test_a_date_has_one_spelling(date):
    (word,) = rewrite(date.isoformat())
    for form in ("%d %B %Y", "%b %d, %Y", "%d-%b-%Y"):
        assert rewrite(date.strftime(form)) == [word]
    for form in ("%d/%m/%Y", "%m/%d/%Y"):
        assert word in rewrite(date.strftime(form))[0].split("|")
    assert readings(word)[0][0] == int(date.strftime("%Y%m%d"))


@given(st.times())
def test_a_time_is_read_on_either_clock(time):
    (word,) = rewrite(time.strftime("%I:%M %p"))
    assert readings(word)[0][0] == 60 * time.hour + time.minute
    assert word in rewrite(time.strftime("%H:%M"))[0].split("|")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("1 mile", "1.609344 km"),
        ("212 °F", "100 °C"),
        ("1 lb", "453.59237 g"),
        ("90 min", "1 1/2 hours"),
        ("2 kWh", "7200 kJ"),
        ("1.234,5 €", "EUR 1,234.50"),
    ],
)
def test_units_convert_by_their_definitions(a, b):
    (x, _, kind), (y, _, other_kind) = (readings(*rewrite(text))[0] for text in (a, b))
    assert (x, kind) == (pytest.approx(y), other_kind)


@given(st.text("0123456789 .,:/-'$%+#@aemnst\u00b0\u0663", max_size=14))
def test_any_phrase_is_rewritten_into_words(phrase):
    for word in rewrite(phrase):
        assert word == word.strip() != ""
        assert len(readings(word)) <= 2


@given(st.text("a\u00e9\u00f1\ufb01\uff21\u2160\u00c5 \u00ad\u200b", max_size=90))
def test_folding_is_unicodes_compatibility_form_without_marks(text):
    kept = (
        c
        for c in unicodedata.normalize("NFKD", text)
        if unicodedata.category(c) not in ("Mn", "Cf")
    )
    assert fold(Strings.of([text, text])).to_list() == ["".join(kept)] * 2
