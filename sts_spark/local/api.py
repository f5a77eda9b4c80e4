"""The public functions, for pandas, Polars and Arrow tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.evaluation import correlation
from sts_spark.evaluation.rated import Question, RatedPairs
from sts_spark.io.tables import cells
from sts_spark.io.tables.batch import Batch
from sts_spark.io.tables.table import check_free
from sts_spark.kernels import rehearsal
from sts_spark.local.flow import LocalFlow, blocks_of
from sts_spark.local.frames import Frame, as_frame
from sts_spark.methods.scorer import Model
from sts_spark.search import edges as graph
from sts_spark.search import results
from sts_spark.search.duplicates import find_duplicates
from sts_spark.search.embedding import embedding_column
from sts_spark.search.matching import find_matches, rehearse
from sts_spark.search.request import Columns, Request
from sts_spark.search.sides import Side
from sts_spark.training import rated_sample as samples


def score(table: Any, a: Any, b: Any, names: Sequence[str], model: Model) -> Any:
    frame = as_frame(table)
    check_free(list(map(str, frame.names)), names)
    scores = model.score_many(frame.text(a), frame.text(b), names)
    return frame.adding({name: cells.of_numbers(column) for name, column in scores.items()})


def evaluate(table: Any, asked: Question) -> Any:
    frame = as_frame(table)
    asked = asked.about(frame.names)
    columns = {name: frame.column(name) for name in asked.columns}
    rated = RatedPairs.of_columns(columns, np.arange(len(frame)), asked)
    return frame.of_table(correlation.as_table(rated, asked))


def rated_sample(table: Any, names: Sequence[Any], positive: Sequence[str]) -> samples.Sample:
    frame, (a, b, gold) = as_frame(table), names
    return samples.of_columns(frame.text(a), frame.text(b), frame.column(gold), positive)


def embed(table: Any, columns: Columns, method: str, model: Model) -> Any:
    frame = as_frame(table)
    check_free(list(map(str, frame.names)), ["embedding"])
    return frame.adding({"embedding": embedding_column(model, _batch(frame, columns).text, method)})


def match(tables: Sequence[Any], columns: Sequence[Columns], request: Request) -> Any:
    left, right = frames = list(map(as_frame, tables))
    if type(left) is not type(right):
        raise StsError("The two tables are of different kinds. Convert one to the other's.")
    sides = [side_of(frame, own, request) for frame, own in zip(frames, columns, strict=True)]
    with rehearsal.planned(lambda: rehearse(request)):
        outcome = find_matches(sides[0], sides[1], request)
        edges = graph.joined(outcome.chosen.collect())
    outcome.say_recall()
    edges, added = results.with_unmatched(edges, np.arange(len(left)))
    both = as_frame(left.take(edges["left"], "left_")).beside(right.take(edges["right"], "right_"))
    return as_frame(both).adding(added)


def dedupe(table: Any, columns: Columns, request: Request, id_column: Any, drop: bool) -> Any:
    frame = as_frame(table)
    ids = None if id_column is None else frame.column(id_column)
    check_free(
        list(map(str, frame.names)), list(results.dedupe_columns(None if ids is None else ids.type))
    )
    with rehearsal.planned(lambda: rehearse(request)):
        outcome = find_duplicates(side_of(frame, columns, request), request)
    outcome.say_recall()
    edges = results.by_row(graph.joined(outcome.chosen.collect()), np.arange(len(frame)))
    added = results.numbered(edges)
    if ids is not None:
        added = {
            "duplicate_of": cells.takeable(pa.table([ids], ["id"]))[0].take(
                cells.or_null(edges["right"])
            )
        }
        results.check_ids(added["duplicate_of"], edges, id_column)
    marked = frame.adding(added | {"score": cells.of_numbers(edges["score"])})
    return as_frame(marked).where((edges["right"] < 0).nonzero()[0]) if drop else marked


def side_of(frame: Frame, columns: Columns, request: Request) -> Side:
    flow = LocalFlow()
    return Side.of(flow, blocks_of([_batch(frame, columns)], request.block_rows(flow)))


def _batch(frame: Frame, columns: Columns) -> Batch:
    texts = list(map(frame.text, columns.texts))
    others = {} if columns.within is None else {"within": frame.text(columns.within)}
    return Batch.of_texts(np.arange(len(frame)), texts, others)
