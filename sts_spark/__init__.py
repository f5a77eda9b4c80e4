"""How alike are two texts in meaning? For a thousand pairs on a laptop, or billions on Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = ["Model", "Similarity", "StsError", "evaluate", "register", "score", "similarity"]

if TYPE_CHECKING:
    from sts_spark.errors import StsError
    from sts_spark.evaluation.correlation import evaluate
    from sts_spark.pipeline import Similarity
    from sts_spark.scorer import Model
    from sts_spark.scoring import register, score, similarity

_HOMES = {
    "Model": "scorer",
    "Similarity": "pipeline",
    "StsError": "errors",
    "evaluate": "evaluation.correlation",
    "register": "scoring",
    "score": "scoring",
    "similarity": "scoring",
}


def __getattr__(name: str) -> Any:
    """Import on first use: `Model` needs no PySpark, and `--help` needs nothing."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sts_spark' has no attribute {name!r}")
    return getattr(import_module(f"sts_spark.{_HOMES[name]}"), name)
