"""How alike are two texts in meaning? For a thousand pairs on a laptop, or billions on Spark.

A function that takes a table takes a Spark, pandas, Polars or Arrow one, and returns the same kind.
Nothing is imported until it is used: `Model` needs no PySpark, and `--help` needs nothing.
"""

import os
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from sts_spark.errors import StsError
from sts_spark.io import storage
from sts_spark.io.progress import say
from sts_spark.model.version import VERSION

if TYPE_CHECKING:
    from sts_spark.methods.scorer import Model
    from sts_spark.pipeline import Similarity

__version__ = VERSION
__all__ = [
    "Model",
    "Similarity",
    "StsError",
    "dedupe",
    "embed",
    "evaluate",
    "fit",
    "match",
    "register",
    "score",
    "similarity",
]

Table = TypeVar("Table")


def score(
    df: Table, a: Any, b: Any, methods: str | Iterable[str] = "blend", model: "Model | None" = None
) -> Table:
    """Add one column of scores for each method, named after it. On Spark it is lazy."""
    model, names = _resolved(model, methods)
    return _api_for(df).score(df, a, b, names, model)


def match(
    left: Table,
    right: Table,
    columns: Any,
    right_columns: Any = None,
    *,
    top: int = 1,
    threshold: float | None = None,
    one_to_one: bool = False,
    within: Any = None,
    method: str | None = None,
    exact: bool = False,
    model: "Model | None" = None,
) -> Table:
    """A row for each left row's `top` matches: `left_*`, `right_*`, `rank` and `score`.

    Several columns are joined as one text. A left row with no match stays, with nulls.
    """
    from sts_spark.search.request import Columns, Request

    model, method = _resolved_one(model, method)
    request = Request(model, method, threshold, exact, top, one_to_one)
    both = (columns, columns if right_columns is None else right_columns)
    if _api_for(left) is not _api_for(right):
        raise StsError("Only one of the tables is Spark's. Convert one to the other's kind.")
    return _api_for(left).match([left, right], [Columns.of(c, within) for c in both], request)


def dedupe(
    table: Table,
    columns: Any,
    *,
    id: Any = None,
    threshold: float | None = None,
    loose: bool = False,
    within: Any = None,
    method: str | None = None,
    drop: bool = False,
    exact: bool = False,
    model: "Model | None" = None,
) -> Table:
    """Add `duplicate_of`, the `id` of the earlier kept row that a row repeats, and its `score`.

    With no `id`, rows are numbered from 1 in a new column, `row`.
    """
    from sts_spark.search.duplicates import settled
    from sts_spark.search.request import Columns, Request

    request = settled(Request(*_resolved_one(model, method), threshold, exact), loose)
    return _api_for(table).dedupe(table, Columns.of(columns, within), request, id, drop)


def embed(
    table: Table, columns: Any, method: str = "word_sum", model: "Model | None" = None
) -> Table:
    """Add `embedding`: unit vectors whose dot products are the method's scores."""
    from sts_spark.methods.registry import resolve_embedder
    from sts_spark.search.request import Columns

    model, _ = _resolved(model, method)
    return _api_for(table).embed(
        table, Columns.of(columns), resolve_embedder(method, model.parts), model
    )


def similarity(a: Any, b: Any, method: str = "blend", model: "Model | None" = None) -> Any:
    """One method's score as a column expression, for the active Spark session."""
    from sts_spark.spark import api

    model, names = _resolved(model, method)
    if len(names) > 1:
        raise StsError("similarity takes one method. For several, use score.")
    return api.similarity(a, b, names[0], model)


def register(
    spark: Any, model: "Model | None" = None, methods: str | Iterable[str] = "all"
) -> list[str]:
    """Define the SQL function `sts_METHOD(a, b)` for each method, and return their names.

    `sts_embed(text)` is for the first of the methods that has embeddings.
    """
    from sts_spark.spark import api

    model, names = _resolved(model, methods)
    return api.register(spark, names, model)


def evaluate(
    scored: Table,
    gold: str = "gold",
    by: str | None = None,
    methods: str | Iterable[str] | None = None,
    positive: str | Iterable[str] = (),
    threshold: float | None = None,
) -> Table:
    """One row for each method and dataset: `pairs`, `pearson`, `spearman` and their 95% intervals.

    `methods` names the columns of scores; by default, all that are named after a method. `by` is
    `dataset` if there is such a column. Yes/no gold adds the figures of a decision, and
    those at any `threshold`. A figure that is undefined is null.
    """
    from sts_spark.evaluation.rated import Question
    from sts_spark.methods.registry import listed

    names = [] if methods is None else listed(methods)
    return _api_for(scored).evaluate(scored, Question(names, gold, by, listed(positive), threshold))


def fit(
    rated: Any,
    a: Any,
    b: Any,
    gold: str = "gold",
    *,
    path: "str | os.PathLike[str]",
    method: str | Iterable[str] = "blend",
    positive: str | Iterable[str] = (),
    overwrite: bool = False,
    **options: Any,
) -> "Model":
    """Refit supervised methods on rated or yes/no pairs, store them at `path`, and load that."""
    from sts_spark.methods.registry import listed
    from sts_spark.methods.scorer import Model
    from sts_spark.training.fitting import Fitting

    fitting = Fitting(path, method, overwrite, Model.load(**options))
    say(fitting.fit(_api_for(rated).rated_sample(rated, (a, b, gold), listed(positive))))
    return Model.load(path, **options)


def __getattr__(name: str) -> Any:
    homes = {"Model": "methods.scorer", "Similarity": "pipeline"}
    if name not in homes:
        raise AttributeError(f"module 'sts_spark' has no attribute {name!r}")
    return getattr(import_module(f"sts_spark.{homes[name]}"), name)


def _api_for(table: Any) -> Any:
    is_sparks = any(kind.__module__.startswith("pyspark.sql") for kind in type(table).__mro__)
    return import_module("sts_spark.spark.api" if is_sparks else "sts_spark.local.api")


def _resolved(model: "Model | None", methods: str | Iterable[str]) -> "tuple[Model, list[str]]":
    from sts_spark.methods.registry import resolve
    from sts_spark.methods.scorer import Model

    model = Model.load() if model is None else model
    if not isinstance(model, Model):
        raise StsError(f"model is {model!r}. Give a Model, from Model.load(path).")
    return model, resolve(methods, model.parts)


def _resolved_one(model: "Model | None", method: str | None) -> "tuple[Model, str | None]":
    from sts_spark.methods.registry import resolve_one

    model, _ = _resolved(model, "blend")
    return model, None if method is None else resolve_one(method, model.parts)


def _locate_remote(path: str) -> storage.Location:
    from sts_spark.spark.hadoop import HadoopLocation

    return HadoopLocation(path)


storage.locate_remote = _locate_remote
