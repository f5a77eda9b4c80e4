"""Why a pair gets its score: what aligned, what each word weighs, and what was unknown."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.methods import accounts, alignment, blend, registry, word_vectors
from sts_spark.methods.aligner import stages
from sts_spark.methods.aligner.board import Reason
from sts_spark.methods.batch import Batch
from sts_spark.methods.coverage import unknown_words
from sts_spark.model.parts import BLENDS
from sts_spark.scorer import Model
from sts_spark.tables import printable, table
from sts_spark.text.inputs import check_length
from sts_spark.text.strings import Strings


class Word(NamedTuple):
    text: str
    weight: float | None
    """None under a method that does not weigh words."""
    partners: str
    reason: str
    is_unknown: bool


@dataclass(frozen=True)
class Explanation:
    method: str
    score: float
    first: list[Word]
    second: list[Word]
    features: dict[str, float]
    """What a blend saw."""

    def to_text(self) -> str:
        scale = registry.METHODS[self.method]
        sections = [
            f"{self.method}: {self.score:.4f} on a scale from {scale.lowest:g} to {scale.highest:g}"
        ]
        for title, words in (("first text", self.first), ("second text", self.second)):
            rows = ([w.text, w.weight, w.partners, w.reason] for w in words)
            sections.append(table([title, "weight", "aligned with", "why"], rows))
        if self.features:
            sections.append(table(["feature", "value"], self.features.items()))
        unknown = dict.fromkeys(word.text for word in self.first + self.second if word.is_unknown)
        sections.append(f"Unknown words: {printable(', '.join(unknown)) or 'none'}")
        if not self.method.startswith(("align", "blend")):
            sections[-1] += f"\nThe alignment is for comparison: {self.method} does not use it."
        return "\n\n".join(sections)


def explain(model: Model, first: str, second: str, method: str = registry.DEFAULT) -> Explanation:
    if registry.resolve([method], model.parts) != [method]:
        raise StsError("explain takes one method.")
    for row, text in enumerate((first, second), 1):
        check_length(text, row)
    try:
        ((_, batch),) = model.batches(Strings.of([first]), Strings.of([second]), [method])
    except UnicodeError:
        raise StsError("The texts are not valid UTF-8. Check the terminal's encoding.") from None
    score = float(registry.METHODS[method].score(batch)[0])
    seen = {}
    if method in BLENDS:
        with np.errstate(invalid="ignore", divide="ignore"):
            seen = {name: float(values[0]) for name, values in blend.inputs(batch, method).items()}
        batch = blend.as_fitted(batch, method)
    words = _words(batch, method)
    split = batch.tokens.offsets[1]
    return Explanation(method, score, words[:split], words[split:], seen)


def _words(batch: Batch, method: str) -> list[Word]:
    texts = batch.tokens.types.take(batch.tokens.ids).to_list()
    partners: list[list[str]] = [[] for _ in texts]
    reasons = [""] * len(texts)
    for i, j, reason in stages.links(batch).tolist():
        for own, other in ((i, j), (j, i)):
            partners[own].append(texts[other])
            reasons[own] = reasons[own] or Reason(reason).name.lower().replace("_", " ")
    weights = _weights(batch, method)
    shown = [None] * len(texts) if weights is None else weights.astype(float).tolist()
    unknown = unknown_words(batch)[batch.tokens.ids].tolist()
    return list(map(Word, texts, shown, map(" ".join, partners), reasons, unknown))


def _weights(batch: Batch, method: str) -> Array | None:
    if method.startswith("word_"):
        has_vector: Array = word_vectors.inverse_norms(batch) > 0
        return np.where(has_vector, word_vectors.word_weights(batch, method), 0)
    if method.startswith("align"):
        return alignment.content_words(batch, method)
    return accounts.token_weights(batch) if method in BLENDS else None
