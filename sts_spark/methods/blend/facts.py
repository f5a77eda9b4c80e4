"""The features that tell of conflicts, and of words that have moved."""

from typing import Any

import numpy as np

from sts_spark.analysis.facts.conflicts import SURE, Conflict, findings
from sts_spark.analysis.facts.word_order import MOVES, moves
from sts_spark.analysis.pairs import PairBatch
from sts_spark.kernels.arrays import Array, record_type
from sts_spark.kernels.compiler import inline, kernel
from sts_spark.methods.blend.alignment_stats import alignment_stats, gaps
from sts_spark.methods.blend.overlap import LONG_SENTENCE, ratio

_OTHERS = record_type(float64="conflict substitution_gap extent unknown_share")
CONFLICTS = (*(f"{kind.name.lower()}_conflict" for kind in Conflict), *(_OTHERS.names or ()))
ORDER = (*(MOVES.names or ()), *(f"{name}_in_lists" for name in MOVES.names or ()))


def conflict_features(pairs: PairBatch) -> Array:
    by_kind, others = np.empty((pairs.size, len(Conflict))), np.zeros(pairs.size, _OTHERS)
    _conflicts(findings(pairs), alignment_stats(pairs), gaps(pairs), by_kind, others)
    return np.concatenate([by_kind, others[:, None].view(np.float64)], axis=1)


def order_features(pairs: PairBatch) -> Array:
    return np.log1p(moves(pairs).view(np.float32), dtype=np.float64)


@inline
def _agreement(a: Any, b: Any) -> float:
    aligned = a.aligned_weight + b.aligned_weight + 1
    return ratio(aligned, aligned + a.missed_weight + b.missed_weight) ** 2


@kernel
def _conflicts(findings: Array, stats: Array, gaps: Array, by_kind: Array, others: Array) -> None:
    """A conflict counts for as much as the rest of the texts agree, and for less in long ones."""
    for pair, f in enumerate(others):
        a, b, found = stats[2 * pair], stats[2 * pair + 1], findings[pair]
        sentences = max((a.words + b.words) / (2 * LONG_SENTENCE), 1.0)
        for kind in range(len(found)):
            by_kind[pair, kind] = min(found[kind].count / sentences, 1) * _agreement(a, b)
            f.conflict = max(f.conflict, by_kind[pair, kind] * (kind < SURE))
        swap = found[Conflict.SUBSTITUTION.value]
        gap = (gaps[swap.first] + gaps[swap.second]) / 2 if swap.count else 0.0
        f.substitution_gap = gap * by_kind[pair, Conflict.SUBSTITUTION.value]
        f.extent = 1 - 1 / np.sqrt(sentences)
        f.unknown_share = ratio(a.unknown_words + b.unknown_words, a.words + b.words)
