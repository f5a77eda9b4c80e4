"""What `match` and `dedupe` share as jobs."""

from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa

from sts_spark.cli.running import Job
from sts_spark.cli.table_job import TableJob
from sts_spark.errors import StsError
from sts_spark.io.progress import say
from sts_spark.io.tables.batch import Batch
from sts_spark.io.tables.request import TableRequest
from sts_spark.kernels.threads import memory_bytes
from sts_spark.local.runner import Runner
from sts_spark.search.flow import Dataset
from sts_spark.search.matching import rehearse
from sts_spark.search.report import report
from sts_spark.search.request import Request
from sts_spark.search.sides import Side
from sts_spark.search.summary import Summary

_MEMORY_PER_BYTE = 24
"""A search in this process holds all the rows. Larger tables go to Spark, which spills to disk."""


class SearchJob(TableJob):
    def __init__(self, job: Job, asked: Request) -> None:
        super().__init__(job, lambda: rehearse(asked))
        self.asked = asked

    def sides(
        self, tables: Sequence[tuple[list[str], list[str]]], adding: Sequence[str] = ()
    ) -> list[Side]:
        """From each table's paths and text columns."""
        given = vars(self.job.arguments)
        others = {role: given[role] for role in ("id", "within") if given[role]}
        requests = [self.request(paths=p, columns=c, others=others) for p, c in tables]
        runners = self.open_together(requests, adding, memory_bytes() // _MEMORY_PER_BYTE)
        flow = self.job.enter_context(runners[0].new_flow())
        blocks = [runner.blocks(flow, self.asked.block_rows(flow)) for runner in runners]
        flow.start()
        return [Side.of(flow, own) for own in blocks]

    def columns_of(self, runner: Runner) -> pa.Schema:
        """A JSON input's members become columns, with their types if the output has any."""
        is_typed = self.output and self.output.form in ("parquet", "jsonl")
        return runner.schema("parquet" if is_typed else "csv")

    def id_field(self) -> pa.Field:
        runner = self.runners[0]
        return self.columns_of(runner).field(runner.table.sources[0].roles.others["id"])

    def id_pairs(self, path: str, name: str) -> set[tuple[str, str]]:
        """From columns named as `match` names them, or else from a file's only two.

        A header among them is a pair of ids that neither table has, and so counts for nothing.
        """
        table = None
        with suppress(StsError):
            table = self.table(TableRequest([path], [f"left_{name}", f"right_{name}"]))
        if table is None:
            table = self.table(TableRequest([path], ["1", "2"], header=0))
            if len(table.sources[0].reader.schema) > 2:
                raise StsError(f"{path} must have two columns, or left_{name} and right_{name}.")
        columns = Runner(table).stream(lambda batch: [ids.to_pylist() for ids in batch.texts])
        pairs = {pair for left, right in columns for pair in zip(left, right, strict=True)}
        if not pairs:
            raise StsError(f"{path} holds no pairs of ids.")
        return pairs

    def write_made(self, made: Dataset[tuple[int, Batch]], side: Side, schema: pa.Schema) -> None:
        writer = self.runners[0].over(made, side.layout.blocks)
        self.write(writer, lambda batch: batch, schema)
        self.runners[0].tally.merged(writer.tally)

    def conclude(self, headline: str, summary: Summary, left: Side, right: Side) -> None:
        self.finish()
        notes = [headline, *summary.notes]
        say("\n".join(notes))
        self.write_files(lambda: report(notes, summary, left, right, self.asked))
