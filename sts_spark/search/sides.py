"""A table as a search sees it: numbered rows in *blocks*, and the way from edges to their rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sts_spark.io.tables import cells
from sts_spark.io.tables.batch import Batch
from sts_spark.kernels.arrays import Array
from sts_spark.kernels.index import fingerprints
from sts_spark.kernels.strings import Strings
from sts_spark.search import edges as graph
from sts_spark.search.flow import Dataset, Flow

_ROW_BYTES = 400
"""Of a row's sketch and its entries in an index."""


class Layout(NamedTuple):
    positions: Array
    """Of each block's first row, in the input."""
    starts: Array
    """Its number, and then the count of all rows."""

    @property
    def size(self) -> int:
        return int(self.starts[-1])

    @property
    def blocks(self) -> int:
        return len(self.positions)

    def block_of(self, rows: Array) -> Array:
        return self.starts.searchsorted(rows, "right") - 1

    def by_block(self, edges: Array, end: str = "left") -> Iterator[tuple[int, Array]]:
        return ((block, edges[at]) for block, at in graph.by_key(self.block_of(edges[end])))


class Block(NamedTuple):
    """Some rows, with any columns."""

    rows: Array
    table: pa.Table

    def take(self, places: Array) -> "Block":
        return Block(self.rows[places], self.table.take(cells.of_numbers(places)))

    def at(self, rows: Array) -> "Block":
        return self.take(self.rows.searchsorted(rows))

    @property
    def texts(self) -> Strings:
        return cells.as_strings(cells.whole(self.table["text"]))

    @property
    def groups(self) -> Array:
        """Only rows of one group are compared."""
        return np.frombuffer(*_values(self.table["group"], np.uint64))

    @property
    def vectors(self) -> Array | None:
        if "vector" not in self.table.column_names:
            return None
        column = cells.whole(self.table["vector"])
        return np.frombuffer(*_values(column.flatten(), np.float32)).reshape(
            -1, column.type.list_size
        )

    def with_vectors(self, vectors: Array) -> "Block":
        values = cells.of_numbers(np.nan_to_num(vectors).ravel())
        column = pa.FixedSizeListArray.from_arrays(values, vectors.shape[1])
        return Block(self.rows, self.table.append_column("vector", column))

    @staticmethod
    def joined(blocks: "list[Block]") -> "Block":
        """Of blocks that do not interleave."""
        blocks = sorted(blocks, key=lambda block: block.rows[:1].tolist())
        table = pa.concat_tables([block.table for block in blocks]).combine_chunks()
        return Block(np.concatenate([block.rows for block in blocks]), table)


def _values(column: Any, kind: type) -> tuple[Any, type, int, int]:
    """For NumPy, as Arrow's own conversion imports pandas."""
    column = cells.whole(column)
    return column.buffers()[1] or b"", kind, len(column), column.offset * np.dtype(kind).itemsize


@dataclass(frozen=True)
class Side:
    flow: Flow
    layout: Layout
    blocks: Dataset[tuple[int, Any]]
    """Each with its number."""
    nbytes: int

    @staticmethod
    def of(flow: Flow, batches: Dataset[Batch]) -> "Side":
        """Its blocks are the batches themselves."""

        def measured(batch: Batch) -> list[tuple[int, int, int]]:
            columns = [*batch.texts, *batch.columns.values(), batch.objects]
            size = sum(column.nbytes for column in columns if column is not None)
            return [(int(batch.positions[0]), batch.size, size)] if batch.size else []

        sizes = np.array(sorted(batches.flat_map(measured).collect()), np.int64).reshape(-1, 3)
        positions = sizes[:, 0]
        numbered = batches.flat_map(
            lambda batch: [(int(positions.searchsorted(p)), batch) for p in batch.positions[:1]]
        )
        layout = Layout(positions, np.append(0, sizes[:, 1].cumsum()))
        return Side(flow, layout, numbered, int(sizes[:, 2].sum()) + _ROW_BYTES * layout.size)

    @property
    def is_small(self) -> bool:
        return self.nbytes <= self.flow.most_shared_bytes

    @property
    def values(self) -> Dataset[Any]:
        return self.blocks.map(lambda numbered: numbered[1])

    def map(self, work: Callable[[Any], Any]) -> "Side":
        return self.holding(self.blocks.map(lambda pair: (pair[0], work(pair[1]))))

    def holding(self, blocks: Dataset[tuple[int, Any]]) -> "Side":
        return Side(self.flow, self.layout, blocks, self.nbytes)

    def kept(self) -> "Side":
        return self.holding(self.blocks.kept())

    def columns(self, choose: Callable[[Batch], pa.Table]) -> "Side":
        """From batches to blocks."""
        starts = self.layout.starts
        return self.holding(
            self.blocks.map(
                lambda p: (p[0], Block(np.arange(*starts[p[0] : p[0] + 2]), choose(p[1])))
            )
        )

    def searched(self) -> "Side":
        """From batches to blocks of the rows that have a text."""

        def choose(batch: Batch) -> pa.Table:
            groups = np.zeros(batch.size, np.uint64)
            if "within" in batch.others:
                groups = fingerprints(cells.as_strings(batch.others["within"]))
            return pa.table({"text": batch.text, "group": cells.of_numbers(groups)})

        def with_text(block: Block) -> Block:
            rows = block.texts.lengths.nonzero()[0]
            return block if len(rows) == len(block.rows) else block.take(rows)

        return self.columns(choose).map(with_text)

    def keyed(self, edges: Dataset[Array], end: str = "left") -> Dataset[tuple[int, Array]]:
        layout = self.layout
        return edges.flat_map(lambda some: layout.by_block(some, end))

    def regrouped(self, *edges: Dataset[Array], end: str = "left") -> Dataset[Array]:
        """So that all the edges of a row of this side are together."""
        groups = self.flow.grouped(self.layout.blocks, *(self.keyed(e, end) for e in edges))
        return groups.map(lambda group: graph.joined(chain(*group[1:])))

    def with_edges(self, edges: Dataset[Array]) -> Dataset[tuple[int, Any, Array]]:
        """Each number and block, with the edges whose left rows it holds, best first."""
        groups = self.flow.grouped(self.layout.blocks, self.blocks, self.keyed(edges))
        return groups.map(lambda group: (group[0], group[1][0], _in_order(group[2])))

    def with_ends(
        self, edges: Dataset[Array], right: "Side"
    ) -> Dataset[tuple[int, Any, Array, Block | None]]:
        """As `with_edges`, and with the right rows too, if any. The edges are used twice."""
        if right.is_small:
            whole: Any = self.flow.shared(
                Block.joined(right.values.collect()) if right.layout.size else None
            )

            def fetch(edges: Array) -> Block | None:
                return whole().at(np.unique(edges["right"])) if len(edges) else None

            return self.with_edges(edges).map(lambda found: (*found, fetch(found[2])))
        layout = self.layout

        def answer(group: tuple[int, list[Block], list[Array]]) -> Iterator[tuple[int, Block]]:
            for number, asked in layout.by_block(graph.joined(group[2])):
                yield number, group[1][0].at(np.unique(asked["right"]))

        asked = self.flow.grouped(right.layout.blocks, right.blocks, right.keyed(edges, "right"))
        groups = self.flow.grouped(
            layout.blocks, self.blocks, self.keyed(edges), asked.flat_map(answer)
        )
        return groups.map(
            lambda g: (g[0], g[1][0], _in_order(g[2]), Block.joined(g[3]) if g[3] else None)
        )


def _in_order(pieces: list[Array]) -> Array:
    edges = graph.joined(pieces)
    return edges[graph.best_first(edges)]
