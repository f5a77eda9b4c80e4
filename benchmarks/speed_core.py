"""`Model.score` against its peers on one core, from Python strings to scores."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

from benchmarks import peers
from benchmarks.inputs import Pairs
from benchmarks.peers import Scorer
from benchmarks.race import one_core, race
from sts_spark import Model
from sts_spark.kernels.threads import cores
from sts_spark.text.tokens import forget_types

_SMALL_CALLS, _MOST_PAIRS = 4000, 50_000
_SECONDS = 1.0
"""Each contender gets as many pairs as take it about this long."""


def rates(
    contenders: dict[str, Scorer], pairs: Pairs, repeats: int, size: int | None = None
) -> dict[str, float]:
    """Pairs per second: in calls of this size for all, or else in one call each."""
    calls = {}
    for name, score in contenders.items():
        a, b = (
            pairs.head(max(size, min(_SMALL_CALLS * size, _MOST_PAIRS, len(pairs.a) // 4)))
            if size
            else _sample(score, pairs)
        )
        step = size or len(a)
        calls[name] = [(a[i : i + step], b[i : i + step]) for i in range(0, len(a), step)]
        score(a[:2], b[:2])

    def run(name: str) -> None:
        _forget()
        for a, b in calls[name]:
            contenders[name](a, b)

    seconds = race({name: partial(run, name) for name in contenders}, repeats)
    return {name: sum(len(a) for a, _ in calls[name]) / seconds[name] for name in contenders}


def _forget() -> None:
    """Or we would have seen every word and text of the input before."""
    forget_types()
    Model.load().parts["transformer"].forget()


def _sample(score: Scorer, pairs: Pairs) -> Pairs:
    score(*pairs.head(2))
    count = 8
    while True:
        _forget()
        started = time.perf_counter()
        score(*pairs.head(count))
        seconds = time.perf_counter() - started
        if seconds > _SECONDS / 8 or count >= len(pairs.a):
            return pairs.head(max(count, int(count * _SECONDS / seconds)))
        count *= 8


def _row(work: str, peer: str, found: dict[str, float]) -> list[Any]:
    ours, theirs = found.values()
    return [work, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:.3g}"]


def rows(model: Model, pairs: Pairs, repeats: int) -> Iterator[list[Any]]:
    builtin, static = Model.load(), peers.static_model()

    def row(work: str, ours: Scorer, peer: str, theirs: Scorer, size: int | None) -> list[Any]:
        found = rates({"ours": ours, "theirs": theirs}, pairs, repeats, size)
        return _row(f"{work}, {size:,} a call" if size else work, peer, found)

    large = 50_000 if len(pairs.a[0]) < 400 else 5000
    sizes = {"word_sum": (large, 1000, 32, 1), "blend": (large, 1)}
    for method in ("word_sum", "word_ic", "word_ic_unit", "blend", "same"):
        for size in sizes.get(method, (large,)):
            yield row(
                method, partial(builtin.score, method=method), "model2vec", peers.model2vec(), size
            )
    yield row(
        "embed", lambda a, _: builtin.embed(a), "model2vec", lambda a, _: static.encode(a), large
    )
    for method in ("blend", "transformer", "align_lccw", "char3_sum", "char3_concat"):
        ours = partial((model if method.startswith("char") else builtin).score, method=method)
        yield row(method, ours, *_peer(model, method), None)
    if find_spec("sentence_transformers"):
        neural = partial(builtin.score, method="transformer")
        yield row(
            "transformer", neural, "sentence-transformers", peers.sentence_transformers(), None
        )


def every_core_row(pairs: Pairs, repeats: int) -> list[Any]:
    score = partial(Model.load().score, method="word_sum")

    def on_one_core(a: list[str], b: list[str]) -> None:
        with one_core():
            score(a, b)

    found = rates({"every": score, "one": on_one_core}, pairs, repeats, len(pairs.a))
    return _row(f"word_sum on {cores()} cores", "itself on one", found)


def _peer(model: Model, method: str) -> tuple[str, Callable[..., Any]]:
    unit, _, run = method.partition("_")
    if unit.startswith("char"):
        vectors = model.parts[f"{unit}_vectors"]
        return "scikit-learn", peers.scikit_learn(vectors.terms.to_list(), vectors.table, run)
    if unit in ("blend", "transformer"):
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
