"""Counting WordNet concepts. Spark counts the words; the driver shares them among their senses."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from sts_spark.errors import StsError
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.concepts import NOUN, VERB, ConceptCounts, credit_lemmas, credit_words
from sts_spark.lexicon.dictionary import Dictionary
from sts_spark.text.moses import split_at_spaces, tokenise
from sts_spark.text.strings import Strings
from sts_spark.training.counting import text_slices

_UNTAGGED = -1


def count_concepts(passages: DataFrame, split_credit: bool) -> ConceptCounts:
    """Use a passage's own lemmas and tags where it has them, and otherwise its words."""
    rows = passages.mapInArrow(_count_forms, "class long, form long, count long")
    totals: Any = rows.groupBy("class", "form").sum("count").toPandas()
    totals = totals.sort_values(["class", "form"])
    classes, forms, counts = totals.to_numpy(np.int64).reshape(-1, 3).T
    words, untagged = builtin(Dictionary).forms.take(forms), classes == _UNTAGGED
    credits = credit_words(words.take(untagged), counts[untagged], split_credit)
    credits += credit_lemmas(
        words.take(~untagged), classes[~untagged], counts[~untagged], split_credit
    )
    if not credits.any():
        raise StsError("The corpus holds no WordNet noun or verb. Check that it is English text.")
    return ConceptCounts.of_credits(credits)


def _count_forms(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """By class and dictionary form. The last row is for no class, the last column for no form."""
    dictionary = builtin(Dictionary)
    counts = np.zeros((3, dictionary.forms.size + 1), np.int64)
    for batch in batches:
        for texts in text_slices(iter([batch.filter(batch["lemmas"].is_null())])):
            tokens = tokenise(texts)
            occurrences = np.bincount(tokens.ids, minlength=tokens.types.size)
            np.add.at(counts[_UNTAGGED], dictionary.index.find(tokens.lower_types), occurrences)
        tagged = split_at_spaces(Strings.from_arrow(batch["lemmas"].drop_null()))
        data, starts, ends = tagged.lower_types
        classes = np.where(data[starts] == ord("n"), NOUN, VERB)
        forms = dictionary.index.find(Strings(data, starts + len("n:"), ends))
        np.add.at(counts, (classes, forms), np.bincount(tagged.ids, minlength=len(forms)))
    classes, forms = np.nonzero(counts[:, :-1])
    columns = [np.array([NOUN, VERB, _UNTAGGED])[classes], forms, counts[classes, forms]]
    yield pa.record_batch(columns, ["class", "form", "count"])
