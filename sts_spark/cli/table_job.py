"""What the jobs on tables share: choosing where to run, writing, and saying what happened."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sts_spark.cli.running import Job
from sts_spark.errors import StsError
from sts_spark.io import storage
from sts_spark.io.progress import say
from sts_spark.io.storage import Location
from sts_spark.io.tables import cells, delimited
from sts_spark.io.tables.batch import Batch, Tally
from sts_spark.io.tables.encoders import written_as_text
from sts_spark.io.tables.output import Output, check_apart
from sts_spark.io.tables.request import TableRequest
from sts_spark.io.tables.rows import Reader
from sts_spark.io.tables.table import Table, open_table
from sts_spark.io.terminal import printable, table
from sts_spark.kernels import rehearsal
from sts_spark.local.runner import Runner
from sts_spark.methods.scorer import Model
from sts_spark.model.neural.fetching import MULTILINGUAL

LOCAL_BYTES = 1 << 36
"""Larger inputs run on Spark. See docs/speed.md."""
MOST_PRINTED = 10_000
_COVERED_LINES = 100_000
_WIDEST_CELL = 60
_COUNTED_FIRST_BYTES = 1 << 24
_BAD_ROWS = pa.schema(
    {"file": cells.TEXT, "line": pa.int64(), "problem": cells.TEXT, "row": cells.TEXT}
)


class TableJob:
    def __init__(self, job: Job, rehearse: Callable[[], object] = lambda: None) -> None:
        """Every place to be written is checked now, before any work."""
        self.job, given = job, vars(job.arguments)
        overwrite, out = given.get("overwrite", False), given.get("out")
        if given.get("format") and not out:
            raise StsError("--format is the format of --out. Give --out PATH too.")
        self.output = Output(out, given["format"], overwrite) if out and "format" in given else None
        self.aside = given.get("bad_rows") and Output(given["bad_rows"], None, overwrite, "csv")
        paths = (given.get("report"), None if self.output else out)
        self.files: list[Location] = [storage.new_file(path, overwrite) for path in paths if path]
        self.runners: list[Runner] = []
        if self.aside and self.aside.table:
            raise StsError("--bad-rows takes a file, not a table.")
        if self.output and self.output.table:
            from sts_spark.spark.catalog import check_table

            check_table(job.spark, self.output)
        for plan in (rehearse, delimited.rehearse):
            job.enter_context(rehearsal.planned(plan))

    def request(self, **changes: Any) -> TableRequest:
        given = {"paths": [], **self.job.given(TableRequest), "keeps_bad_rows": bool(self.aside)}
        return TableRequest(**given | changes)

    def open(self, request: TableRequest, adding: Sequence[str] = ()) -> Runner:
        return self.open_together([request], adding, LOCAL_BYTES)[0]

    def open_together(
        self, requests: Sequence[TableRequest], adding: Sequence[str], local_bytes: int
    ) -> list[Runner]:
        """All in this process, or all on Spark."""
        tables = [self.table(request).reserving(adding) for request in requests]
        runners = list(map(Runner, tables))
        size = sum(file.size for opened in tables for file in opened.files)
        if self.job.must_use_spark or size > local_bytes:
            from sts_spark.spark.runner import SparkRunner

            runners = [SparkRunner(self.job.spark, opened) for opened in tables]
        self.runners += runners
        return runners

    def table(self, request: TableRequest) -> Table:
        scratch = Path(tempfile.mkdtemp(dir=self.job.scratch))
        opened = open_table(request, scratch, self._catalog_reader)
        outputs = [output.target for output in (self.output, self.aside) if output]
        check_apart([*outputs, *self.files], [file.location for file in opened.files])
        return opened

    def schema(self, runner: Runner, added: Mapping[str, pa.DataType]) -> pa.Schema:
        """The table's own columns, and those that the work adds."""
        schema = runner.schema(self.output.form if self.output else "csv")
        return pa.schema([*schema, *added.items()], schema.metadata)

    def write(self, runner: Runner, work: Callable[[Batch], Batch], schema: pa.Schema) -> None:
        if self.output:
            runner.write(work, self.output, self.output.encoder(schema))
        else:
            _print(runner, work, schema)

    def write_files(self, make: Callable[[], str]) -> None:
        for target in self.files:
            text = make()
            with target.written() as draft:
                draft.write_text(text, encoding="utf-8")
            say(f"Wrote {target}")

    def finish(self) -> None:
        """Set the bad rows aside, and say what became of all the others."""
        if self.aside:
            encoder = self.aside.encoder(_BAD_ROWS)
            batches = list(map(_bad_rows, self.runners))
            self.aside.write(encoder, map(encoder.encode, batches))
        for runner in self.runners:
            counts, bad = runner.tally.counts, len(runner.tally.bad)
            used = dict.fromkeys(", ".join(map(repr, s.roles.names)) for s in runner.table.sources)
            say(
                f"Read {counts['read']:,} row(s), using columns {printable(' or '.join(used))}. "
                f"Skipped {counts['skipped']:,} blank, title or header line(s)."
            )
            if self.aside:
                say(f"Set {bad:,} bad row(s) aside in {self.aside}")
            if counts["null"]:
                say(f"{counts['null']:,} row(s) have a null text, and so no score.")
            if counts["guarded"]:
                say(f"Guarded {counts['guarded']:,} cell(s) from a spreadsheet, with a leading '")
            if "wrote" in counts or (self.output and runner is self.runners[0]):
                say(f"Wrote {counts['wrote']:,} row(s) to {self.output or 'standard output'}")
            if not getattr(self.job.arguments, "transformer", None):
                _warn_of_unknown_words(coverage(runner.tally))

    def _catalog_reader(self, name: str) -> Reader:
        from sts_spark.spark.catalog import CatalogReader

        return CatalogReader(self.job.spark, name)


