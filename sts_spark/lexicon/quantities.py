"""Amounts, dates and times: from any usual spelling to one, and from that to a value.

The spellings are `1200`, `5 milligram`, `20 USD`, `5 March 2024` and `15:00`. An ambiguous one has
both its readings, as in `4 May 2022|5 April 2022`.
"""

import re
import string
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from sts_spark.lexicon import numbers, units
from sts_spark.lexicon.numbers import read_number, read_sign, written
from sts_spark.lexicon.units import DATE, NUMBER, TIME, Unit

NAMED_TIMES = {"noon": "12:00", "midday": "12:00", "midnight": "0:00"}
MULTIPLES = {"twice": "2 times", "thrice": "3 times"}
COUNTING_WORDS = {"one": 1, "first": 1, "second": 2, "half": 0.5}
"""On their own these are seldom counts, so they stay words."""
YEAR, MONTH = 10_000, 100
"""A date's value has the digits YYYYMMDD, with zeros for what it does not say."""

_UNIT_PIECE = re.compile(r"[ -]?(?:[^\W\d]+(?:\^?[23]\b)?|[^\w\s,.-])")
_MONEY = re.compile(r"([A-Z]{0,2}[^\w\s,.-]|[A-Z]{3}|Rs\.?) ?(?=-?[\d.])")
_SUFFIX = re.compile(r"(?:st|nd|rd|th)\b", re.IGNORECASE)
_LETTER = re.compile(r"-?([A-Za-z])\b(?![-^/])")
_GOES_ON = re.compile(r"\w|-[A-Z\d]*[A-Z]\w*\d")
_TIME = re.compile(
    r"(\d{1,2}|[a-z]{3,6})(?:[:.]([0-5]\d)(?::00)?)? ?(?:([ap])\.?m\b\.?|(o'clock))"
    r"|(\d{1,2}):([0-5]\d)(?::00)?(?![:\d])",
    re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?![-/.]?\d)")
_SPELLING = re.compile(
    r"(?:(?P<amount>-?\d{1,19}(?:\.\d*[1-9])?)(?: (?P<unit>[a-z][a-z ]+|[A-Z]{3}))?"
    r"|(?P<hour>\d\d?):(\d\d)|(?:(\d\d?) )?([A-Z][a-z]+)(?: (\d{4}))?)"
)
_MOST_UNIT_PIECES = 5


Reading = tuple[float, float, int]
"""The value in its dimension's base unit, the number as written, and the dimension."""


class Found(NamedTuple):
    spelling: str
    end: int


def read_quantity(text: str, at: int) -> Found | None:
    return _read_date(text, at) or _read_time(text, at) or _read_amount(text, at)


def readings(spelling: str) -> list[Reading]:
    """Of what `read_quantity` wrote. Any other word has none."""
    value = float(spelling) if spelling.isdecimal() else COUNTING_WORDS.get(spelling.lower())
    if value is not None and len(spelling) < 16:
        return [(value, value, NUMBER)]
    return [reading for one in spelling.split("|") if (reading := _reading(one))]


def _reading(spelling: str) -> Reading | None:
    found, names = _SPELLING.fullmatch(spelling), units.names()
    if found is None:
        return None
    amount, unit_name, hour, minute, day, month, year = found.groups("0")
    if found["amount"]:
        if not found["unit"]:
            return float(amount), float(amount), NUMBER
        unit = names.by_name.get(unit_name)
        return unit and (float(amount) * unit.scale + unit.offset, float(amount), unit.dimension)
    if found["hour"]:
        return 60 * int(hour) + int(minute), (int(hour) % 12 or 12) + int(minute) / 100, TIME
    if month not in names.month_names:
        return None
    value = YEAR * int(year) + MONTH * names.months[month.lower()] + int(day)
    return value, int(year) or int(day), DATE


