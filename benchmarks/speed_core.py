"""`Model.score` against its peers on one core, from Python strings to scores."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks import peers
from benchmarks.inputs import Pairs
from benchmarks.peers import Scorer
from benchmarks.race import race
from sts_spark import Model
from sts_spark.text.tokens import forget_types

_SECONDS = 1.0
"""Each contender gets as many pairs as take it about this long."""


def rates(contenders: dict[str, Scorer], pairs: Pairs, repeats: int) -> dict[str, float]:
    """Pairs per second."""
    samples = {name: _sample(score, pairs) for name, score in contenders.items()}

    def run(name: str) -> None:
        forget_types()  # Or we would have seen every word of the input before.
        contenders[name](*samples[name])

    seconds = race({name: partial(run, name) for name in contenders}, repeats)
    return {name: len(samples[name].a) / seconds[name] for name in contenders}


def _sample(score: Scorer, pairs: Pairs) -> Pairs:
    score(*pairs.head(2))
    count = 8
    while True:
        started = time.perf_counter()
        score(*pairs.head(count))
        seconds = time.perf_counter() - started
        if seconds > _SECONDS / 8 or count >= len(pairs.a):
            return pairs.head(max(count, int(count * _SECONDS / seconds)))
        count *= 8


def rows(model: Model, pairs: Pairs, repeats: int) -> Iterator[list[Any]]:
    builtin = Model.load()
    papers = [method for method in model.methods if method != "blend"]

    def one_by_one(a: list[str], b: list[str]) -> None:
        for method in papers:
            model.score(a, b, method)

    def row(work: str, ours: Scorer, peer: str, theirs: Scorer) -> list[Any]:
        found = rates({"ours": ours, "theirs": theirs}, pairs, repeats)
        return [
            work,
            f"{found['ours']:,.0f}",
            peer,
            f"{found['theirs']:,.0f}",
            f"{found['ours'] / found['theirs']:.1f}",
        ]

    for method in model.methods:
        is_trained = method.startswith("char")
        yield row(
            method,
            partial((model if is_trained else builtin).score, method=method),
            *_peer(model, method),
        )
    trained = partial(model.score, method="word_sum")
    yield row("word_sum, trained vectors", trained, "model2vec", peers.model2vec())
    for method in ("word_sum", "blend"):
        small = peers.in_calls_of(1000, partial(builtin.score, method=method))
        yield row(f"{method}, 1,000 pairs a call", small, *_peer(model, method))
    yield row(
        "all 15 in one pass", partial(model.score_many, methods=papers), "one by one", one_by_one
    )


def _peer(model: Model, method: str) -> tuple[str, Callable[..., Any]]:
    unit, _, run = method.partition("_")
    if unit.startswith("char"):
        vectors = model.parts[f"{unit}_vectors"]
        return "scikit-learn", peers.scikit_learn(vectors.terms.to_list(), vectors.table, run)
    if unit == "blend":
        return "MiniLM, ONNX int8", peers.minilm_int8()
    if unit == "align" and _has_wordnet():
        return "NLTK METEOR", peers.meteor()
    return "model2vec", peers.model2vec()


def _has_wordnet() -> bool:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        return False
    return True
