"""The task's official baseline."""

import numpy as np

from sts_spark.analysis.bags import bags_of, overlap_cosines
from sts_spark.analysis.pairs import PairBatch
from sts_spark.kernels.arrays import Array
from sts_spark.text.moses import whitespace_spans
from sts_spark.text.tokens import Tokens


def baseline(pairs: PairBatch) -> Array:
    """The cosine of binary bags of case-sensitive whitespace tokens."""
    tokens = Tokens.of_spans(*whitespace_spans(pairs.texts.strings))
    bags = bags_of(tokens.lists, tokens.types.size)
    ones = np.ones(tokens.types.size, np.float32)
    return overlap_cosines(bags.members, bags.peaks, ones, pairs.sides)
