"""Counting WordNet concepts. Spark counts the words; the driver shares them among their senses."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.strings import Strings
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.concepts import NOUN, VERB, ConceptCounts, credit_lemmas, credit_words
from sts_spark.lexicon.dictionary import Dictionary, type_forms
from sts_spark.text.moses import whitespace_spans
from sts_spark.text.tokens import Tokens, lower_types, remembered_types, tokenise
from sts_spark.training.counting import text_slices

_UNTAGGED = -1


def credit_forms(classes: Array, forms: Array, counts: Array, split_credit: bool) -> ConceptCounts:
    """From the totals of `count_forms`."""
    words, untagged = builtin(Dictionary).forms.take(forms), classes == _UNTAGGED
    credits = credit_words(words.take(untagged), counts[untagged], split_credit)
    credits += credit_lemmas(
        words.take(~untagged), classes[~untagged], counts[~untagged], split_credit
    )
    if not credits.any():
        raise StsError("The corpus holds no WordNet noun or verb. Check that it is English text.")
    return ConceptCounts.of_credits(credits)


def count_forms(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """By class and dictionary form: a passage's own lemmas if it has them, or else its words."""
    dictionary = builtin(Dictionary)
    counts = np.zeros((3, dictionary.forms.size + 1), np.int64)  # The last of each is for none.
    for batch in batches:
        for texts in text_slices(iter([batch.filter(batch["lemmas"].is_null())])):
            tokens = tokenise(texts, remembered_types())
            np.add.at(counts[_UNTAGGED], type_forms(tokens.types).take(tokens.ids), 1)
        tagged = Tokens.of_spans(*whitespace_spans(Strings.from_arrow(batch["lemmas"].drop_null())))
        data, starts, ends = lower_types(tagged.types)
        classes = np.where(data[starts] == ord("n"), NOUN, VERB)
        forms = dictionary.index.find(Strings(data, starts + len("n:"), ends))
        np.add.at(counts, (classes, forms), np.bincount(tagged.ids, minlength=len(forms)))
    classes, forms = np.nonzero(counts[:, :-1])
    columns = [np.array([NOUN, VERB, _UNTAGGED])[classes], forms, counts[classes, forms]]
    yield pa.record_batch(columns, ["class", "form", "count"])
