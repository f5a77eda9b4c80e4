"""Vectors in the word2vec, GloVe and fastText `.vec` formats, read and written by gensim."""

import re
from pathlib import Path

import numpy as np
import smart_open
from gensim.models import KeyedVectors

from sts_spark.compression import inner_name
from sts_spark.errors import StsError
from sts_spark.model.vectors import Vectors
from sts_spark.text.characters import normalise
from sts_spark.text.strings import Strings

_HEADER = re.compile(rb"\d+ \d+\s*")
_TEXT_ENTRY = re.compile(rb"\S+( [-+.\deE]+|( -?nan| -?inf))+\s*", re.IGNORECASE)


def read_vectors(path: Path, source: str) -> Vectors:
    """The format is told from the first two lines."""
    try:
        with smart_open.open(path, "rb") as file:
            first, second = file.readline(1 << 20), file.readline(1 << 20)
        has_header = bool(_HEADER.fullmatch(first))
        if not has_header and not _TEXT_ENTRY.fullmatch(first):
            raise ValueError("line 1 is neither a count and a width, nor a word and its numbers")
        is_text = not has_header or (
            _TEXT_ENTRY.fullmatch(second) and len(second.split()) > int(first.split()[1])
        )
        read = KeyedVectors.load_word2vec_format(
            str(path), binary=not is_text, no_header=not has_header, unicode_errors="replace"
        )
    except (ValueError, EOFError, OSError, MemoryError) as error:
        raise StsError(
            f"{source} is not a whole word2vec, GloVe or fastText .vec file: {error}. "
            "Unpack an archive first; of fastText's two files, use the .vec."
        ) from None
    words = [
        word for word in read.index_to_key if word is not None
    ]  # A repeated word leaves a gap.
    table = read.vectors[: len(words)]
    if not words or not np.isfinite(np.einsum("ij,ij->i", table, table)).all():
        raise StsError(
            f"{source} has no vectors, or some that are not finite. Mend or remove those."
        )
    return Vectors(
        normalise(Strings.of(words)), np.zeros(len(words), np.int64), np.array(False), table
    )


def write_vectors(vectors: Vectors, path: Path) -> None:
    keyed = KeyedVectors(vectors.table.shape[1])
    keyed.index_to_key, keyed.vectors = vectors.terms.to_list(), vectors.table
    keyed.key_to_index = {term: row for row, term in enumerate(keyed.index_to_key)}
    keyed.expandos["count"] = vectors.counts
    keyed.save_word2vec_format(str(path), binary=inner_name(path.name).suffix == ".bin")
