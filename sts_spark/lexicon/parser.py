"""Tags, names and dependencies from spaCy, in the terms of the aligner's paper."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from sts_spark.compiled import Array
from sts_spark.errors import StsError
from sts_spark.lexicon.tagger import PENN_TAGS, Tag
from sts_spark.text.tokens import Tokens

_NAME_TYPES = {"PERSON": 1, "ORG": 2, "GPE": 3, "LOC": 3, "FAC": 3}
_STANFORD_LABELS = {
    "compound": "nn",
    "relcl": "rcmod",
    "acl": "partmod",
    "dative": "iobj",
    "npadvmod": "tmod",
    "attr": "dobj",
}


class Parse(NamedTuple):
    """One value for each token."""

    tags: Array
    name_types: Array
    """0 outside the names of people, organisations and places."""
    heads: Array
    """The parent's position in the batch, or -1 for a root."""
    labels: Array


def label_id(label: str) -> int:
    return crc32(label.encode())


def parse(tokens: Tokens) -> Parse:
    """Parse the tokens as they are, so that positions stay valid."""
    pipeline = load_pipeline()
    from spacy.tokens import Doc

    texts = (Doc(pipeline.vocab, words=[w or "_" for w in words]) for words in tokens.to_lists())
    rows = [
        row
        for text, start in zip(pipeline.pipe(texts, batch_size=64), tokens.offsets, strict=False)
        for row in _rows(text, start)
    ]
    tags, name_types, heads, labels = np.array(rows, np.int64).reshape(-1, 4).T
    return Parse(tags.astype(np.uint8), name_types, heads, labels)


@cache
def load_pipeline() -> Any:
    try:
        import spacy

        return spacy.load("en_core_web_sm", exclude=["lemmatizer"])
    except (ImportError, OSError):
        raise StsError(
            "Parsing needs spaCy and its English model. In the sts-spark checkout, run: "
            "pip install '.[parse]' && python -m spacy download en_core_web_sm"
        ) from None


def _rows(text: Any, start: int) -> Iterator[tuple[int, int, int, int]]:
    for token in text:
        head, label = _collapsed(token)
        yield (
            PENN_TAGS.get(token.tag_, Tag.OTHER),
            _NAME_TYPES.get(token.ent_type_, 0) * (token.text[0].isupper()),
            -1 if head.i == token.i else start + head.i,
            label_id(label),
        )


def _collapsed(token: Any) -> tuple[Any, str]:
    """The parent and label in collapsed Stanford dependencies, which skip over prepositions."""
    head, label = token.head, token.dep_
    if label == "pobj" and head.head.i != head.i:
        return head.head, "agent" if head.dep_ == "agent" else f"prep_{head.lower_}"
    if label == "nsubj" and head.tag_.startswith("V"):  # An adjective heads its copula's clause.
        return next((child for child in head.rights if child.dep_ == "acomp"), head), label
    return head, _STANFORD_LABELS.get(label, label)