def scores_of(batch: Batch, model: Model, names: Sequence[str]) -> dict[str, Any]:
    """Also count the nulls, and the known words among the first texts."""
    first, second = batch.texts
    scores = model.score_many(first, second, names)
    batch.tally.counts["null"] += int(np.isnan(scores[names[0]]).sum())
    if batch.size and batch.lines[0] < _COVERED_LINES:
        known, words = np.sum([model.coverage(texts) for texts in batch.texts], axis=0).tolist()
        batch.tally.counts.update(known=known, words=words)
    return scores


def coverage(tally: Tally) -> float | None:
    return tally.counts["known"] / tally.counts["words"] if tally.counts["words"] else None


def _warn_of_unknown_words(share: float | None) -> None:
    if share is not None and share < 0.5:
        say(
            f"Warning: the model knows only {share:.0%} of these words, so the scores say "
            "little about meaning. The built-in model and lexicon are English. For other "
            f"languages, add: --method blend_neural --transformer {MULTILINGUAL.partition('/')[2]}"
        )


def _bad_rows(runner: Runner) -> Batch:
    bad, sources = sorted(runner.tally.bad), runner.table.sources
    rows = [(str(sources[number].reader.file.location), *row) for number, row in bad]
    columns = {f.name: pa.array([row[k] for row in rows], f.type) for k, f in enumerate(_BAD_ROWS)}
    return Batch.of_columns(columns)


def _print(runner: Runner, work: Callable[[Batch], Batch], schema: pa.Schema) -> None:
    too_many = StsError(
        f"There are more than {MOST_PRINTED:,} rows, too many to print. Give --out PATH."
    )
    size = sum(file.size for file in runner.table.files)
    if (
        not 0 < size < _COUNTED_FIRST_BYTES
        and runner.fold(lambda b: b.size, int.__add__, int) > MOST_PRINTED
    ):
        raise too_many

    def shown(batch: Batch) -> list[tuple[object, ...]]:
        if batch.size > MOST_PRINTED:
            raise too_many
        done = work(batch)
        batch.tally.counts["wrote"] += done.size
        with written_as_text(batch):
            return list(zip(*map(_shown, done.table(schema).columns), strict=True))

    rows: list[tuple[object, ...]] = []
    for some in runner.stream(shown):
        rows += some
        if len(rows) > MOST_PRINTED:
            raise too_many
    print(table(schema.names, rows))


def _shown(column: pa.ChunkedArray) -> list[object]:
    if pa.types.is_float64(column.type):
        return column.to_pylist()
    texts = cells.as_text(column).to_pylist()
    return [
        t if t is None or len(t) <= _WIDEST_CELL else f"{t[: _WIDEST_CELL - 3]}..." for t in texts
    ]
