"""Pairs made by rule from Wikipedia, and rated by rule, for what rated pairs seldom show."""

import bz2
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from scripts.edits import Editor, Words
from sts_spark import Model
from sts_spark.kernels.strings import Strings

SAME, CONFLICTING, ABRIDGED, ON_ONE_TOPIC, UNRELATED = 5.0, 3.0, 4.0, 2.0, 0.0
SENTENCE_END = re.compile(r"(?<=[a-z)][.?!]) (?=[A-Z])")

_FILES = 120
_VOWELS, _CONSONANTS = "aeiou", "bcdfghklmnprstvz"
_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "".join(map(chr, range(0x430, 0x44A))))


class Made(NamedTuple):
    rule: str
    rating: float
    a: str
    b: str


def articles(folder: Path, some: slice) -> list[list[str]]:
    """Each one's paragraphs."""
    files = sorted(folder.glob("*/*.bz2"))[some]
    text = "".join(bz2.decompress(file.read_bytes()).decode(errors="replace") for file in files)
    bodies = (article.split("\n") for article in text.split("</doc>"))
    found = ([line for line in body if line.count(" ") > 30] for body in bodies)
    return [paragraphs for paragraphs in found if len(paragraphs) >= 4]


def made_pairs(folder: Path, count: int, seed: int = 0) -> list[Made]:
    texts, chance = articles(folder, slice(-_FILES, None)), random.Random(seed)
    every = [s for article in texts for line in article for s in SENTENCE_END.split(line)]
    bands = [[s for s in every if a <= s.count(" ") <= b] for a, b in ((3, 6), (7, 11), (12, 25))]
    sentences = [sentence for band in bands for sentence in chance.sample(band, count)]
    chance.shuffle(sentences)
    return [
        *_edited(sentences, count, seed),
        *_unrelated(sentences[: count // 4], chance),
        *(pair for _ in range(count // 20) for pair in _documents(texts, chance)),
    ]


def _edited(sentences: list[str], count: int, seed: int) -> Iterator[Made]:
    texts = Model.load().analyse(Strings.of(sentences))
    tags = texts.tokens.by_text(texts.tags)
    tagged = [(words, tags.row(i).tolist()) for i, words in enumerate(texts.tokens.to_lists())]
    by_tag: dict[int, Words] = defaultdict(list)
    for words, own in tagged:
        for word, tag in zip(words, own, strict=True):
            by_tag[tag].append(word)
    editor = Editor(seed, by_tag)
    for rating, edits in ((SAME, editor.harmless), (CONFLICTING, editor.harmful)):
        for edit in edits:
            tried = ((s, edit(*s)) for s in editor.random.sample(tagged, len(tagged)))
            for sentence, edited in islice((t for t in tried if t[1]), count // (2 * len(edits))):
                other = editor.random.choice(editor.harmless)(*sentence)
                original = other if other and editor.random.random() < 0.3 else sentence[0]
                yield Made(edit.__name__, rating, " ".join(original), " ".join(edited or []))


def _unrelated(sentences: list[str], chance: random.Random) -> Iterator[Made]:
    for a, b in zip(sentences[::2], sentences[1::2], strict=False):
        respell = chance.choice([str.strip, *OTHER_LANGUAGES])
        yield Made("unrelated", UNRELATED, respell(a), respell(b))


def _in_cyrillic(text: str) -> str:
    return text.lower().translate(_CYRILLIC)


def _in_ideographs(text: str) -> str:
    """One for every three letters, out of two thousand."""
    syllables = re.findall(r"\w{1,3}", text.lower())
    return "".join(chr(0x4E00 + int.from_bytes(s.encode()) % 1999) for s in syllables)


def _with_endings(text: str) -> str:
    return re.sub(r"[^\W\d]+", lambda word: word[0] + ("en", "o", "ak")[len(word[0]) % 3], text)


OTHER_LANGUAGES: tuple[Callable[[str], str], ...] = (
    _with_endings,
    _with_endings,
    _in_cyrillic,
    _in_ideographs,
)
"""Stand-ins, whose words the lexicon lacks as it does a real one's."""


def enciphered(shift: int, text: str) -> str:
    """With other letters in all but its names and numbers, as in a related language."""
    letters = "".join(kind[shift:] + kind[:shift] for kind in (_VOWELS, _CONSONANTS))
    cipher = str.maketrans(_VOWELS + _CONSONANTS, letters)
    return re.sub(r"^\w+|\b[a-z]+", lambda word: word[0].lower().translate(cipher), text)


MIXED_LANGUAGES: tuple[tuple[Callable[[str], str], Callable[[str], str]], ...] = (
    (partial(enciphered, 1), partial(enciphered, 2)),
    (partial(enciphered, 1), _in_ideographs),
    (str.strip, partial(enciphered, 3)),
    (_with_endings, _in_cyrillic),
)


def _documents(texts: list[list[str]], chance: random.Random) -> Iterator[Made]:
    article, other = chance.sample(texts, 2)
    size = min(chance.choice([1, 1, 2, 4, 20, 50]), len(article) // 2)
    start = chance.randrange(len(article) - 2 * size + 1)
    first, second = (" ".join(article[at : at + size]) for at in (start, start + size))
    yield Made("unrelated documents", UNRELATED, first, " ".join(other[:size]))
    yield Made("one topic", ON_ONE_TOPIC, first, second)
    sentences = SENTENCE_END.split(first)
    if len(sentences) > 3:
        a, b = (" ".join(s for s in sentences if chance.random() < 0.8) or first for _ in "ab")
        yield Made("abridged", ABRIDGED, a, b) if a != b else Made("copied", SAME, a, b)
