"""Rebuild the tokeniser's tables: Unicode classes from Python, abbreviations from sacremoses."""

import re
import sys
import unicodedata
from pathlib import Path

import numpy as np
from sacremoses import MosesTokenizer

from sts_spark.text.characters import DIGIT, LETTER, LOWER, SPACE, UNSTABLE, UPPER
from sts_spark.text.folding import FIRST_REPLACEMENT, KEPT, MOST_GROWTH, SET_APART

TARGET = Path(__file__).parent.parent / "sts_spark" / "text"
EVERY_CHARACTER = [chr(code) for code in range(sys.maxunicode + 1)]
OPTIONAL_MARK = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u0652]")
"""Accents, and the vowel points of Hebrew and Arabic."""
RESPELT = {
    **dict(zip("øØłŁđĐ\u0131", "oOlLdDi", strict=True)),
    "ß": "ss",
    "æ": "ae",
    "Æ": "Ae",
    "œ": "oe",
    "Œ": "Oe",
    "≥": ">=",
    "≤": "<=",
    "≠": "!=",
    **dict.fromkeys("\u2018\u2019\u02bc\u00b4\u2032", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb\u2033", '"'),
    **dict.fromkeys("™®©", ""),
    "\u2212": "-",
    "\u2014": " - ",
    "\u3002": ". ",
    "\u3001": ", ",
    "\u00ba": "\u00b0",
}
"""What Unicode's own decompositions leave alone."""


def joining_characters() -> set[str]:
    """Those that composition can join to the character before them, as Hangul vowels are."""
    decomposed = (unicodedata.normalize("NFD", character) for character in EVERY_CHARACTER)
    return {part for parts in decomposed for part in parts[1:]}


def classes_of(character: str, joining: set[str]) -> int:
    category = unicodedata.category(character)
    is_vowel_sign = category in ("Mn", "Mc") and "VARIATION" not in unicodedata.name(character, "")
    is_unstable = (
        (character < " " and not character.isspace())
        or character in joining
        or unicodedata.combining(character) > 0
        or not unicodedata.is_normalized("NFC", character)
    )
    return (
        SPACE * character.isspace()
        | LETTER * (category[0] == "L" or category == "Nl" or is_vowel_sign)
        | DIGIT * (category == "Nd")
        | LOWER * character.islower()
        | UPPER * (character.lower() != character)
        | UNSTABLE * is_unstable
    )


def folded(character: str) -> str:
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    if character in RESPELT:
        return RESPELT[character]
    if category == "Cf" or "VARIATION SELECTOR" in name or OPTIONAL_MARK.match(character):
        return ""
    if category in ("Nd", "Pd", "Zs", "Zl", "Zp"):
        return (
            str(unicodedata.digit(character))
            if category == "Nd"
            else "-"
            if category == "Pd"
            else " "
        )
    spelt = unicodedata.normalize("NFKC", character)
    if unicodedata.decomposition(character).startswith(("<fraction>", "<super>")):
        spelt = (" " if "FRACTION" in name else "^" * spelt.isdigit()) + spelt
    spelt = spelt.replace("\u2044", "/")
    if spelt != character:
        return "".join(f" {part} " if is_set_apart(part) else folded(part) for part in spelt)
    base, *marks = list(unicodedata.normalize("NFD", character))
    return folded(base) if marks and all(map(OPTIONAL_MARK.match, marks)) else character


def is_set_apart(character: str) -> bool:
    starts = ("CJK UNIFIED", "HIRAGANA LETTER", "KATAKANA", "HANGUL SYLLABLE")
    return unicodedata.name(character, "").startswith(starts)


def save_folding() -> None:
    rules = np.full(len(EVERY_CHARACTER), KEPT, np.uint16)
    replacements = [b""] * FIRST_REPLACEMENT
    for code, character in enumerate(EVERY_CHARACTER[0x80:], 0x80):
        spelt = character if unicodedata.category(character) == "Cs" else folded(character)
        if spelt != character and len(spelt.encode()) <= MOST_GROWTH * len(character.encode()):
            rules[code] = len(replacements)
            replacements.append(spelt.encode())
        elif is_set_apart(character):
            rules[code] = SET_APART
    data = np.frombuffer(b"".join(replacements), np.uint8)
    offsets = np.cumsum([0, *map(len, replacements)])
    np.savez_compressed(TARGET / "folding.npz", rules=rules, data=data, offsets=offsets)


def main() -> None:
    joining = joining_characters()
    classes = np.array([classes_of(character, joining) for character in EVERY_CHARACTER], np.uint8)
    cased = EVERY_CHARACTER[: np.flatnonzero(classes & UPPER)[-1] + 1]
    to_lower = np.array([ord(c.lower()[0]) - ord(c) for c in cased], np.int32)
    np.savez_compressed(TARGET / "characters.npz", classes=classes, to_lower=to_lower)

    save_folding()

    prefixes = MosesTokenizer("en").NONBREAKING_PREFIXES
    lines = sorted({prefix.replace(" #NUMERIC_ONLY#", " 0") for prefix in prefixes})
    (TARGET / "abbreviations.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
