"""Why a pair gets its score: what aligned, what each word weighs, and what was unknown."""

from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from sts_spark.analysis.aligner.board import Reason
from sts_spark.analysis.aligner.stages import links
from sts_spark.analysis.canonical import CanonicalBatch
from sts_spark.analysis.coverage import unknown_words
from sts_spark.analysis.facts.leftovers import relinked
from sts_spark.analysis.pairs import PairBatch
from sts_spark.io.terminal import cell_text, printable, table
from sts_spark.methods.blend.reasons import reasons
from sts_spark.methods.registry import METHODS, Method


class Word(NamedTuple):
    text: str
    weight: float | None
    """None under a method that does not weigh words."""
    partners: str
    reason: str
    is_unknown: bool


@dataclass(frozen=True, repr=False)
class Explanation:
    method: str
    score: float
    first: list[Word]
    second: list[Word]
    features: dict[str, float]
    """What a supervised method saw."""
    reasons: list[str]
    """Where it found the texts to conflict, in words."""

    def __repr__(self) -> str:
        tables = (table(header, rows) for header, rows in self._tables())
        lead = "\n".join([*map(printable, self.reasons), self._headline()])
        return "\n\n".join([lead, *tables, "\n".join(map(printable, self._notes()))])

    def _repr_html_(self) -> str:
        def row(cells: list[Any], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell_text(c))}</{tag}>' for c in cells)}</tr>"

        tables = "".join(
            f"<table>{row(header, 'th')}{''.join(row(cells, 'td') for cells in rows)}</table>"
            for header, rows in self._tables()
        )
        notes = "".join(f"<p>{escape(note)}</p>" for note in self._notes())
        lead = "".join(
            f"<p><b>{escape(line)}</b></p>" for line in [*self.reasons, self._headline()]
        )
        style = "display: flex; flex-wrap: wrap; gap: 2em; align-items: start"
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{lead}'
            f'<div style="{style}">{tables}</div>{notes}</div>'
        )

    def _headline(self) -> str:
        scale = METHODS[self.method]
        return (
            f"{self.method}: {self.score:.4f} on a scale from {scale.lowest:g} to {scale.highest:g}"
        )

    def _tables(self) -> list[tuple[list[str], list[list[Any]]]]:
        tables: list[tuple[list[str], list[list[Any]]]] = [
            ([title, "weight", "aligned with", "why"], [list(word[:4]) for word in words])
            for title, words in (("first text", self.first), ("second text", self.second))
        ]
        if self.features:
            tables.append((["feature", "value"], list(map(list, self.features.items()))))
        return tables

    def _notes(self) -> list[str]:
        unknown = dict.fromkeys(word.text for word in self.first + self.second if word.is_unknown)
        notes = [f"Unknown words: {', '.join(unknown) or 'none'}"]
        if not METHODS[self.method].aligns:
            notes.append(f"The alignment is for comparison: {self.method} does not use it.")
        return notes


def explain(pair: PairBatch, name: str) -> Explanation:
    """Of a batch of two texts, which are its one pair."""
    method = METHODS[name]
    score = float(method.score(pair)[0])
    features = method.features(pair) if method.features else {}
    seen = method.as_seen(pair)
    words, split = _words(seen, method), seen.texts.tokens.offsets[1]
    values = {feature: float(column[0]) for feature, column in features.items()}
    return Explanation(name, score, words[:split], words[split:], values, reasons(seen))


def _words(pair: PairBatch, method: Method) -> list[Word]:
    first, second = pair.texts.tokens.to_lists()
    texts = first + second
    partners: list[list[str]] = [[] for _ in texts]
    why = [""] * len(texts)
    for i, j, reason in links(pair).tolist():
        for own, other in ((i, j), (j, i)):
            partners[own].append(texts[other])
            why[own] = why[own] or _worded(reason)
    if isinstance(pair.texts, CanonicalBatch):
        sides, notes, _ = relinked(pair)
        for i, (j, reason) in enumerate(zip(sides.values["partner"], notes["reason"], strict=True)):
            if reason or (j < 0 and sides.values["is_content"][i]):
                partners[i], why[i] = ([texts[j]], _worded(reason)) if reason else ([], "")
    weights = [None] * len(texts)
    if method.word_weights:
        weights = method.word_weights(pair).astype(float).tolist()
    unknown = unknown_words(pair.texts).tolist()
    return list(map(Word, texts, weights, map(" ".join, partners), why, unknown))


def _worded(reason: int) -> str:
    return Reason(reason).name.lower().replace("_", " ")
