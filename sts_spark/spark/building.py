"""The jobs that add to a model from a corpus: `vocab`, `train` and `count-concepts`."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from multiprocessing.pool import ThreadPool
from typing import Any

from pyspark.sql import SparkSession

from sts_spark.errors import StsError
from sts_spark.io.progress import say
from sts_spark.model.folder import ModelFolder
from sts_spark.spark import counting
from sts_spark.spark.corpus import Corpus, CorpusRequest
from sts_spark.spark.embeddings import Training
from sts_spark.spark.session import configured, is_connect, is_local
from sts_spark.spark.shipping import send_kernels
from sts_spark.training.schedule import with_bearable_shards
from sts_spark.training.settings import Settings

_CORPUS_SETTINGS = {
    "spark.sql.execution.arrow.maxRecordsPerBatch": "4000",  # A record can be a whole article.
    "spark.sql.files.openCostInBytes": str(1 << 18),
    "spark.sql.files.maxPartitionBytes": str(1 << 25),
    "spark.sql.files.ignoreCorruptFiles": "false",
}
_TRAINING_SETTINGS = {"spark.sql.adaptive.enabled": "false"}
"""An adaptive plan runs inside `DataFrame.rdd`, under a lock that makes the units take turns."""


def vocab(
    spark: SparkSession,
    request: CorpusRequest,
    model: str,
    units: Mapping[str, Settings],
    overwrite: bool = False,
) -> None:
    folder = ModelFolder(model)
    folder.refuse_existing([f"{unit}_vocabulary" for unit in units], overwrite)
    with _opened(spark, request) as corpus:
        _add_vocabularies(corpus, folder, units)


def train(
    spark: SparkSession,
    request: CorpusRequest,
    model: str,
    units: Mapping[str, Settings],
    overwrite: bool = False,
) -> None:
    """Build what the model lacks. Each unit is stored when it is done, so a rerun carries on."""
    folder = ModelFolder(model)
    held = folder.parts()
    folder.refuse_existing([], overwrite)
    lacking = {
        u: settings for u, settings in units.items() if overwrite or f"{u}_vectors" not in held
    }
    if not lacking:
        folder.refuse_existing([f"{unit}_vectors" for unit in units], overwrite)
    for unit in sorted(units.keys() - lacking.keys()):
        say(f"Keeping the {unit} vectors that the model has. To train them again, add --overwrite.")
    with _opened(spark, request) as corpus:
        uncounted = {
            u: s for u, s in lacking.items() if not _is_counted(corpus, folder, u, s, overwrite)
        }
        if uncounted:
            _add_vocabularies(corpus, folder, uncounted)
        _add_vectors(corpus, folder, lacking)


def count_concepts(
    spark: SparkSession,
    request: CorpusRequest,
    model: str,
    split_credit: bool = False,
    overwrite: bool = False,
) -> None:
    folder = ModelFolder(model)
    folder.refuse_existing(["concepts"], overwrite)
    with _opened(spark, request) as corpus:
        counts = counting.count_concepts(corpus.passages, split_credit)
        folder.add({"concepts": (counts, _facts(corpus, split_credit=split_credit))})
        say(f"Counted {len(counts.counts):,} concepts")


@contextmanager
def _opened(spark: SparkSession, request: CorpusRequest) -> Iterator[Corpus]:
    if is_connect(spark):
        raise StsError("The corpus jobs need a classic session, and not Spark Connect.")
    send_kernels(spark)
    with configured(spark, _CORPUS_SETTINGS), closing(Corpus(spark, request)) as corpus:
        yield corpus
        say(corpus.summary())


def _add_vocabularies(corpus: Corpus, folder: ModelFolder, units: Mapping[str, Settings]) -> None:
    min_counts = {unit: settings.min_count for unit, settings in units.items()}
    found, parts = counting.vocabularies(corpus.passages, min_counts), {}
    for unit, (vocabulary, distinct, occurrences) in found.items():
        counted = {"occurrences": occurrences, "distinct": distinct, "kept": vocabulary.terms.size}
        facts = _facts(corpus, min_count=min_counts[unit]) | {"counted": counted}
        parts[f"{unit}_vocabulary"] = vocabulary, facts
        say(f"Counted {unit}: " + ", ".join(f"{n:,} {what}" for what, n in counted.items()))
    folder.add(parts)


def _add_vectors(corpus: Corpus, folder: ModelFolder, units: Mapping[str, Settings]) -> None:
    """Units train side by side, which uses the cores far better than threads on one table do."""
    context, unfinished = corpus.spark.sparkContext, set(units)
    cores = context.defaultParallelism
    vocabularies = {unit: folder.parts()[f"{unit}_vocabulary"].record for unit in units}
    units = {
        unit: with_bearable_shards(unit, settings, int(vocabularies[unit].counts.sum()))
        for unit, settings in units.items()
    }
    facts = {unit: _facts(corpus, **asdict(settings)) for unit, settings in units.items()}
    at_once = min(len(units), max(1, cores // max(s.shards for s in units.values())))

    def free_cores() -> int:
        return cores // min(at_once, len(unfinished)) if is_local(corpus.spark) else 1

    def add(unit: str) -> None:
        training = Training(corpus, unit, vocabularies[unit], units[unit], folder.location)
        vectors = training.run(free_cores)
        folder.add({f"{unit}_vectors": (vectors, facts[unit])})
        training.checkpoint.remove()
        unfinished.remove(unit)

    with configured(corpus.spark, _TRAINING_SETTINGS), ThreadPool(at_once) as pool:
        try:
            list(pool.imap_unordered(add, sorted(units, reverse=True)))  # The slowest start first.
        except BaseException:
            with suppress(Exception):  # The context may have died with the job.
                context.cancelAllJobs()
            raise


def _is_counted(
    corpus: Corpus, folder: ModelFolder, unit: str, settings: Settings, overwrite: bool
) -> bool:
    part = folder.parts().get(f"{unit}_vocabulary")
    if part is None:
        return False
    made_from = part.facts["corpus"]["digest"], part.facts["settings"]["min_count"]
    if made_from != (corpus.digest, settings.min_count) and not overwrite:
        raise StsError(
            f"The model's {unit} vocabulary is of another corpus or another --min-count "
            f"({made_from[1]}). Give the same ones, or add --overwrite to count again."
        )
    return not overwrite


def _facts(corpus: Corpus, **settings: Any) -> dict[str, Any]:
    return {"settings": settings, "corpus": {"digest": corpus.digest, **corpus.tally}}