def _read_amount(text: str, at: int) -> Found | None:
    sign, at = read_sign(text, at)
    money = _MONEY.match(text, at)
    before = [unit for unit in _units_spelt(money[1].rstrip(".")) if unit.is_money] if money else []
    if money and before:
        inner_sign, at = read_sign(text, money.end())
        sign *= inner_sign
    number = read_number(text, at)
    if number is None:
        return None
    value, end = sign * number.value, number.end
    if end == len(text) and not before:
        return Found(written(value), end)
    if suffix := _SUFFIX.match(text, end):
        return Found(written(value), suffix.end())
    letter = _LETTER.match(text, end)
    scale = letter and numbers.SCALE_LETTERS.get(letter[1].upper() if before else letter[1])
    if letter and scale:
        value, end = value * scale, letter.end()
    after, unit_end = _read_unit(text, end)
    if before and not (after and after[-1].is_money):
        after, unit_end = before, end
    if after and (part := numbers.AND_A_PART.match(text, unit_end)):
        value, unit_end = value + Decimal(1) / numbers.PARTS[part[1].lower()], part.end()
    if _GOES_ON.match(text, unit_end):  # It is the start of a code.
        return None
    spellings = [f"{written(value / u.parts)} {u.name}" for u in after[:2]]
    if letter and letter[1] == "m" and not before:
        spellings.append(written(value * 10**6))
    return Found("|".join(spellings[:2]) or written(value), unit_end)


def _read_unit(text: str, start: int) -> tuple[Sequence[Unit], int]:
    """The longest spelling that starts here, and its end."""
    longest: tuple[Sequence[Unit], int] = ((), start)
    spelling, end = "", start
    for _ in range(_MOST_UNIT_PIECES):
        if (piece := _UNIT_PIECE.match(text, end)) is None:
            break
        spelling, end = spelling + piece[0].lstrip(" -"), piece.end()
        is_preposition = spelling.lower() == "in" and piece[0].startswith(" ")
        if (found := _units_spelt(spelling)) and not is_preposition:
            longest = found, end
    return longest


def _units_spelt(spelling: str) -> list[Unit]:
    table = units.names().by_spelling
    return table.get(spelling) or (table.get(spelling.lower(), []) if len(spelling) > 1 else [])


def _read_time(text: str, at: int) -> Found | None:
    found = _TIME.match(text, at)
    if found is None:
        return None
    digits = found[1] or found[5]
    hour = int(digits) if digits.isdigit() else numbers.CARDINALS.get(digits.lower(), 99)
    if hour > 24:
        return None
    if found[3]:
        hours = [hour % 12 + 12 * (found[3] in "pP")]
    else:
        hours = [hour % 24] if hour > 12 or digits.startswith("0") else [hour, (hour + 12) % 24]
    return Found("|".join(f"{h}:{found[2] or found[6] or '00'}" for h in hours), found.end())


def _read_date(text: str, at: int) -> Found | None:
    if found := _NUMERIC_DATE.match(text, at):
        first, middle, last = (int(found[group]) for group in (1, 3, 4))
        if len(found[1]) == 4:
            return _dated([(last, middle)], first, found.end())
        if len(found[4]) == 4 or (len(found[4]) == 2 and found[2] == "/"):
            year = last if last > 99 else last + (2000 if last < 50 else 1900)
            return _dated([(first, middle), (middle, first)], year, found.end())
    for pattern in _worded_dates():
        if (found := pattern.match(text, at)) and (found["day"] or found["year"]):
            month = units.names().months.get(found["month"].lower())
            if month and (found["month"] != "may" or found["year"]):
                return _dated([(_day(found["day"]), month)], int(found["year"] or 0), found.end())
    return None


@cache
def _worded_dates() -> list[re.Pattern[str]]:
    ordinals = "|".join(word for word, n in numbers.ORDINALS.items() if n)
    month = r"(?P<month>[a-z]{3,9})\b\.?"
    day = rf"(?P<day>\d\d?(?:st|nd|rd|th)?|(?:twenty-|thirty-)?(?:{ordinals}))\b(?![:.,]\d)"
    year = r"(?:(?: ?, ?| of |[ /-])(?P<year>[12]\d{3})\b)?"
    forms = (rf"{day}(?: of |[ /-]){month}{year}", rf"{month}(?: (?:the )?{day})?{year}")
    return [re.compile(form, re.IGNORECASE | re.ASCII) for form in forms]


def _day(spelling: str | None) -> int:
    if not spelling or spelling[0].isdigit():
        return int((spelling or "0").rstrip(string.ascii_letters))
    number = read_number(spelling, 0)
    return int(number.value) if number else 0


def _dated(days_and_months: list[tuple[int, int]], year: int, end: int) -> Found | None:
    names = units.names().month_names
    dates = sorted({(m, day) for day, m in days_and_months if day <= 31 and 0 < m <= 12})
    spellings = [f"{day or ''} {names[m - 1]} {year or ''}".strip() for m, day in dates]
    return Found("|".join(spellings), end) if dates else None
