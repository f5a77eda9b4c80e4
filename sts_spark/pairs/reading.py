"""Any mix of pair files and tables as one DataFrame."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial, reduce

from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sts_spark.columns import named
from sts_spark.errors import StsError
from sts_spark.limits import TOO_LONG
from sts_spark.pairs import origins, text_files, typed_tables
from sts_spark.pairs.origins import DATASET, GOLD, PLACE, A, B, users_columns
from sts_spark.pairs.request import PairRequest
from sts_spark.pairs.roles import find_roles
from sts_spark.pairs.sources import Source, find_sources
from sts_spark.pairs.writing import Output
from sts_spark.progress import say
from sts_spark.session import configured

_TABLE = "table:"
_SMALL_BYTES = 1 << 22


@dataclass(frozen=True)
class Pairs:
    rows: DataFrame
    """The user's columns, and those of `origins`."""
    sources: Sequence[Source]
    is_small: bool


@contextmanager
def read_pairs(spark: SparkSession, request: PairRequest) -> Iterator[Pairs]:
    """The rows are lazy, and must be used inside the block."""
    with ExitStack() as stack:
        yield _Reader(spark, request, stack).pairs()


class _Reader:
    def __init__(self, spark: SparkSession, request: PairRequest, stack: ExitStack) -> None:
        self.spark, self.request, self.stack = spark, request, stack
        self.tables = [p.removeprefix(_TABLE) for p in request.paths if p.startswith(_TABLE)]
        self.sources = find_sources([p for p in request.paths if not p.startswith(_TABLE)], request)
        self.datasets = [source.dataset for source in self.sources] + self.tables
        self.is_small = not self.tables and sum(s.file.size for s in self.sources) < _SMALL_BYTES
        self.bad: list[DataFrame] = []

    def pairs(self) -> Pairs:
        request, text_count = self.request, sum(bool(source.layout) for source in self.sources)
        if request.parallel and not text_count == len(self.datasets) == 2:
            raise StsError(f"--parallel takes two text files, and was given {len(self.datasets)}.")
        aside = request.bad_rows and Output(request.bad_rows, None, request.overwrite, "csv")
        if text_count:
            self.stack.enter_context(configured(self.spark, text_files.WHOLE_FILES))
        frames = [self._files(files) for files in self._groups()]
        for number, name in enumerate(self.tables, len(self.sources)):
            frames.append(self._typed(typed_tables.table_rows(self.spark, number, name), name))
        if aside:
            bad = reduce(DataFrame.union, self.bad)
            aside.write(bad, bad.columns, ["file", "line"], is_small=True)
            say(f"Set {bad.count():,} bad row(s) aside in {aside.target}")
        return Pairs(_union(frames), self.sources, self.is_small)

    def _groups(self) -> list[dict[int, Source]]:
        """Files that one scan can read."""
        groups: dict[Hashable, dict[int, Source]] = defaultdict(dict)
        for number, source in enumerate(self.sources):
            if layout := source.layout:
                groups[layout.columns, bool(layout.header), layout.gold is None][number] = source
            else:
                groups[source.dataset][number] = source
        return list(groups.values())

    def _files(self, files: dict[int, Source]) -> DataFrame:
        number, first = next(iter(files.items()))
        name = str(first.file.location)
        if first.layout is None:
            return self._typed(
                typed_tables.parquet_rows(self.spark, number, [*files.values()]), name
            )
        rows = self._sound(text_files.parsed_rows(self.spark, files, bool(self.request.bad_rows)))
        tasks = 2 * self.spark.sparkContext.defaultParallelism
        if not self.is_small and len(files) < tasks:
            rows = rows.repartition(tasks)
        if self.request.parallel:
            rows = text_files.side_by_side(rows, *self.sources)
        else:
            rows = text_files.as_columns(rows, first)
        is_bare = not (first.layout.header or first.layout.is_json)
        return self._with_roles(origins.placed(rows, "line"), name, is_bare)

    def _sound(self, parsed: DataFrame) -> DataFrame:
        if not self.request.bad_rows:
            return parsed
        self.stack.callback(parsed.persist(StorageLevel.DISK_ONLY).unpersist)
        problem, written = F.col("problem"), F.col("fields")[0]
        self.bad.append(origins.as_bad_rows(parsed.where(problem.isNotNull()), problem, written))
        return parsed.where(problem.isNull())

    def _typed(self, rows: DataFrame, name: str) -> DataFrame:
        written = F.to_json(F.struct(*map(named, users_columns(rows))))
        rows = self._with_roles(origins.placed(rows, "row"), name, is_bare=False)
        is_long = typed_tables.is_too_long(A) | typed_tables.is_too_long(B)
        if self.request.bad_rows:
            self.bad.append(origins.as_bad_rows(rows.where(is_long), F.lit(TOO_LONG), written))
            return rows.where(~is_long)
        advice = f": {TOO_LONG}. Shorten it, or set such rows aside with --bad-rows PATH."
        refusal = F.raise_error(F.concat(PLACE, F.lit(advice)))
        return rows.where(F.when(is_long, refusal).otherwise(True))

    def _with_roles(self, rows: DataFrame, name: str, is_bare: bool) -> DataFrame:
        """A `dataset` column is added where it helps, unless there is one."""
        dataset = origins.of_source(self.datasets)
        has_one = "dataset" in map(str.lower, rows.columns)
        if (is_bare or len(set(self.datasets)) > 1) and not has_one:
            rows = rows.select(dataset.alias("dataset"), "*")
        roles = find_roles(users_columns(rows), self.request, name)
        own = {
            A: named(roles.a),
            B: named(roles.b),
            GOLD: named(roles.gold) if roles.gold else F.lit(None),
            DATASET: named(roles.by) if roles.by else dataset,
        }
        return rows.withColumns({key: column.cast("string") for key, column in own.items()})


def _union(frames: list[DataFrame]) -> DataFrame:
    """By name. A column of different types in different inputs becomes text."""
    types = defaultdict(set)
    for frame in frames:
        for name, kind in frame.dtypes:
            types[name.lower()].add(kind)

    def alike(frame: DataFrame) -> DataFrame:
        mixed = [name for name in frame.columns if len(types[name.lower()]) > 1]
        return frame.withColumns({name: named(name).cast("string") for name in mixed})

    return reduce(partial(DataFrame.unionByName, allowMissingColumns=True), map(alike, frames))
