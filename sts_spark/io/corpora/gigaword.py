"""English Gigaword's SGML, which is not well-formed XML."""

import html
import re
from collections.abc import Iterator
from functools import partial

from sts_spark.io.corpora.format import Format, Passage, Tally

_OPENING = re.compile(r'<DOC\s[^>]*?type="([^"]*)"[^>]*>')
_PARAGRAPH_TAG = re.compile(r"</?P>")


def _paragraphs(records: list[str], tally: Tally, stories_only: bool) -> Iterator[Passage]:
    for record in filter(str.strip, records):
        types = _OPENING.findall(record)
        if len(types) != 1:
            raise ValueError(f"expected one DOC before each </DOC>, and found {len(types)}")
        tally["documents read"] += 1
        if stories_only and types[0] != "story":
            tally[f"documents of type {types[0]} dropped"] += 1
            continue
        body = record.partition("<TEXT>")[2].partition("</TEXT>")[0]
        for paragraph in filter(str.strip, _PARAGRAPH_TAG.split(body)):
            text = html.unescape(" ".join(paragraph.split()))
            yield Passage(text.replace("``", '"').replace("''", '"'))


GIGAWORD = Format(
    lambda head: head.startswith(b"<DOC "),
    partial(_paragraphs, stories_only=True),
    "</DOC>",
    "</DOC>",
)
GIGAWORD_ALL = GIGAWORD._replace(passages=partial(_paragraphs, stories_only=False))
