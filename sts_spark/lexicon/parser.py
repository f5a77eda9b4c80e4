"""Tags, names and dependencies from spaCy, in the terms of the aligner's paper."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from sts_spark.errors import StsError
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.lazy import loaded_once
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
    """How many tokens later its parent comes: 0 for a root."""
    labels: Array


def label_id(label: str) -> int:
    return crc32(label.encode())


def parse(tokens: Tokens) -> Parse:
    """Parse the tokens as they are, so that positions stay valid."""
    pipeline = load_pipeline()
    from spacy.tokens import Doc

    texts = (Doc(pipeline.vocab, words=[w or "_" for w in words]) for words in tokens.to_lists())
    rows = [row for text in pipeline.pipe(texts, batch_size=64) for row in _rows(text)]
    tags, name_types, heads, labels = np.array(rows, np.int64).reshape(-1, 4).T.copy()
    return Parse(tags.astype(np.uint8), name_types.astype(np.uint8), heads, labels)


@loaded_once
def load_pipeline() -> Any:
    try:
        import spacy

        return spacy.load("en_core_web_sm", exclude=["lemmatizer"])
    except (ImportError, OSError):
        raise StsError(
            "Parsing needs spaCy and its English model. In the sts-spark checkout, run: "
            "pip install '.[parse]' && python -m spacy download en_core_web_sm"
        ) from None


def parser_version() -> str:
    return "{lang}_{name}-{version}".format_map(load_pipeline().meta)


def _rows(text: Any) -> Iterator[tuple[int, int, int, int]]:
    for token in text:
        head, label = _collapsed(token)
        yield (
            PENN_TAGS.get(token.tag_, Tag.OTHER),
            _NAME_TYPES.get(token.ent_type_, 0) * (token.text[0].isupper()),
            head.i - token.i,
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
