"""Seeded pairs of real sentences for the benchmarks."""

import bz2
import random
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

KINDS = ("short", "long", "accented")
_ACCENTS = str.maketrans("aeoun", "áéöüñ")
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z])")


class Pairs(NamedTuple):
    a: list[str]
    b: list[str]

    def head(self, count: int) -> "Pairs":
        return Pairs(self.a[:count], self.b[:count])


def corpus_files(data: Path | None) -> list[Path]:
    """The data folder's Wikipedia text or, with none, the 300 news texts in gensim's package."""
    if data is None:
        return [Path(str(files("gensim"))) / "test" / "test_data" / "lee_background.cor"]
    return sorted((data / "wikipedia").glob("*/*.bz2"))


def lines(path: Path) -> list[str]:
    content = bz2.decompress(path.read_bytes()) if path.suffix == ".bz2" else path.read_bytes()
    every = content.decode(errors="replace").split("\n")
    return [line for line in every if line.strip() and not line.startswith(("<doc ", "</doc>"))]


_remembered_lines = cache(lines)


@cache
def pairs(data: Path | None, kind: str, seed: int) -> Pairs:
    """Distinct texts of about 14 words, or 23, or 200. Neighbours are paired, to give some work."""
    if kind == "accented":
        return Pairs(
            *([text.translate(_ACCENTS) for text in side] for side in pairs(data, "short", seed))
        )
    texts = list(dict.fromkeys(t for path in corpus_files(data) for t in _texts(path, kind)))
    neighbours = list(zip(texts[::2], texts[1::2], strict=False))
    random.Random(seed).shuffle(neighbours)
    sides = zip(*neighbours, strict=True)  # Copied, to lie in memory as if read from a file.
    return Pairs(*(pa.array(side).to_pylist() for side in sides))


def distinct_pairs(source: Pairs, count: int) -> Iterator[pa.Table]:
    """In tables of 250,000. Each text is halves of two sentences, so that none recurs."""
    halves = [[pa.array(half) for half in zip(*map(_halved, side), strict=True)] for side in source]
    for start in range(0, count, 250_000):
        rounds, rows = np.divmod(np.arange(start, min(start + 250_000, count)), len(source.a))
        others = (rows + rounds) % len(source.a)
        texts = [pc.binary_join_element_wise(x.take(rows), y.take(others), " ") for x, y in halves]
        yield pa.table(texts, ["a", "b"])


def write_parquet(source: Pairs, count: int, folder: Path) -> None:
    folder.mkdir()
    for number, table in enumerate(distinct_pairs(source, count)):
        pq.write_table(table, folder / f"part-{number:05}.parquet", use_dictionary=False)


def _halved(text: str) -> tuple[str, str]:
    words = text.split(" ")
    return " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])


def _texts(path: Path, kind: str) -> Iterator[str]:
    for line in _remembered_lines(path):
        if kind == "long":
            yield from [line] * (150 <= line.count(" ") <= 300)
        else:
            most = 19 if kind == "short" else 60
            yield from (text for text in _SENTENCE_END.split(line) if 6 <= text.count(" ") <= most)
