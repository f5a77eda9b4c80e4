"""Training word2vec in rounds: gensim in the executors, Spark to merge, the driver to keep count."""

import hashlib
import math
import time
import uuid
from dataclasses import replace

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sts_spark.compiled import Array
from sts_spark.corpora.reading import Corpus
from sts_spark.model.vectors import Vectors
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.progress import say
from sts_spark.records import to_arrays
from sts_spark.shipping import Parcel
from sts_spark.storage import Location
from sts_spark.training import merging
from sts_spark.training.checkpoint import Checkpoint
from sts_spark.training.schedule import Round, schedule
from sts_spark.training.settings import Settings
from sts_spark.training.shard import ShardTrainer, first_weights

_LONGEST_PASSAGE = 20_000
"""In characters. Longer ones are cut at a space, so that they can be sampled and shared out."""
_MERGE_BYTES = 1 << 26
"""About how much of the merged change the driver takes at a time."""
_ROWS_AT_ONCE = 1 << 14


class Training:
    """The run that makes one unit's vectors."""

    def __init__(
        self, corpus: Corpus, unit: str, vocabulary: Vocabulary, settings: Settings, model: Location
    ) -> None:
        self._corpus, self._unit, self._vocabulary, self._settings = corpus, unit, vocabulary, settings
        identity = f"{corpus.digest} {replace(settings, threads=0)}".encode() + vocabulary.counts.tobytes()
        self.checkpoint = Checkpoint(model, unit, hashlib.sha256(identity).hexdigest()[:12])
        self._name = f"{unit}-{uuid.uuid4().hex}"

    def run(self) -> Vectors:
        vocabulary, settings = self._vocabulary, self._settings
        rounds = schedule(settings, int(vocabulary.counts.sum()))
        done, weights = self.checkpoint.load() or (0, first_weights(vocabulary.terms.size, settings))
        how = f"resuming after round {done}" if done else f"{vocabulary.terms.size:,} terms"
        say(f"Training {self._unit} vectors: {how}")
        terms = Parcel(self._corpus.spark, f"{self._name}-terms", to_arrays(vocabulary))
        for this_round in rounds[done:]:
            started = time.monotonic()
            self._advance(weights, this_round, terms)
            if this_round is not rounds[-1]:
                self.checkpoint.save(this_round.number + 1, weights)
            say(f"  round {this_round.number + 1} of {len(rounds)}, {time.monotonic() - started:.0f} s")
        terms.discard()
        table = _standardise(weights[: vocabulary.terms.size], vocabulary.counts, settings)
        return Vectors(vocabulary.terms, vocabulary.counts, vocabulary.truecased, table)

    def _advance(self, weights: Array, this_round: Round, terms: Parcel) -> None:
        spark, settings, number = self._corpus.spark, self._settings, this_round.number
        cores = spark.sparkContext.defaultParallelism
        is_alone = settings.shards == 1 and spark.sparkContext.master.startswith("local")
        threads = settings.threads or (cores if is_alone and "cluster" not in spark.sparkContext.master else 1)
        parcel = Parcel(spark, self._name, {"weights": weights}, number) if number else None
        trainer = ShardTrainer(self._unit, settings, this_round, threads, terms, parcel)
        blocks = self._shards(this_round).coalesce(cores).mapInArrow(trainer, merging.SCHEMA)
        pieces = max(math.ceil(weights.nbytes / _MERGE_BYTES), min(cores, this_round.shards))
        merged = blocks.repartition(pieces, "block").groupBy("block")
        for block in merged.applyInPandas(merging.sum_block, merging.SCHEMA).toLocalIterator(True):
            rows, changes = merging.unpack(block["rows"], block["changes"])
            weights[rows] += changes.astype(np.float32) * np.float32(merging.UNIT)
        if parcel:
            parcel.discard()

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


def _standardise(vectors: Array, counts: Array, settings: Settings) -> Array:
    """Centre and whiten in place, with each term weighing as much as it occurs in the corpus."""
    shares = (counts / counts.sum()).astype(np.float32)
    if settings.centre:
        vectors -= shares @ vectors
    if settings.whiten:
        slices = [slice(i, i + _ROWS_AT_ONCE) for i in range(0, len(vectors), _ROWS_AT_ONCE)]
        moments = [(vectors[rows].T * shares[rows]) @ vectors[rows] for rows in slices]
        variances, axes = np.linalg.eigh(np.sum(moments, axis=0, dtype=np.float64))
        scales = np.maximum(variances / variances.mean(), 1e-3) ** (-settings.whiten / 2)
        transform = ((axes * scales) @ axes.T).astype(np.float32)
        for rows in slices:
            vectors[rows] = vectors[rows] @ transform
    return vectors
