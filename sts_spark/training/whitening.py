"""The last step of training: centring and whitening."""

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.training.settings import Settings

_ROWS_AT_ONCE = 1 << 14


def standardise(vectors: Array, counts: Array, settings: Settings) -> Array:
    """Centre and whiten in place, with each term weighing as much as it occurs in the corpus."""
    shares = (counts / counts.sum()).astype(np.float32)
    if settings.centre:
        vectors -= shares @ vectors
    if settings.whiten:
        slices = [slice(i, i + _ROWS_AT_ONCE) for i in range(0, len(vectors), _ROWS_AT_ONCE)]
        moments = [(vectors[rows].T * shares[rows]) @ vectors[rows] for rows in slices]
        variances, axes = np.linalg.eigh(np.sum(moments, axis=0, dtype=np.float64))
        scales = np.maximum(variances / variances.mean(), 1e-3) ** (-settings.whiten / 2)
        transform = ((axes * scales) @ axes.T).astype(np.float32)
        for rows in slices:
            vectors[rows] = vectors[rows] @ transform
    return vectors
