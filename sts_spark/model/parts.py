"""The parts that a model can have, and where each comes from when a folder lacks it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.lexicon.builtin import builtin, lexicon_digest
from sts_spark.lexicon.concepts import ConceptCounts
from sts_spark.lexicon.paraphrases import Paraphrases
from sts_spark.model.neural.sentence_model import SentenceModel
from sts_spark.model.regression import Regression, builtin_regression, regression_digest
from sts_spark.model.subwords import wordllama, wordllama_digest
from sts_spark.model.vectors import Vectors
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.text.units import UNITS

BLENDS = ("blend", "blend_neural", "same")
BLEND_INPUTS = ("word_vectors", "paraphrases")
"""A blend fitted on a model's own such parts keeps copies, so that nothing can change them."""


class Source(Protocol):
    """Where a part comes from: a folder, a model hub, or a broadcast on an executor."""

    @property
    def digest(self) -> str: ...

    @property
    def record(self) -> Any: ...

    def arrays(self) -> Mapping[str, Array]: ...


class Builtin(NamedTuple):
    record: Callable[[], Any]
    digest: Callable[[], str]


class Kind(NamedTuple):
    record: type
    job: str = ""
    """The job that adds it to a model."""
    builtin: Builtin | None = None


def _from_lexicon(record: type, job: str) -> Kind:
    return Kind(record, job, Builtin(partial(builtin, record), lexicon_digest))


def _fitted(name: str) -> Kind:
    shipped = Builtin(partial(builtin_regression, name), partial(regression_digest, name))
    return Kind(Regression, f"fit PAIRS --method {name}", shipped)


_OWN = {
    **{f"{unit}_vocabulary": Kind(Vocabulary, f"vocab CORPUS --units {unit}") for unit in UNITS},
    **{f"{unit}_vectors": Kind(Vectors, f"train CORPUS --units {unit}") for unit in UNITS},
    "word_vectors": Kind(
        Vectors, "train CORPUS --units word", Builtin(wordllama, wordllama_digest)
    ),
    "concepts": _from_lexicon(ConceptCounts, "count-concepts CORPUS"),
    "paraphrases": _from_lexicon(Paraphrases, "import-paraphrases FILE"),
    "blend": _fitted("blend"),
    "same": _fitted("same"),
    "blend_neural": Kind(Regression),
}
STORED_KINDS = _OWN | {f"{blend}_{part}": _OWN[part] for blend in BLENDS for part in BLEND_INPUTS}
KINDS = STORED_KINDS | {"transformer": Kind(SentenceModel)}


@dataclass(frozen=True)
class Parts:
    """A model's own parts over the built-in ones."""

    sources: Mapping[str, Source]

    def __contains__(self, name: str) -> bool:
        return name in self.sources or KINDS[name].builtin is not None

    def __getitem__(self, name: str) -> Any:
        return self.sources[name].record if name in self.sources else _builtin(name).record()

    def digest(self, name: str) -> str:
        return self.sources[name].digest if name in self.sources else _builtin(name).digest()


def missing(name: str, user: str) -> StsError:
    return StsError(
        f"{user} needs {name}, which the model lacks. Run: sts-spark {KINDS[name].job} "
        "--model DIR, then use that --model."
    )


def _builtin(name: str) -> Builtin:
    if found := KINDS[name].builtin:
        return found
    raise missing(name, "This job")
