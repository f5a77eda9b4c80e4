"""The rounds of a training run: which text each one sees, in how many shards, at what rate."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sts_spark.io.progress import say
from sts_spark.training.settings import Settings

_WARM_SHARE, _MOST_WARM_TERMS = 1 / 8, 50_000_000
_ROUNDS_WITH_SHARDS = 8
_MOST_TERMS_PER_SHARD = 200_000_000
"""In one round. It bounds a task's scratch file, and the work that a lost executor costs."""
_FINAL_RATE = 1e-4


class Round(NamedTuple):
    """Every passage has a seeded place from 0 to 1. A round sees those from `start` to `end`."""

    number: int
    epoch: int
    start: float
    end: float
    shards: int
    first_rate: float
    last_rate: float
    is_last: bool


def with_bearable_shards(unit: str, settings: Settings, terms: int) -> Settings:
    """Shards with too little text each learn little, and their merged vectors are poor."""
    terms = min(terms, settings.max_terms or terms)
    most = max(terms // settings.shard_terms, 1)
    if settings.shards <= most:
        return settings
    say(
        f"Using {most} shard(s) for {unit}, and not {settings.shards}: there are {terms:,} terms, "
        f"and each shard needs {settings.shard_terms:,} (--shard-terms)."
    )
    return replace(settings, shards=most)


def schedule(settings: Settings, terms: int) -> list[Round]:
    """Shards that start from random weights pull in unrelated directions, so one goes first."""
    sample = min(1.0, settings.max_terms / terms) if settings.max_terms else 1.0
    needed = math.ceil(sample * terms / settings.shards / _MOST_TERMS_PER_SHARD)
    per_epoch = settings.rounds or max(needed, 1 if settings.shards == 1 else _ROUNDS_WITH_SHARDS)
    warm = 0.0 if settings.shards == 1 else min(_WARM_SHARE, _MOST_WARM_TERMS / (sample * terms))

    def rate(epochs_done: float) -> float:
        return settings.learning_rate * max(1 - epochs_done / settings.epochs, _FINAL_RATE)

    spans = [(0, 0.0, warm, 1)] if warm else []
    for epoch in range(settings.epochs):
        first = warm if epoch == 0 else 0.0
        cuts = [first + (1 - first) * k / per_epoch for k in range(per_epoch)] + [1.0]
        spans += [(epoch, *span, settings.shards) for span in pairwise(cuts)]
    return [
        Round(
            number,
            epoch,
            sample * start,
            sample * end,
            shards,
            rate(epoch + start),
            rate(epoch + end),
            number == len(spans) - 1,
        )
        for number, (epoch, start, end, shards) in enumerate(spans)
    ]
