"""The parts that a model can have, and where each comes from when a folder lacks it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

from sts_spark.errors import StsError
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.concepts import ConceptCounts
from sts_spark.lexicon.paraphrases import Paraphrases
from sts_spark.model.regression import Regression, builtin_regression
from sts_spark.model.subwords import wordllama
from sts_spark.model.vectors import Vectors
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.records import Record
from sts_spark.units import UNITS


class Kind(NamedTuple):
    record: type
    job: str
    """The job that adds it to a model."""
    builtin: Callable[[], Any] | None = None


KINDS = {
    **{f"{unit}_vocabulary": Kind(Vocabulary, f"vocab CORPUS --units {unit}") for unit in UNITS},
    **{f"{unit}_vectors": Kind(Vectors, f"train CORPUS --units {unit}") for unit in UNITS},
    "word_vectors": Kind(Vectors, "train CORPUS --units word", wordllama),
    "concepts": Kind(ConceptCounts, "count-concepts CORPUS", lambda: builtin(ConceptCounts)),
    "paraphrases": Kind(Paraphrases, "import-paraphrases FILE", lambda: builtin(Paraphrases)),
    "blend": Kind(Regression, "fit PAIRS", lambda: builtin_regression("blend")),
    "blend_neural": Kind(
        Regression, "fit PAIRS --method blend_neural", lambda: builtin_regression("blend_neural")
    ),
}


class Source(Protocol):
    """Where a part's arrays come from: a folder on the driver, a broadcast on an executor."""

    def record(self, kind: type[Record]) -> Record: ...


class Parts:
    """A model's own parts, each read on first use, over the built-in ones."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.sources = sources
        self._records: dict[str, Any] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.sources or KINDS[name].builtin is not None

    def __getitem__(self, name: str) -> Any:
        kind = KINDS[name]
        if name not in self.sources:
            if kind.builtin is None:
                raise missing(name, "This job")
            return kind.builtin()
        if name not in self._records:
            try:
                self._records[name] = self.sources[name].record(kind.record)
            except KeyError as error:
                raise StsError(f"The model's {name} lack the array {error}. Rebuild it.") from None
        return self._records[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return Parts, (self.sources,)


def missing(name: str, user: str) -> StsError:
    return StsError(
        f"{user} needs {name}, which the model lacks. Run: sts-spark {KINDS[name].job} --model DIR, "
        "then use that --model."
    )
