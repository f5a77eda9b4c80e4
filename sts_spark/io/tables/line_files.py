"""Tables made of two files that match line for line: SemEval's, and parallel texts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.io import compression
from sts_spark.io.tables.csv_file import CsvReader
from sts_spark.io.tables.rows import BATCH_BYTES, Reader, Rows, text_schema
from sts_spark.io.tables.sniffing import PLAIN_TABS, TEXTS
from sts_spark.io.tables.text_file import TextReader, split_lines
from sts_spark.kernels.strings import Strings

SEMEVAL_INPUT = re.compile(r"(STS\d*)\.input\.(.+)\.(?:txt|ascii)", re.IGNORECASE)


@dataclass(frozen=True)
class SemEvalReader(TextReader):
    gold_path: str
    gold: tuple[str, ...]
    schema = text_schema([*TEXTS, "gold"])
    has_names = False

    def parse(self, content: BinaryIO) -> Iterator[Rows]:
        last = 0
        for rows in _pairs(self).parse(content):
            last = max([last, *rows.lines[-1:].tolist(), *(bad.line for bad in rows.bad)])
            if last <= len(self.gold):
                gold = Strings.of(self.gold[line - 1] for line in rows.lines)
                table = rows.table.append_column("gold", gold.to_arrow().cast(pa.string()))
                yield replace(rows, table=table)
        if last != len(self.gold):
            raise StsError(
                f"{self.gold_path} has {len(self.gold):,} lines and {self.file.location} has "
                f"{last:,}. They must match line for line, with a blank gold line for a pair that "
                "is not rated."
            )


def semeval_reader(text: TextReader, needs_gold: bool) -> TextReader:
    location = text.file.location
    gold = location.parent / SEMEVAL_INPUT.sub(r"\1.gs.\2.txt", location.name)
    if gold.exists():
        lines = _lines(replace(text, file=text.file._replace(location=gold)))
        return SemEvalReader(text.file, text.encoding, str(gold), tuple(lines))
    if needs_gold:
        raise StsError(
            f"{gold} does not exist. It should hold the gold scores for {location.name}."
        )
    return _pairs(text)


class ParallelReader(Reader):
    schema = text_schema(TEXTS)
    has_names = False

    def __init__(self, first: TextReader, second: TextReader) -> None:
        self.file, self.sides = first.file, (first, second)

    def read(self, _piece: object) -> Iterator[Rows]:
        held: list[tuple[str, str]] = []
        line = size = 0
        for line, (a, b) in enumerate(zip_longest(*map(_lines, self.sides)), 1):
            if a is None or b is None:
                paths = " and ".join(str(side.file.location) for side in self.sides)
                raise StsError(
                    f"{paths} must have the same number of lines, but only one has a line {line}."
                )
            held.append((a, b))
            size += len(a) + len(b) + 2
            if size > BATCH_BYTES:
                yield self._rows(held, line)
                held, size = [], 0
        if held:
            yield self._rows(held, line)

    def _rows(self, pairs: list[tuple[str, str]], last_line: int) -> Rows:
        columns = [Strings.of(side).to_arrow() for side in zip(*pairs, strict=True)]
        lines = np.arange(last_line - len(pairs), last_line) + 1
        return Rows(pa.table(columns, TEXTS).cast(self.schema), lines)


def _pairs(text: TextReader) -> CsvReader:
    return CsvReader(text.file, text.encoding, PLAIN_TABS, TEXTS, has_notes=True)


def _lines(text: TextReader) -> Iterator[str]:
    with compression.opened(text.file.location) as content:
        for _, block in text.blocks(content):
            yield from split_lines(block).to_list()
