"""Rebuild the tokeniser's tables: Unicode classes from Python, abbreviations from sacremoses."""

import sys
import unicodedata
from pathlib import Path

import numpy as np
from sacremoses import MosesTokenizer

from sts_spark.text.characters import DIGIT, LETTER, LOWER, SPACE, UNSTABLE, UPPER

TARGET = Path(__file__).parent.parent / "sts_spark" / "text"
EVERY_CHARACTER = [chr(code) for code in range(sys.maxunicode + 1)]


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


def main() -> None:
    joining = joining_characters()
    classes = np.array([classes_of(character, joining) for character in EVERY_CHARACTER], np.uint8)
    cased = EVERY_CHARACTER[: np.flatnonzero(classes & UPPER)[-1] + 1]
    to_lower = np.array([ord(c.lower()[0]) - ord(c) for c in cased], np.int32)
    np.savez_compressed(TARGET / "characters.npz", classes=classes, to_lower=to_lower)

    prefixes = MosesTokenizer("en").NONBREAKING_PREFIXES
    lines = sorted({prefix.replace(" #NUMERIC_ONLY#", " 0") for prefix in prefixes})
    (TARGET / "abbreviations.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
