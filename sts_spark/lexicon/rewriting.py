"""The canonical words for a *phrase*: one token, or a few that must be read together."""

import re
from functools import cache

from sts_spark.lexicon import numbers, quantities, units

STARTS, OPENS, CLOSES, JOINS, TAKES_LEFT, TAKES_RIGHT, HEAD, TAIL = (1 << k for k in range(8))
"""What a token can do in a phrase: be the reason for one, come before or after that, come between
two such, bring in the token beside it, or make a set phrase as a head and then a tail."""
IS_REWRITTEN, HAS_DIGITS = 1 << 8, 1 << 9

_NEGATED = "do does did is are was were has have had could should would must need might"
_CONTRACTIONS = {f"{verb}nt": f"{verb} not" for verb in _NEGATED.split()}
_CONTRACTIONS |= {"wont": "will not", "shant": "shall not", "aint": "is not"}
_CONTRACTIONS |= {"cant": "can not", "cannot": "can not", "im": "I am", "ive": "I have"}
_CONTRACTIONS |= {f"{who}re": f"{who} are" for who in ("you", "they")}
_CONTRACTIONS |= {f"{who}ve": f"{who} have" for who in ("you", "we", "they")}
_CONTRACTIONS |= {f"{who}s": f"{who} is" for who in ("that", "what", "there", "he", "she")}
_CLITICS = {"ll": "will", "re": "are", "ve": "have", "m": "am", "d": "would"}
_BEFORE_IS = "it he she that there here what who where how when why"
_PHRASES = {
    "no one": "nobody",
    "no longer": "not",
    "no more than": "at most",
    "no less than": "at least",
    "no fewer than": "at least",
    "not only": "also",
    "prior to": "before",
    "able to": "can",
    "unable to": "can not",
    "greater than": "more than",
    "fewer than": "less than",
    ">=": "at least",
    "<=": "at most",
    "!=": "not equal",
    "->": "to",
    ">": "more than",
    "<": "less than",
    "&": "and",
    "no.": "number",
    **{f"{verb} to": "not" for verb in ("fail", "fails", "failed")},
    **dict.fromkeys(("yeah", "yep", "yup"), "yes"),
    **dict.fromkeys(("nope", "nah"), "no"),
    **quantities.MULTIPLES,
}
_SET_FORM = re.compile(
    r"(?P<decade>[12]\d\d0|\d0(?='))'?s\b|v(?:ersion |\.)?(?P<version>\d+(?:\.\d+)+)\b|(?!\d)(?:"
    + "|".join(re.escape(key) + r"\b" * key[-1].isalpha() for key in _PHRASES)
    + ")",
    re.IGNORECASE | re.ASCII,
)
_LETTER = r"[^\W\d_]|[\u0300-\u1dff]"
_WORD = re.compile(
    rf"""(?P<address>[\w.-]*\w@\w[\w.-]*)
       | (?P<symbolic>[A-Za-z]\+\+?|[A-Za-z]\#|[A-Z]{{1,2}}-)(?![\w+\#-])
       | (?P<chunk>'?(?:{_LETTER}|\d)+(?:[-.'](?:{_LETTER}|\d)+)*)
       | \S""",
    re.VERBOSE,
)
_WORD_BEFORE_NUMBER = re.compile(r"[^\W\d]{4,}-(?=\d+-|[a-z]+-\d)|\d+-(?=[a-z]{3})")
_NO_AMOUNT = re.compile(r"0\d+|\d\d?\.[12]0")
"""007 is not 7, and Python 3.10 is not 3.1."""
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4,}")
"""Thai, Lao, Burmese and Khmer."""


def rewrite(phrase: str) -> list[str]:
    words: list[str] = []
    phrase, at = " ".join(phrase.split()), 0
    while at < len(phrase):
        found, at = _read(phrase, at)
        words += found
        at += phrase.startswith(" ", at)
    return words


