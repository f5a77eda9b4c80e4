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


def write_parquet(source: Pairs, count: int, folder: Path) -> None:
    """In files of 250,000 pairs. A text recurs only after all the others, beyond any batch."""
    folder.mkdir()
    a, b = pa.array(source.a), pa.array(source.b)
    for start in range(0, count, 250_000):
        rows = np.arange(start, min(start + 250_000, count))
        table = pa.table(
            {"a": a.take(rows % len(a)), "b": b.take((rows + rows // len(b)) % len(b))}
        )
        pq.write_table(table, folder / f"part-{start:010}.parquet", use_dictionary=False)


def _texts(path: Path, kind: str) -> Iterator[str]:
    for line in _remembered_lines(path):
        if kind == "long":
            yield from [line] * (150 <= line.count(" ") <= 300)
        else:
            most = 19 if kind == "short" else 60
            yield from (text for text in _SENTENCE_END.split(line) if 6 <= text.count(" ") <= most)
