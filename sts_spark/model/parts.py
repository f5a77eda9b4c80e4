"""The parts that a model can have, and where each comes from when a folder lacks it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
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

BLENDS = ("blend", "blend_neural")
BLEND_INPUTS = ("word_vectors", "paraphrases")
"""A blend fitted on a model's own such parts keeps copies, so that nothing can change them."""


class Kind(NamedTuple):
    record: type
    job: str
    """The job that adds it to a model."""
    builtin: Callable[[], Any] | None = None


_OWN = {
    **{f"{unit}_vocabulary": Kind(Vocabulary, f"vocab CORPUS --units {unit}") for unit in UNITS},
    **{f"{unit}_vectors": Kind(Vectors, f"train CORPUS --units {unit}") for unit in UNITS},
    "word_vectors": Kind(Vectors, "train CORPUS --units word", wordllama),
    "concepts": Kind(ConceptCounts, "count-concepts CORPUS", partial(builtin, ConceptCounts)),
    "paraphrases": Kind(Paraphrases, "import-paraphrases FILE", partial(builtin, Paraphrases)),
    **{
        blend: Kind(Regression, f"fit PAIRS --method {blend}", partial(builtin_regression, blend))
        for blend in BLENDS
    },
}
KINDS = _OWN | {f"{blend}_{part}": _OWN[part] for blend in BLENDS for part in BLEND_INPUTS}


class Source(Protocol):
    """Where a part comes from: a folder on the driver, a broadcast on an executor."""

    def record(self, kind: type[Record]) -> Record: ...


@dataclass(frozen=True)
class Parts:
    """A model's own parts, each read on first use, over the built-in ones."""

    sources: Mapping[str, Source]

    def __contains__(self, name: str) -> bool:
        return name in self.sources or KINDS[name].builtin is not None

    def __getitem__(self, name: str) -> Any:
        kind = KINDS[name]
        if name in self.sources:
            return self.sources[name].record(kind.record)
        if kind.builtin is None:
            raise missing(name, "This job")
        return kind.builtin()


def missing(name: str, user: str) -> StsError:
    return StsError(
        f"{user} needs {name}, which the model lacks. Run: sts-spark {KINDS[name].job} "
        "--model DIR, then use that --model."
    )
