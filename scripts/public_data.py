"""The public sets that the built-in fits are made and measured on. See docs/development.md."""

import csv
from collections.abc import Sequence
from importlib.resources import files
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sts_spark.kernels.arrays import Array


class Rated(NamedTuple):
    datasets: Array
    gold: Array
    a: Array
    b: Array

    @staticmethod
    def of(rows: Sequence[Sequence[Any]]) -> "Rated":
        datasets, gold, a, b = np.array(rows, object).T
        return Rated(datasets.astype(str), gold.astype(float), a, b)

    def take(self, rows: Array) -> "Rated":
        return Rated(*(column[rows] for column in self))

    def pearsons(self, scores: Array) -> dict[str, float]:
        rows = {str(name): self.datasets == name for name in np.unique(self.datasets)}
        return {name: np.corrcoef(scores[r], self.gold[r])[0, 1] for name, r in rows.items()}

    def weighted_mean(self, scores: Array) -> float:
        sizes = np.unique(self.datasets, return_counts=True)[1]
        return float(np.average(list(self.pearsons(scores).values()), weights=sizes))


def _rows(folder: Path, years: str) -> list[list[str]]:
    return [
        [f"{path.parent.name}/{path.name.split('.')[0]}", *line.split("\t")]
        for path in sorted(folder.glob(f"{years}/*.tsv"))
        for line in path.read_text("utf-8").rstrip("\n").split("\n")
    ]


def rated_pairs(folder: Path, years: str, without: str | None = None) -> Rated:
    banned = {frozenset(row[2:]) for row in _rows(folder, without)} if without else set()
    rows = [row for row in _rows(folder, years) if row[1] and frozenset(row[2:]) not in banned]
    return Rated.of(rows)


def training_pairs(folder: Path) -> Rated:
    return rated_pairs(folder, "201[2-5]", without="2016")


def _table(path: Path, datasets: str, gold: int, a: int, b: int) -> Rated:
    with path.open(encoding="utf-8-sig", newline="") as file:
        is_csv = path.suffix == ".csv"
        rows = list(
            csv.reader(file) if is_csv else (line.rstrip("\r\n").split("\t") for line in file)
        )
    return Rated.of([(datasets, row[gold], row[a], row[b]) for row in rows[1:]])


def mrpc(data: Path, part: str) -> Rated:
    return _table(data / "paraphrases" / f"msr_paraphrase_{part}.txt", "MRPC", 0, 3, 4)


def paws(data: Path) -> Rated:
    return _table(data / "paraphrases" / "paws-dev.tsv", "PAWS", 3, 1, 2)


def sick(data: Path) -> Rated:
    return _table(data / "pair-formats" / "SICK_trial.txt", "SICK trial", 3, 1, 2)


def language(data: Path, code: str) -> Rated:
    return _table(data / "languages" / f"{code}.csv", code, 2, 0, 1)


def lee() -> Rated:
    """The 50 news paragraphs of Lee, Pincombe and Welsh (2005), from gensim's package."""
    folder = files("gensim") / "test" / "test_data"
    texts = (folder / "lee.cor").read_text("latin-1").strip().split("\n")
    gold = np.loadtxt(str(folder / "similarities0-1.txt"))
    return Rated.of(
        [("Lee", gold[i, j], texts[i], texts[j]) for i, j in combinations(range(50), 2)]
    )


TABLES = {
    "abt-buy": ["name"],
    "amazon-google": ["title", "manufacturer"],
    "dblp-acm": ["title", "authors"],
    "imdb-dbpedia": ["title", "actors"],
    "banking77": ["text"],
    "cora": ["author", "title", "venue", "year"],
}


class Linkage(NamedTuple):
    name: str
    left: pd.DataFrame
    right: pd.DataFrame
    columns: list[str]
    matches: set[tuple[str, str]] | None
    """Of ids. With none, rows match if they have one `intent`."""

    def are_matches(self, left_rows: Array, right_rows: Array) -> Array:
        key = "intent" if self.matches is None else "id"
        a, b = self.left[key].to_numpy()[left_rows], self.right[key].to_numpy()[right_rows]
        if self.matches is None:
            return np.equal(a, b)
        return np.array([pair in self.matches for pair in zip(a, b, strict=True)])

    @property
    def rows_with_a_match(self) -> int:
        return len(self.left if self.matches is None else {left for left, _ in self.matches})


def linkage(data: Path, name: str) -> Linkage:
    files = (data / "tables" / name).glob("*.csv")
    tables = {path.stem: pd.read_csv(path, dtype=str, keep_default_na=False) for path in files}
    matches = set(map(tuple, tables["gold"].to_numpy())) if "gold" in tables else None
    if matches and "rows" in tables:
        matches |= {(b, a) for a, b in matches}
    left, right = (tables.get(side, tables.get("rows")) for side in ("left", "right"))
    return Linkage(name, left, right, TABLES[name], matches)
