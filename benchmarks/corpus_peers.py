"""The corpus jobs from the usual libraries, on every core: `JOB SCRATCH FILE...`."""

import os
import re
import sys
from collections import Counter
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from types import SimpleNamespace

from gensim.models import Word2Vec
from sacremoses import MosesTokenizer

from benchmarks.inputs import lines
from sts_spark.text.units import NGRAM_UNITS, UNITS
from sts_spark.training.settings import resolve

CORES = os.cpu_count() or 1


def sentences(passages: list[str], unit: str) -> list[list[str]]:
    """Words are lower-cased, which is cheaper than truecasing them."""
    if unit == "word":
        tokeniser = MosesTokenizer("en")
        return [
            tokeniser.tokenize(line, escape=False, return_str=True).lower().split()
            for line in passages
        ]
    n = NGRAM_UNITS[unit]
    dashed = (
        "-" + "-".join(re.sub(r"[^\w\s]", "", line.lower()).split()) + "-" for line in passages
    )
    return [[text[i : i + n] for i in range(len(text) - n + 1)] for text in dashed]


def count(scratch: Path | None, path: Path) -> dict[str, Counter[str]]:
    """With a scratch folder, also keep the prepared text there."""
    passages, counts = lines(path), {}
    for unit in UNITS:
        texts, model = sentences(passages, unit), Word2Vec()
        model.scan_vocab(texts)
        counts[unit] = Counter(model.raw_vocab)
        if scratch:
            with (scratch / f"{unit}.txt").open("a", encoding="utf-8") as file:
                file.write("".join(" ".join(text) + "\n" for text in texts))
    return counts


def concepts(paths: list[Path]) -> None:
    from nltk.corpus import wordnet

    words = (word for path in paths for text in sentences(lines(path), "word") for word in text)
    wordnet.ic(SimpleNamespace(words=lambda: words), weight_senses_equally=True)


def train(unit: str, counts: Counter[str], scratch: Path) -> None:
    settings, file = resolve()[unit], scratch / f"{unit}.txt"
    share = min(1.0, settings.max_terms / counts.total()) if settings.max_terms else 1.0
    with file.open("rb+") as stream:
        stream.seek(int(share * file.stat().st_size))
        stream.readline()
        stream.truncate()
    model = Word2Vec(
        vector_size=settings.dimensions,
        window=settings.window,
        hs=not settings.negatives,
        negative=settings.negatives,
        sample=settings.subsample,
        alpha=settings.learning_rate,
        workers=CORES,
    )
    model.build_vocab_from_freq(counts)
    model.train(
        corpus_file=str(file), total_words=int(share * counts.total()), epochs=settings.epochs
    )
    model.wv.save(str(scratch / f"{unit}.kv"))


def main(job: str, scratch: Path, paths: list[Path]) -> None:
    with Pool(CORES) as pool:
        if job == "count-concepts":
            pool.map(concepts, [paths[core::CORES] for core in range(CORES)])
            return
        counts: dict[str, Counter[str]] = {unit: Counter() for unit in UNITS}
        for some in pool.imap_unordered(partial(count, scratch if job == "train" else None), paths):
            for unit in UNITS:
                counts[unit].update(some[unit])
    for unit in UNITS if job == "train" else ():
        train(unit, counts[unit], scratch)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), list(map(Path, sys.argv[3:])))
