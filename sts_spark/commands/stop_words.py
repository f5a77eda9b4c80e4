"""The `stop-words` job: a domain's stop words, by document frequency."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sts_spark import storage
from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.methods.bags import bags_of
from sts_spark.pairs.origins import A, B
from sts_spark.pairs.reading import read_pairs
from sts_spark.pairs.request import PairRequest
from sts_spark.progress import say
from sts_spark.text.characters import LETTER, classes_in
from sts_spark.text.index import intern
from sts_spark.text.moses import tokenise
from sts_spark.text.strings import Strings
from sts_spark.training.counting import text_slices

_ALL_TEXTS = ""
"""Counted as a word of every text, so that one pass gives the total too."""


def derive(spark: SparkSession, request: PairRequest, share: float, out: str | None) -> None:
    if not 0 < share <= 1:
        raise StsError(f"--share is {share}. It must be above 0 and at most 1.")
    if out:
        storage.refuse_existing(storage.locate(out), request.overwrite)
    with read_pairs(spark, request) as pairs:
        texts = pairs.rows.select(F.explode(F.array(A, B)).alias("text")).dropna()
        counts = texts.mapInArrow(_count, "word string, texts long").groupBy("word")
        totals = counts.agg(F.sum("texts").alias("texts"))
        # A text has few words, so only so many words can each be in this share of the texts.
        commonest = totals.orderBy(F.desc("texts"), "word").head(int(min(1000 / share, 1e6)))
    words = [word for word, texts in commonest[1:] if texts >= share * commonest[0]["texts"]]
    listing = "".join(f"{word}\n" for word in words)
    if out:
        with storage.written(storage.locate(out)) as draft:
            draft.write_text(listing, encoding="utf-8")
        say(f"Wrote {len(words)} words to {out}")
    else:
        print(listing, end="")


def document_counts(texts: Strings) -> tuple[Strings, Array]:
    """Each lower-case word, and how many of the texts it is in."""
    tokens = tokenise(texts)
    words, ids = intern(tokens.lower_types)
    members = bags_of(tokens.by_text(ids[tokens.ids]), words.size).members.values
    kept = np.flatnonzero(classes_in(words) & LETTER)
    return words.take(kept), np.bincount(members, minlength=words.size)[kept]


def _count(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for texts in text_slices(batches):
        words, counts = document_counts(texts)
        columns = [[*words.to_list(), _ALL_TEXTS], np.append(counts, texts.size)]
        yield pa.record_batch(columns, ["word", "texts"])
