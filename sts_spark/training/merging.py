"""How the shards' changes to the weights become one change.

Averaging them starves rare rows, which only one shard touches, and summing them overshoots on
frequent rows, which every shard has already moved all the way. If one shard takes a row a share
1 - exp(-x) of the way to where it belongs, K shards in sequence would take it 1 - exp(-Kx), so the
sum of their changes is scaled to that.

Changes travel as fixed-point integers, whose sum is the same in any order on any cluster.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from sts_spark.kernels.arrays import Array
from sts_spark.kernels.compiler import kernel

SCHEMA = "block long, rows binary, changes binary"
_UNIT = 2.0**-20
_BLOCK_ROWS = 1024
_STIFFNESS = 0.02
"""x, for each expected update at a learning rate of 1."""
_LARGEST_WEIGHT = 500.0


def damping(updates: Array, rate: float, shards: int) -> Array:
    """For each row, from 1 (sum the shards' changes) down to 1 / shards (average them)."""
    x = np.maximum(_STIFFNESS * rate * updates, 1e-9)
    return np.expm1(-shards * x) / (shards * np.expm1(-x))


def accumulate_delta(weights: Array, base: Array, factors: Array, changes: Array) -> bool:
    """Add a shard's damped changes to `changes` and put `weights` back. False if it diverged."""
    return _accumulate_delta(weights, base, factors / _UNIT, changes)


def as_blocks(changes: Array) -> Iterator[pa.RecordBatch]:
    """Only the rows that changed."""
    for block, start in enumerate(range(0, len(changes), _BLOCK_ROWS)):
        rows = start + np.flatnonzero(changes[start : start + _BLOCK_ROWS].any(axis=1))
        if len(rows):
            columns = [[block], [rows.tobytes()], [changes[rows].tobytes()]]
            yield pa.record_batch(columns, ["block", "rows", "changes"])


def sum_blocks(blocks: Iterable[tuple[int, bytes, bytes]]) -> Iterator[tuple[Array, Array]]:
    """From all tasks' versions of some blocks to the rows that changed, and by how much."""
    totals: dict[int, Array] = {}
    for block, packed_rows, packed_changes in blocks:
        rows = np.frombuffer(packed_rows, np.int64)
        changes = np.frombuffer(packed_changes, np.int32).reshape(len(rows), -1)
        if block not in totals:
            totals[block] = np.zeros((_BLOCK_ROWS, changes.shape[1]), np.int32)
        totals[block][rows % _BLOCK_ROWS] += changes
    for block, total in totals.items():
        rows = np.flatnonzero(total.any(axis=1))
        yield block * _BLOCK_ROWS + rows, total[rows].astype(np.float32) * np.float32(_UNIT)


@kernel
def _accumulate_delta(weights: Array, base: Array, scales: Array, changes: Array) -> bool:
    is_sound = True
    for row in range(len(base)):
        now, before, total = weights[row], base[row], changes[row]
        for k in range(len(now)):
            is_sound &= abs(now[k]) < _LARGEST_WEIGHT
            total[k] += np.int32(np.rint((now[k] - before[k]) * scales[row]))
            now[k] = before[k]
    return is_sound
