"""Concept counts in the `.dat` format of WordNet::Similarity, which NLTK reads."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from sts_spark.errors import StsError
from sts_spark.lexicon.builtin import builtin
from sts_spark.lexicon.concepts import ConceptCounts, Taxonomy
from sts_spark.lexicon.dictionary import OPEN_CLASSES

_WORDNET_3_0 = "wnver::eOS9lXC6GvMWznF1wkZofDdtbBU"
_LINE = re.compile(r"0*(\d+[nv])\s+(\d+\.?\d*(?:e[-+]?\d+)?)(?:\s+ROOT)?", re.IGNORECASE)


def parse_counts(lines: Iterable[str], source: str) -> ConceptCounts:
    """A concept that is missing, or was never seen, counts as 1 so that its IC is finite."""
    concepts = {name: concept for concept, name in enumerate(_names())}
    counts = np.zeros(len(concepts))
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("wnver::"):
            continue
        match = _LINE.fullmatch(line)
        if not match or match[1].lower() not in concepts:
            raise StsError(
                f"{source}, line {number}: {line[:40]!r} is not a WordNet 3.0 synset and its "
                "count, such as '1740n 188998572 ROOT'. Other WordNet versions are not supported."
            )
        counts[concepts[match[1].lower()]] = float(match[2])
    if not counts[0]:
        raise StsError(f"{source} has no count for the top noun, 1740n. Is it a whole IC file?")
    return ConceptCounts(np.where(counts > 0, counts, 1.0))


def format_counts(table: ConceptCounts) -> Iterator[str]:
    yield f"{_WORDNET_3_0}\n"
    for name, count, root in zip(_names(), table.counts, builtin(Taxonomy).roots, strict=True):
        yield f"{name} {count:.15g}{' ROOT' if root else ''}\n"


def _names() -> list[str]:
    taxonomy = builtin(Taxonomy)
    concepts = zip(taxonomy.offsets.tolist(), taxonomy.classes.tolist(), strict=True)
    return [f"{offset}{OPEN_CLASSES[pos]}" for offset, pos in concepts]