@cache
def parts_in_phrases() -> dict[str, int]:
    """By a token's lower-case form. Beside these, any token with a digit `STARTS` a phrase."""
    names = units.names()
    starts = [
        *numbers.CARDINALS,
        *numbers.ORDINALS,
        *numbers.SCALES,
        "half",
        *quantities.NAMED_TIMES,
        *quantities.MULTIPLES,
    ]
    roles = {
        STARTS: starts,
        OPENS | CLOSES: [*names.months],
        OPENS: [*numbers.SIGNS, "a", "version", "us", "rs", *_money_signs()],
        CLOSES: [*names.words, *numbers.PARTS, "am", "pm", "a.m", "p.m", "'clock", "'s"],
        JOINS: ["o", "an", "a", "and", "of", "the", ",", ":", "/", "-", "."],
        HEAD: [*_BEFORE_IS.split(), *(word for key in _PHRASES for word in key.split()[:-1])],
        TAIL: ["'s", *(word for key in _PHRASES for word in key.split()[1:])],
        TAKES_LEFT: ["'t", *(f"'{key}" for key in _CLITICS), "@", "+", "#", "=", ">"],
        TAKES_RIGHT: ["@"],
        IS_REWRITTEN: [
            *_CONTRACTIONS,
            *_PHRASES,
            *names.weekdays,
            *starts,
        ],
    }
    roles[IS_REWRITTEN] += [*names.months, "non"]
    parts: dict[str, int] = {}
    for role, words in roles.items():
        for word in words:
            parts[word] = parts.get(word, 0) | role
    for word in ("a", "an", "of", "in", "per", "us", "/", "."):
        parts[word] = (parts.get(word, 0) & ~CLOSES) | JOINS
    return parts


def _money_signs() -> list[str]:
    spellings = units.names().by_spelling.items()
    return [key.lower() for key, (unit, *_) in spellings if unit.is_money and len(key) <= 3]


def _read(text: str, at: int) -> tuple[list[str], int]:
    """The words for what starts here, and its end."""
    if found := _SET_FORM.match(text, at):
        if found["version"]:
            return ["version", found["version"]], found.end()
        words = f"{found['decade']}s" if found["decade"] else _PHRASES[found[0].lower()]
        return words.split(), found.end()
    if quantity := quantities.read_quantity(text, at):
        source = text[at : quantity.end]
        is_kept = source.lower() in quantities.COUNTING_WORDS or _NO_AMOUNT.fullmatch(source)
        return [source if is_kept else quantity.spelling], quantity.end
    word = _WORD.match(text, at)
    assert word
    if word["chunk"]:
        chunk, end = word[0], word.end()
        if (first := _WORD_BEFORE_NUMBER.match(chunk)) and not first[0].isupper():
            return [first[0][:-1]], at + first.end()
        is_abbreviation = text.startswith(".", end) and not text.startswith("..", end)
        return _words_of(chunk), end + is_abbreviation
    return [word[0].replace("-", "\N{MINUS SIGN}") if word["symbolic"] else word[0]] * (
        word[0] != "-"
    ), word.end()


def _words_of(chunk: str) -> list[str]:
    """Of letters and digits, with any hyphens, periods and apostrophes among them."""
    names, folded = units.names(), chunk.lower()
    if folded.replace("n't", "nt") in _CONTRACTIONS:
        return _CONTRACTIONS[folded.replace("n't", "nt")].split()
    stem, apostrophe, clitic = chunk.rpartition("'")
    if apostrophe and clitic.lower() in (*_CLITICS, "s"):
        is_verb = stem.lower() in _BEFORE_IS.split()
        return [*rewrite(stem), _CLITICS.get(clitic.lower(), "is" if is_verb else "'s")]
    if any(map(str.isdigit, chunk)):
        is_code = any(map(str.isalpha, chunk))
        return [re.sub("[-']", "", chunk)] if is_code else chunk.split("-")
    if "-" in chunk:
        *first, last = chunk.split("-")
        parts = ["without", *first] if last == "free" else [*first, last]
        return [word for part in parts for word in rewrite(part)]
    if folded in quantities.NAMED_TIMES:
        return [quantities.NAMED_TIMES[folded]]
    if chunk[0].isupper() or len(chunk) > 5:
        if folded in names.weekdays and folded != "sun":
            return [names.weekdays[folded]]
        if folded in names.months:
            return [names.month_names[names.months[folded] - 1]]
    if _UNSPACED.search(chunk):
        return [chunk[i : i + 3] for i in range(len(chunk) - 2)]
    if re.fullmatch(r"(\w\.)+\w", chunk):
        return [chunk.replace(".", "")]
    return ["not"] if folded == "non" else [chunk]
