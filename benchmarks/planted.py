"""Wikipedia's sentences, with near copies planted among them, and traps that look like them."""

import calendar
import random
import re
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from benchmarks import inputs

_SHARE = 0.05
"""Of the rows are copies, and as many are traps."""
_FILLERS = ("actually", "really", "also", "basically", "indeed", "just", "simply")
_NAMES = ("Anderson", "Berlin", "Chile", "Dawson", "Ethiopia", "Fletcher", "Geneva", "Hungary")
_NAME = rf"(?<=[a-z,] )(?!{'|'.join(calendar.month_name[1:])})[A-Z][a-z]{{2,}}\b"
_VERB = r"\b(?:is|are|was|were|has|have|had|can|will)\b(?! n)"

Edit = Callable[[str, random.Random], str]


def _changing(pattern: str, change: Edit) -> Edit:
    def edit(text: str, chance: random.Random) -> str:
        for found in chance.sample(places := list(re.finditer(pattern, text)), len(places)):
            return text[: found.start()] + change(found[0], chance) + text[found.end() :]
        return text

    return edit


def _mistyped(word: str, chance: random.Random) -> str:
    k = chance.randrange(1, len(word) - 2)
    a, b = word[k], word[k + 1]
    return (
        word[:k]
        + chance.choice([b, b + a, a + a + b, chance.choice("aeinrst") + b])
        + word[k + 2 :]
    )


COPIES: dict[str, Edit] = {
    "typo": _changing(r"\b[a-z]{5,}\b", _mistyped),
    "case": lambda text, chance: chance.choice([str.lower, str.upper, str.title])(text),
    "punctuation": lambda text, _: re.sub(r'[,.;:"()]+(?= |$)|["(]', "", text),
    "filler": _changing(_VERB, lambda verb, chance: f"{verb} {chance.choice(_FILLERS)}"),
}
TRAPS: dict[str, Edit] = {
    "number": _changing(r"\b\d{1,6}\b", lambda n, chance: str(int(n) + chance.randint(1, 9))),
    "negation": _changing(_VERB, lambda verb, _: f"{verb} not"),
    "name": _changing(_NAME, lambda _, chance: chance.choice(_NAMES)),
}


def planted(data: Path | None, count: int, seed: int = 0, kind: str = "sentences") -> pa.Table:
    """`kind` names a row's edits, and `source` is the row that it was made from.

    A copy has one or two edits. When the sentences run out, as many again are spliced from them.
    """
    chance, (first, second) = random.Random(seed), inputs.pairs(data, kind, seed)
    texts = [text for pair in zip(first, second, strict=True) for text in pair]
    texts += list(map(_spliced, texts[: max(count - len(texts), 0)], texts[::-1]))
    texts = texts[: int(count * (1 - 2 * _SHARE))]
    rows = [(text, "", -1) for text in texts]
    sources = iter(chance.sample(range(len(texts)), len(texts)))
    for edits, most in ((COPIES, 2), (TRAPS, 1)):
        wanted = len(rows) + round(len(texts) * _SHARE / (1 - 2 * _SHARE))
        while len(rows) < wanted:
            source, kinds = next(sources), chance.sample(list(edits), chance.randint(1, most))
            text = texts[source]
            for name in kinds:
                text = edits[name](text, chance)
            rows += [(text, " ".join(kinds), source)] * (text != texts[source])
    return pa.table(list(zip(*rows, strict=True)), ["text", "kind", "source"])


def _spliced(first: str, second: str) -> str:
    a, b = first.split(), second.split()
    return " ".join([*a[len(a) // 2 :], *b[: len(b) // 2]])
