"""From chosen edges to the rows that `match` and `dedupe` give."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.io.tables import cells
from sts_spark.io.tables.batch import Batch, Tally
from sts_spark.kernels.arrays import Array
from sts_spark.search import edges as graph
from sts_spark.search.flow import Dataset
from sts_spark.search.sides import Block, Side

MATCH_COLUMNS = {"rank": pa.int64(), "score": pa.float64()}


def match_schema(left: pa.Schema, right: pa.Schema) -> pa.Schema:
    sides = (("left", left), ("right", right))
    own = (pa.field(f"{side}_{f.name}", f.type) for side, schema in sides for f in schema)
    return pa.schema([*own, *MATCH_COLUMNS.items()])


def dedupe_columns(id_type: pa.DataType | None) -> dict[str, pa.DataType]:
    numbering = {} if id_type else {"row": pa.int64()}
    return numbering | {"duplicate_of": id_type or pa.int64(), "score": pa.float64()}


def with_unmatched(edges: Array, rows: Array) -> tuple[Array, dict[str, pa.Array]]:
    """Add an edge to -1 for each row that has none. Also returns `MATCH_COLUMNS`."""
    alone = np.setdiff1d(rows, edges["left"])
    edges = graph.joined([edges, graph.edges_of(alone, np.full(len(alone), -1), np.nan)])
    edges = edges[graph.best_first(edges)]
    ranks = np.where(edges["right"] < 0, -1, graph.ranks(edges["left"]) + 1)
    return edges, {"rank": cells.or_null(ranks), "score": cells.of_numbers(edges["score"])}


def by_row(edges: Array, rows: Array) -> Array:
    """One edge for each row, of edges that have at most one."""
    return with_unmatched(edges, rows)[0]


def matched(
    left: Side, right: Side, chosen: Dataset[Array], schemas: tuple[pa.Schema, pa.Schema]
) -> Dataset[tuple[int, Batch]]:
    names = match_schema(*schemas).names

    def rows(found: tuple[int, Block, Array, Block | None]) -> tuple[int, Batch]:
        number, own, edges, others = found
        edges, added = with_unmatched(edges, own.rows)
        columns = [*own.at(edges["left"]).table.columns, *_ends(edges, others, schemas[1]).columns]
        batch = Batch.of_columns(dict(zip(names, [*columns, *added.values()], strict=True)))
        return number, replace(batch, first_position=number << 32, place="Output row")

    left, right = (
        side.columns(_as_table(s)) for side, s in zip((left, right), schemas, strict=True)
    )
    return left.with_ends(chosen, right).map(rows)


def deduplicated(
    side: Side, chosen: Dataset[Array], id_field: pa.Field | None, drop: bool
) -> Dataset[tuple[int, Batch]]:
    starts = side.layout.starts

    def rows(found: tuple[Any, ...]) -> tuple[int, Batch]:
        number, batch, edges, *kept = found
        edges = by_row(edges, np.arange(starts[number], starts[number + 1]))
        if id_field:
            added = {"duplicate_of": _ends(edges, kept[0], pa.schema([id_field])).column(0)}
            check_ids(added["duplicate_of"], edges, id_field.name)
        else:
            added = numbered(edges)
        batch = replace(batch, tally=Tally()).adding(
            added | {"score": cells.of_numbers(edges["score"])}
        )
        return number, batch.take((edges["right"] < 0).nonzero()[0]) if drop else batch

    if id_field is None:
        return side.with_edges(chosen).map(rows)
    return side.with_ends(chosen, side.columns(_as_table(pa.schema([id_field])))).map(rows)


def numbered(edges: Array) -> dict[str, pa.Array]:
    kept = np.where(edges["right"] < 0, -1, edges["right"] + 1)
    return {"row": cells.of_numbers(edges["left"] + 1), "duplicate_of": cells.or_null(kept)}


def check_ids(kept_ids: pa.Array, edges: Array, name: str) -> None:
    """A duplicate of a row with no id would look kept."""
    lacking = (cells.as_strings(cells.as_text(kept_ids)).lengths == 0) & (edges["right"] >= 0)
    for row in edges["right"][lacking][:1]:
        raise StsError(
            f"Row {row + 1:,} has duplicates, but nothing in {name!r}. Give each row an id."
        )


def _as_table(schema: pa.Schema) -> Callable[[Batch], pa.Table]:
    return lambda batch: cells.takeable(batch.table(schema))


def _ends(edges: Array, block: Block | None, schema: pa.Schema) -> pa.Table:
    """The right rows, with nulls where there is none."""
    if block is None:
        return pa.table([pa.nulls(len(edges), f.type) for f in schema], schema.names)
    places = np.where(edges["right"] < 0, -1, block.rows.searchsorted(edges["right"]))
    return block.table.take(cells.or_null(places))
