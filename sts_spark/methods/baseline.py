"""The task's official baseline."""

import numpy as np

from sts_spark.compiled import Array
from sts_spark.methods.bags import bags_of, overlap_cosine
from sts_spark.methods.batch import Batch
from sts_spark.text.moses import split_at_spaces


def baseline(batch: Batch) -> Array:
    """The cosine of binary bags of case-sensitive whitespace tokens."""
    tokens = split_at_spaces(batch.texts)
    bags = bags_of(tokens.by_text(tokens.ids), tokens.types.size)
    return overlap_cosine(bags.members, bags.peaks, np.ones(tokens.types.size, np.float32))
