"""What a user asks of `match` or `dedupe`, and what comes of it."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, NamedTuple

from sts_spark.errors import StsError
from sts_spark.io.progress import say
from sts_spark.kernels.arrays import Array
from sts_spark.methods.registry import METHODS
from sts_spark.methods.scorer import Model
from sts_spark.search.candidates import AFFORDABLE, Recall
from sts_spark.search.flow import Dataset, Flow
from sts_spark.search.ranking import METHODS_USED, Ranker
from sts_spark.search.sides import Side
from sts_spark.search.survey import Survey

MOST_MATCHES = 255
_NEURAL_BLOCK_ROWS = 512


@dataclass(frozen=True)
class Request:
    model: Model
    method: str | None = None
    """None is the ranker."""
    threshold: float | None = None
    exact: bool = False
    top: int = 1
    one_to_one: bool = False
    ranker: Ranker | None = None
    """In place of the built-in one."""

    def __post_init__(self) -> None:
        if not isinstance(self.top, Integral) or not 1 <= self.top <= MOST_MATCHES:
            raise StsError(f"top is {self.top!r}. Give a whole number from 1 to {MOST_MATCHES}.")
        lowest, highest = self.scale
        if self.threshold is not None and not (
            isinstance(self.threshold, Real) and lowest <= self.threshold <= highest
        ):
            raise StsError(
                f"The threshold is {self.threshold!r}. Give one from {lowest:g} to {highest:g}."
            )

    @property
    def methods(self) -> list[str]:
        return [self.method] if self.method else list(METHODS_USED)

    @property
    def scale(self) -> tuple[float, float]:
        return (
            (METHODS[self.method].lowest, METHODS[self.method].highest)
            if self.method
            else (0.0, 1.0)
        )

    @property
    def least_score(self) -> float:
        return -math.inf if self.threshold is None else self.threshold

    @property
    def embedder(self) -> str | None:
        """The method whose vectors each row carries, for its sketch and its scores."""
        if self.method is None:
            return None
        if METHODS[self.method].is_neural:
            return "transformer"
        return self.method if METHODS[self.method].embed else None

    def block_rows(self, flow: Flow) -> int:
        return _NEURAL_BLOCK_ROWS if self.embedder == "transformer" else flow.block_rows

    def is_exhaustive(self, survey: Survey) -> bool:
        return self.exact or survey.comparisons <= AFFORDABLE

    def embedded(self, side: Side) -> Side:
        if (name := self.embedder) is None:
            return side
        model = side.flow.shipped(self.model, [name])
        side = side.holding(
            side.flow.grouped(side.layout.blocks, side.blocks).map(lambda g: (g[0], g[1][0]))
        )
        side = side.map(
            lambda block: block.with_vectors(model.embed(block.table["text"], name))
        ).kept()
        return replace(
            side,
            nbytes=side.values.map(lambda b: b.table.nbytes).fold(int.__add__, int) + side.nbytes,
        )


class Columns(NamedTuple):
    """Those of a frame that a search reads."""

    texts: list[Any]
    within: Any = None

    @staticmethod
    def of(texts: Any, within: Any = None) -> "Columns":
        listed = list(texts) if isinstance(texts, list | tuple) else [texts]
        if not listed:
            raise StsError("Name at least one column of texts.")
        return Columns(listed, within)


class Outcome(NamedTuple):
    chosen: Dataset[Array]
    """Edges."""
    scored: Dataset[Array]
    """Whatever the threshold, with each left row's together."""
    recall: Recall | None

    @property
    def recall_note(self) -> str:
        if self.recall is None:
            return "The search was exhaustive."
        found, sought = self.recall
        if not sought:
            return "The search was approximate. No sampled row had a near one, to measure it by."
        return (
            f"The search was approximate. For a sample of rows it found {found / sought:.1%} of "
            f"the nearest ones ({found:,} of {sought:,}). For an exhaustive search, use --exact."
        )

    def say_recall(self) -> None:
        if self.recall is not None:
            say(self.recall_note)
