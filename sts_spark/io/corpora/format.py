"""What a corpus format has to provide."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

Tally = Counter[str]
"""Counts of what was read and dropped, under the words that the job's summary will use."""


class Passage(NamedTuple):
    """A paragraph, sentence or line. No context window or n-gram reaches beyond one."""

    text: str
    lemmas: str | None = None
    """If the corpus is tagged: its nouns and verbs, as in `n:dog v:bark`."""


class Format(NamedTuple):
    recognises: Callable[[bytes], bool]
    """Given the first bytes of a file."""
    passages: Callable[[list[str], Tally], Iterable[Passage]]
    """Given some records. Raises `ValueError` or `SyntaxError` on a corrupt one."""
    separator: str | None = None
    """What ends a record, if not a line break. Spark splits large files there."""
    ending: str | None = None
    """How a whole file ends."""
    source: str = "text"
    """Spark's name for the reader of records."""
