"""Training word2vec in rounds: gensim trains in the executors, and Spark merges."""

import math
import time
import uuid
from collections.abc import Callable
from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sts_spark.io.progress import say
from sts_spark.io.storage import Location
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.digests import digest
from sts_spark.kernels.records import to_arrays
from sts_spark.model.vectors import Vectors
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.spark.broadcast import BroadcastArrays
from sts_spark.spark.corpus import Corpus
from sts_spark.spark.failures import reporting
from sts_spark.spark.session import is_local
from sts_spark.training import merging
from sts_spark.training.checkpoint import Checkpoint
from sts_spark.training.schedule import Round, schedule
from sts_spark.training.settings import Settings
from sts_spark.training.shard import ShardTrainer, first_weights
from sts_spark.training.whitening import standardise

_LONGEST_PASSAGE = 20_000
"""In characters. Longer ones are cut at a space, so that they can be sampled and shared out."""
_MERGE_BYTES, _MERGES_AT_ONCE = 1 << 24, 4
"""The driver takes the merged change in pieces, so that it needs little heap."""


class Training:
    """The run that makes one unit's vectors."""

    def __init__(
        self, corpus: Corpus, unit: str, vocabulary: Vocabulary, settings: Settings, model: Location
    ) -> None:
        self._corpus, self._unit = corpus, unit
        self._vocabulary, self._settings = vocabulary, settings
        identity = f"{corpus.digest} {replace(settings, threads=0)}".encode()
        self.checkpoint = Checkpoint(model, unit, digest(identity + vocabulary.counts.tobytes()))
        self._name = f"{unit}-{uuid.uuid4().hex}"

    def run(self, free_cores: Callable[[], int]) -> Vectors:
        vocabulary, settings = self._vocabulary, self._settings
        rounds = schedule(settings, int(vocabulary.counts.sum()))
        saved = self.checkpoint.load()
        done, weights = saved or (0, first_weights(vocabulary.terms.size, settings))
        how = f"resuming after round {done}" if done else f"{vocabulary.terms.size:,} terms"
        say(f"Training {self._unit} vectors: {how}")
        terms = BroadcastArrays(
            self._corpus.spark, f"{self._name}-terms", to_arrays(vocabulary), Vocabulary
        )
        for this_round in rounds[done:]:
            started = time.monotonic()
            threads = settings.threads or (free_cores() if settings.shards == 1 else 1)
            self._advance(weights, this_round, terms, threads)
            if not this_round.is_last:
                self.checkpoint.save(this_round.number + 1, weights)
            seconds = time.monotonic() - started
            say(f"  {self._unit}: round {this_round.number + 1} of {len(rounds)}, {seconds:.0f} s")
        terms.discard()
        table = standardise(weights[: vocabulary.terms.size], vocabulary.counts, settings)
        return Vectors(vocabulary.terms, vocabulary.counts, vocabulary.truecased, table)

    def _advance(
        self, weights: Array, this_round: Round, terms: BroadcastArrays, threads: int
    ) -> None:
        spark, settings, number = self._corpus.spark, self._settings, this_round.number
        sent = (
            BroadcastArrays(spark, self._name, {"weights": weights}, version=number)
            if number
            else None
        )
        trainer = ShardTrainer(self._unit, settings, this_round, threads, terms, sent)
        shards = self._shards(this_round)
        if is_local(spark):  # A task sums its shards' changes. A cluster may yet gain cores.
            shards = shards.coalesce(spark.sparkContext.defaultParallelism)
        blocks = shards.mapInArrow(reporting(trainer), merging.SCHEMA)
        pieces = math.ceil(weights.nbytes / _MERGE_BYTES)
        by_block = blocks.repartition(pieces, "block").rdd
        # Not toLocalIterator, which keeps all its results in the heap.
        for first in range(0, pieces, _MERGES_AT_ONCE):
            some = range(first, min(first + _MERGES_AT_ONCE, pieces))
            merged = spark.sparkContext.runJob(by_block, merging.sum_blocks, list(some))
            for rows, changes in merged:
                weights[rows] += changes
        if sent:
            sent.discard()

    def _shards(self, this_round: Round) -> DataFrame:
        """The round's text, one shard to a partition, in an order that only the seed decides."""
        text, seed = F.col("text"), F.lit(self._settings.seed)
        cut = F.regexp_extract_all(text, F.lit(rf"(?s).{{1,{_LONGEST_PASSAGE}}}(?:\s|$)|\S+"), 0)
        pieces = F.when(F.octet_length(text) > _LONGEST_PASSAGE, cut).otherwise(F.array(text))
        place = F.shiftrightunsigned(F.xxhash64(text, seed), 11) / 2.0**53
        return (
            self._corpus.passages.select(F.explode(pieces).alias("text"))
            .where((place >= this_round.start) & (place < this_round.end))
            .withColumn("order", F.xxhash64(text, seed, F.lit(this_round.epoch)))
            .repartition(this_round.shards, "order")
            .sortWithinPartitions("order")
            .select(F.spark_partition_id().alias("shard"), text)
        )
