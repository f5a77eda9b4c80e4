"""Going through a table's batches on this process's cores, with only a few in memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import pyarrow as pa

from sts_spark.io.progress import Progress
from sts_spark.io.tables import json_values
from sts_spark.io.tables.batch import Batch, Tally
from sts_spark.io.tables.encoders import Encoder
from sts_spark.io.tables.output import Output
from sts_spark.io.tables.table import Table
from sts_spark.local.flow import LocalDataset, LocalFlow, blocks_of
from sts_spark.methods.scorer import Model
from sts_spark.search.flow import Dataset, Flow

Result = TypeVar("Result")


class Runner:
    """`spark.runner` has the same methods, for a cluster."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.tally = Tally()
        """Of the latest pass."""

    def new_flow(self) -> Flow:
        return LocalFlow()

    def shipped(self, model: Model, methods: Sequence[str]) -> Model:  # noqa: ARG002
        """The model, in a form that work on a batch may use."""
        return model

    def stream(self, work: Callable[[Batch], Result]) -> Iterator[Result]:
        """The result for each batch, in order."""
        self.tally, progress = Tally(), Progress("rows")
        for result, tally in self._batches().flat_map(lambda batch: [(work(batch), batch.tally)]):
            self.tally.merged(tally)
            progress.show(self.tally.counts["read"] or self.tally.counts["wrote"])
            yield result

    def fold(
        self,
        work: Callable[[Batch], Result],
        merge: Callable[[Result, Result], Result],
        empty: Callable[[], Result],
    ) -> Result:
        """All the results merged, in any order."""
        merged = empty()
        for result in self.stream(work):
            merged = merge(merged, result)
        return merged

    def write(self, work: Callable[[Batch], Batch], output: Output, encoder: Encoder) -> None:
        output.write(encoder, self.stream(lambda batch: encoder.encode(work(batch))))

    def blocks(self, flow: Any, size: int) -> Dataset[Batch]:  # noqa: ARG002
        """All the rows, for a search, in batches of about this many."""
        return blocks_of(list(self.stream(lambda batch: batch)), size)

    def over(self, made: Any, count: int) -> "Runner":  # noqa: ARG002
        """A runner for the rows that a search has made: batches with numbers below `count`."""
        return _MadeRunner(self.table, made)

    def schema(self, form: str) -> pa.Schema:
        """Of the columns that pass through. For JSON that takes a pass, as any row may add one."""
        if not self.table.has_json or form == "jsonl":
            return self.table.schema({})
        found = self.fold(_json_types, json_values.merge_types, dict)
        if form == "parquet":
            return self.table.schema({k: json_values.settled(kind) for k, kind in found.items()})
        return self.table.schema({k: pa.string() for k in found})

    def _batches(self) -> LocalDataset[Batch]:
        return LocalDataset(self.table.read(), lambda read: [self.table.check(*read)])


class _MadeRunner(Runner):
    def __init__(self, table: Table, made: LocalDataset[tuple[int, Batch]]) -> None:
        super().__init__(table)
        self._made = made

    def _batches(self) -> LocalDataset[Batch]:
        return self._made.flat_map(lambda numbered: numbered[1:])


def _json_types(batch: Batch) -> dict[str, pa.DataType]:
    return {} if batch.objects is None else json_values.survey(batch.objects.to_pylist())
