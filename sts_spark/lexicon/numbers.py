"""Numbers in digits and in words. Each reader takes a text and a place, as `re.match` does."""

import re
from decimal import Decimal
from typing import NamedTuple

_ONES = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINAL_ONES = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
)

CARDINALS = {word: n for n, word in enumerate(_ONES.split())}
CARDINALS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
ORDINALS = {re.sub("y$", "ie", word) + "th": n for word, n in CARDINALS.items() if n > 12}
ORDINALS |= {word: n for n, word in enumerate(_ORDINAL_ONES.split())}
SCALES = {"dozen": 12, "hundred": 10**2, "thousand": 10**3, "lakh": 10**5, "million": 10**6}
SCALES |= {"crore": 10**7, "billion": 10**9, "trillion": 10**12, "bn": 10**9, "mn": 10**6}
PARTS = {"half": 2, "halves": 2, "quarter": 4, "quarters": 4}
PARTS |= {word + s: n for word, n in ORDINALS.items() if 2 < n <= 10 for s in ("", "s")}
SIGNS = ("minus", "negative")
SCALE_LETTERS = {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9}
"""Written close up to the digits."""

_DIGITS = re.compile(
    r"""(?:(?P<whole>\d{1,3})[ -]+)?(?P<above>\d{1,2})/(?P<below>[2-9]|1[026]|32|64|100)(?![\d/])
      | (?P<english>\d{1,3}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ ']\d{3}){2,}|[ ]000)(?:\.\d+)?)(?![.,]?\d)
      | (?P<continental>\d{1,3}(?:(?:\.\d{3}){2,}(?:,\d+)?|\.\d{3},\d+)|\d+,\d+)(?![.,]?\d)
      | (?P<plain>(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,2}\b)?)(?!\.?\d)""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"[ -]*([a-z]+)\b", re.IGNORECASE)
_SIGN = re.compile(rf"(?<![\w-])-(?=\S)|(?:{'|'.join(SIGNS)}) +", re.IGNORECASE)
AND_A_PART = re.compile(r"[ -]+and[ -]a[ -](half|quarter)\b", re.IGNORECASE)
_OF_A = re.compile(r"(?: of)? an?\b", re.IGNORECASE)
_NO_SEPARATORS = str.maketrans("", "", ", '")
_MOST_DIGITS = 15


class Number(NamedTuple):
    value: Decimal
    end: int


def read_sign(text: str, at: int) -> tuple[int, int]:
    """1 or -1, and where the number starts."""
    sign = _SIGN.match(text, at)
    return (-1, sign.end()) if sign else (1, at)


def read_number(text: str, at: int) -> Number | None:
    """With any scale and fraction: 1,200, twelve hundred, 1.2 thousand, two and a half."""
    number = _read_digits(text, at) or _read_words(text, at)
    if number is None:
        return None
    value, end = number
    if end == len(text):
        return number
    if part := AND_A_PART.match(text, end):
        value, end = value + Decimal(1) / PARTS[part[1].lower()], part.end()
    elif value < 1 and (article := _OF_A.match(text, end)):
        end = article.end()
    while (word := _NEXT_WORD.match(text, end)) and word[1].lower() in SCALES:
        value, end = value * SCALES[word[1].lower()], word.end()
    return Number(value, end)


def written(value: Decimal) -> str:
    """One spelling for each value."""
    exact = f"{value.normalize():f}"
    return exact if len(exact) <= _MOST_DIGITS + 10 else f"{value:.4f}"


def _read_digits(text: str, at: int) -> Number | None:
    found = _DIGITS.match(text, at)
    if found is None or len(found[0]) > _MOST_DIGITS + 5:
        return None
    if found["below"] and int(found["above"]) >= int(found["below"]):  # A score, or 24/7.
        first = found["whole"] or found["above"]
        return Number(Decimal(first), at + len(first))
    if found["below"]:
        value = Decimal(found["whole"] or 0) + Decimal(found["above"]) / Decimal(found["below"])
    elif found["continental"]:
        value = Decimal(found[0].replace(".", "").replace(",", "."))
    else:
        value = Decimal(found[0].translate(_NO_SEPARATORS) if found["english"] else found[0])
    return Number(value, found.end()) if value < 10 ** (_MOST_DIGITS + 3) else None


def _read_words(text: str, at: int) -> Number | None:
    total, group, room, end, position = 0, 0, 100, at, at
    largest = max(SCALES.values()) + 1
    while found := _NEXT_WORD.match(text, position):
        word, position = found[1].lower(), found.end()
        if (
            word in PARTS
            and total == 0
            and (0 < group < PARTS[word] or (word == "half" and end == at))
        ):
            return Number(Decimal(group or 1) / PARTS[word], position)
        if word == "a" and end == at and _names_an_amount(text, position):
            group = 1
        elif (value := CARDINALS.get(word, ORDINALS.get(word))) is not None and value < room:
            group, room = group + value, 10 if value >= 20 else 0
            if word in ORDINALS:
                return Number(Decimal(total + group), position)
        elif word == "hundred" and 0 < group < 100:
            group, room = 100 * group, 100
        elif group and 1000 <= SCALES.get(word, 0) < largest:
            total, group, room, largest = total + group * SCALES[word], 0, 100, SCALES[word]
        elif word == "and" and end > at and room == 100:
            continue
        else:
            break
        end = position
    return Number(Decimal(total + group), end) if end > at else None


def _names_an_amount(text: str, at: int) -> bool:
    """After "a": a hundred does, and a third may not."""
    word = _NEXT_WORD.match(text, at)
    return word is not None and (word[1].lower() in SCALES or word[1].lower() == "half")
