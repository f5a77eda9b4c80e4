"""Counting a corpus's terms and concepts: each task tallies its own, and Spark adds them up."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sts_spark.errors import StsError
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.concepts import ConceptCounts
from sts_spark.model.vocabulary import Vocabulary
from sts_spark.training import concept_counts, counting


def term_counts(passages: DataFrame, units: Sequence[str]) -> DataFrame:
    """Columns `unit`, `term` and `count`. All casings of a word count for its truecased form."""
    schema = "unit string, folded string, term string, count long, inside long"
    tallies = passages.select("text").mapInArrow(partial(counting.count_terms, units), schema)
    casings = tallies.groupBy("unit", "folded", "term").agg(
        F.sum("count").alias("count"), F.sum("inside").alias("inside")
    )
    usual = F.max(F.struct("inside", "count", "term"))["term"]
    terms = casings.groupBy("unit", "folded").agg(
        usual.alias("term"), F.sum("count").alias("count")
    )
    return terms.drop("folded")


class Counted(NamedTuple):
    vocabulary: Vocabulary
    """The terms that reach the minimum count."""
    distinct: int
    occurrences: int
    """Both of all terms, however rare."""


def vocabularies(passages: DataFrame, min_counts: Mapping[str, int]) -> dict[str, Counted]:
    """Of rare terms, only their number comes to the driver."""
    least = F.create_map(*(F.lit(x) for item in min_counts.items() for x in item))[F.col("unit")]
    kept_term = F.when(F.col("count") >= least, F.col("term")).alias("term")
    rows = term_counts(passages, list(min_counts)).groupBy("unit", kept_term)
    counts: Any = rows.agg(F.sum("count").alias("count"), F.count("*").alias("terms")).toPandas()
    counts = counts.sort_values(["count", "term"], ascending=[False, True])
    found = {}
    for unit, min_count in min_counts.items():
        everything = counts[counts["unit"] == unit]
        kept = everything.dropna()
        if len(kept) < 2:
            raise StsError(
                f"The corpus is too small: {len(kept)} {unit} term(s) occur {min_count} times or "
                "more. Add text, or lower --min-count."
            )
        terms, is_truecased = Strings.of(kept["term"]), np.array(unit == "word")
        vocabulary = Vocabulary(terms, kept["count"].to_numpy(np.int64), is_truecased)
        found[unit] = Counted(
            vocabulary, int(everything["terms"].sum()), int(everything["count"].sum())
        )
    return found


def count_concepts(passages: DataFrame, split_credit: bool) -> ConceptCounts:
    rows = passages.mapInArrow(concept_counts.count_forms, "class long, form long, count long")
    totals = sorted(rows.groupBy("class", "form").sum("count").collect())
    classes, forms, counts = np.array(totals, np.int64).reshape(-1, 3).T
    return concept_counts.credit_forms(classes, forms, counts, split_credit)
