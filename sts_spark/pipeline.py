"""Saved Pipelines record the path of this class, so it must stay here."""

from sts_spark.spark.pipeline import SimilarityStage


class Similarity(SimilarityStage):
    """Adds the similarity of two `inputCols`. A saved stage holds its model's path, not a copy."""
