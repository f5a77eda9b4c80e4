"""Plain text, WikiExtractor's output, and a text column of JSON Lines or Parquet."""

import html
import re
from collections.abc import Iterable, Iterator

from sts_spark.io.corpora.format import Format, Passage, Tally

_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|#x?\w{1,6});")
"""WikiExtractor writes its text as XML."""


def lines(records: Iterable[str], tally: Tally) -> Iterator[Passage]:
    for line in records:
        if line and not line.isspace():
            yield Passage(line)
        else:
            tally["blank lines dropped"] += 1


def _extracted(records: list[str], tally: Tally) -> Iterator[Passage]:
    tally["articles read"] += sum(line.startswith("<doc ") for line in records)
    body = (line for line in records if not line.startswith(("<doc ", "</doc>")))
    return lines((_ESCAPE.sub(lambda match: html.unescape(match[0]), line) for line in body), tally)


def _rows(records: list[str], tally: Tally) -> Iterator[Passage]:
    tally["rows read"] += len(records)
    return lines((line for text in records for line in text.split("\n")), tally)


TEXT = Format(lambda head: b"\0" not in head[:4096], lines)
WIKIEXTRACTOR = Format(lambda head: head.startswith(b"<doc "), _extracted)
JSONL = Format(lambda head: bool(re.match(rb'{\s*"', head)), _rows, source="json")
PARQUET = Format(lambda head: head.startswith(b"PAR1"), _rows, source="parquet")
