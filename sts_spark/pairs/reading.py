"""Any mix of pair files and tables as one DataFrame."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, reduce
from operator import itemgetter

from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from sts_spark.columns import named
from sts_spark.errors import StsError
from sts_spark.failures import plain_path
from sts_spark.limits import LONGEST_TEXT, TOO_LONG
from sts_spark.pairs import parsing
from sts_spark.pairs.layout import TEXTS, Layout, head_lines
from sts_spark.pairs.request import PairRequest
from sts_spark.pairs.roles import find_roles
from sts_spark.pairs.sources import Source, find_sources
from sts_spark.pairs.writing import Output
from sts_spark.progress import say
from sts_spark.session import configured

SOURCE, LINE, DATASET, A, B, GOLD = OWN_COLUMNS = tuple(
    f"_sts_{name}" for name in ("source", "line", "dataset", "a", "b", "gold")
)
"""What every row has beside the user's columns. `SOURCE` and `LINE` give the input's order."""

_TABLE = "table:"
_SMALL_BYTES = 1 << 22
_WHOLE_FILES = dict.fromkeys(
    ("spark.sql.files.maxPartitionBytes", "spark.sql.files.openCostInBytes"), str(1 << 44)
)
"""One task for each file: a quoted field can span lines, so a text file cannot be split."""


@dataclass(frozen=True)
class Pairs:
    rows: DataFrame
    sources: Sequence[Source]
    places: Sequence[str]
    """For each value of `SOURCE`, the words before a row's number in a message."""
    is_small: bool

    @property
    def columns(self) -> list[str]:
        return [column for column in self.rows.columns if column not in OWN_COLUMNS]

    @property
    def place(self) -> Column:
        return _place(self.places)


@contextmanager
def read_pairs(spark: SparkSession, request: PairRequest) -> Iterator[Pairs]:
    """The rows are lazy, and must be used inside the block."""
    tables = [path.removeprefix(_TABLE) for path in request.paths if path.startswith(_TABLE)]
    sources = find_sources([path for path in request.paths if not path.startswith(_TABLE)], request)
    if request.parallel and (len(sources) != 2 or tables or not all(s.layout for s in sources)):
        raise StsError(f"--parallel takes two text files, and was given {len(sources) + len(tables)}.")
    bad_rows = Output(request.bad_rows, overwrite=request.overwrite, default="csv") if request.bad_rows else None
    has_text = any(source.layout for source in sources)
    with configured(spark, _WHOLE_FILES if has_text else {}):
        reader = _Reader(spark, request, sources, tables)
        try:
            yield reader.pairs()
            if bad_rows:
                reader.write_bad_rows(bad_rows)
        finally:
            for frame in reader.persisted:
                frame.unpersist()


class _Reader:
    def __init__(
        self, spark: SparkSession, request: PairRequest, sources: list[Source], tables: list[str]
    ) -> None:
        self.spark, self.request, self.sources, self.tables = spark, request, sources, tables
        self.datasets = [source.dataset for source in sources] + tables
        self.paths = [str(source.file.location) for source in sources] + tables
        self.places = [f"{s.file.location}, {'line' if s.layout else 'row'} " for s in sources]
        self.places += [f"{table}, row id " for table in tables]
        self.is_small = not tables and sum(source.file.size for source in sources) < _SMALL_BYTES
        self.bad: list[DataFrame] = []
        self.persisted: list[DataFrame] = []

    def pairs(self) -> Pairs:
        groups = defaultdict(list)
        for number, source in enumerate(self.sources):
            layout = source.layout
            kind = (layout.columns, bool(layout.header), layout.gold is None) if layout else str(source.root)
            groups[kind].append(number)
        frames = [self._files(numbers) for numbers in groups.values()]
        frames += [self._table(number) for number in range(len(self.sources), len(self.paths))]
        return Pairs(_union(frames), self.sources, self.places, self.is_small)

    def write_bad_rows(self, output: Output) -> None:
        bad = reduce(DataFrame.union, self.bad)
        output.write(bad, bad.columns, ["file", "line"], is_small=True)
        say(f"Set {bad.count():,} bad row(s) aside in {output.target}")

    def _files(self, numbers: list[int]) -> DataFrame:
        layout = self.sources[numbers[0]].layout
        if layout is None:
            return self._with_roles(self._without_long(self._parquet(numbers), numbers[0]), numbers[0])
        rows = self._parsed(numbers)
        if self.request.parallel:
            rows, names = self._side_by_side(rows), list(TEXTS)
        else:
            names = [*layout.columns, *(["gold"] if layout.gold is not None else [])]
        if layout.is_json:
            values = [F.from_json(F.col("fields")[0], self._json_schema(rows, numbers[0])).alias("json")]
            return self._with_roles(rows.select(SOURCE, LINE, *values).select(SOURCE, LINE, "json.*"), numbers[0])
        values = [F.col("fields")[i].alias(name) for i, name in enumerate(names)]
        if not layout.header:
            values = [F.col(LINE).alias("line"), *values]
        return self._with_roles(rows.select(SOURCE, LINE, *values), numbers[0], not layout.header)

    def _parsed(self, numbers: list[int]) -> DataFrame:
        sources = [self.sources[number] for number in numbers]
        layouts: dict[str, tuple[int, Layout]] = {
            _key(source): (number, source.layout)
            for number, source in zip(numbers, sources, strict=True)
            if source.layout
        }
        text = self.spark.read.text([s.file.location.pattern for s in sources], lineSep="\n", recursiveFileLookup=True)
        lines = text.select("_metadata.file_path", F.col("value").cast("binary").alias("line"))
        parse = partial(parsing.parse, layouts, self.request.bad_rows is not None)
        rows = lines.mapInArrow(parse, parsing.SCHEMA).toDF(SOURCE, LINE, "fields", "problem")
        if self.request.bad_rows is not None:
            self.persisted.append(rows.persist(StorageLevel.DISK_ONLY))
            self._set_aside(rows.where(F.col("problem").isNotNull()), F.col("problem"), F.col("fields")[0])
            rows = rows.where(F.col("problem").isNull())
        cores = self.spark.sparkContext.defaultParallelism
        return rows if self.is_small or len(numbers) >= 2 * cores else rows.repartition(2 * cores)

    def _json_schema(self, rows: DataFrame, number: int) -> StructType:
        """From every row, so that no key is lost, in the order of the first."""
        schema = self.spark.read.json(rows.select(F.col("fields")[0]).rdd.map(itemgetter(0))).schema
        first = next(filter(str.strip, head_lines(self.sources[number].file, self.request.encoding)))
        places = {field.name: first.find(json.dumps(field.name, ensure_ascii=False)) for field in schema}
        return StructType(sorted(schema, key=lambda field: (places[field.name] < 0, places[field.name])))

    def _side_by_side(self, rows: DataFrame) -> DataFrame:
        texts = [F.max(F.when(F.col(SOURCE) == side, F.col("fields")[0])) for side in (0, 1)]
        message = F.concat(
            F.lit(f"{self.paths[0]} and {self.paths[1]} must have the same number of lines, but only one has a line "),
            F.col(LINE),
        )
        fields = F.array(*(F.coalesce(text, F.raise_error(message)) for text in texts))
        return rows.groupBy(LINE).agg(fields.alias("fields")).withColumn(SOURCE, F.lit(0))

    def _parquet(self, numbers: list[int]) -> DataFrame:
        sources = [self.sources[number] for number in numbers]
        reader = self.spark.read.option("mergeSchema", len(sources) > 1)
        if any("=" in str(s.file.location).removeprefix(str(s.root)) for s in sources):
            reader = reader.option("basePath", sources[0].root.uri)
        rows = reader.parquet(*(source.file.location.pattern for source in sources))
        if len(sources) == 1:
            source = F.lit(numbers[0])
        else:
            uris = {plain_path(uri): uri for uri in rows.inputFiles()}
            by_uri = {_as_metadata(uris[_key(s)]): number for number, s in zip(numbers, sources, strict=True)}
            keys = F.from_json(F.lit(json.dumps(by_uri)), "map<string,int>")
            source = keys[F.col("_metadata.file_path")]
        return rows.withColumns({SOURCE: source, LINE: F.col("_metadata.row_index") + 1})

    def _table(self, number: int) -> DataFrame:
        name = self.paths[number]
        if not self.spark.catalog.tableExists(name):
            raise StsError(f"Spark's catalog has no table {name}. Check the name and the catalog's settings.")
        rows = self.spark.table(name).withColumns({SOURCE: F.lit(number), LINE: F.monotonically_increasing_id()})
        return self._with_roles(self._without_long(rows, number), number)

    def _without_long(self, rows: DataFrame, number: int) -> DataFrame:
        roles = find_roles(_users(rows), self.request, self.paths[number])
        texts = [named(name).cast("string") for name in (roles.a, roles.b)]
        tests = [(F.octet_length(t) > LONGEST_TEXT) & (F.length(t) > LONGEST_TEXT) for t in texts]
        is_long = F.coalesce(tests[0] | tests[1], F.lit(False))
        if self.request.bad_rows is not None:
            self._set_aside(rows.where(is_long), F.lit(TOO_LONG), F.to_json(F.struct(*map(named, _users(rows)))))
            return rows.where(~is_long)
        advice = f": {TOO_LONG}. Shorten it, or set such rows aside with --bad-rows PATH."
        refusal = F.raise_error(F.concat(_place(self.places), F.lit(advice)))
        return rows.where(F.when(is_long, refusal).otherwise(True))

    def _set_aside(self, rows: DataFrame, problem: Column, written: Column) -> None:
        where = [_of_source(self.paths).alias("file"), F.col(LINE).alias("line")]
        self.bad.append(rows.select(*where, problem.alias("problem"), written.alias("row")))

    def _with_roles(self, rows: DataFrame, number: int, is_bare: bool = False) -> DataFrame:
        """A `dataset` column is added where it helps, unless there is one."""
        dataset = _of_source(self.datasets)
        if (is_bare or len(set(self.datasets)) > 1) and "dataset" not in map(str.lower, rows.columns):
            rows = rows.select(dataset.alias("dataset"), "*")
        roles = find_roles(_users(rows), self.request, self.paths[number])
        own = {A: named(roles.a), B: named(roles.b), GOLD: named(roles.gold) if roles.gold else F.lit(None)}
        own[DATASET] = named(roles.by) if roles.by else dataset
        return rows.withColumns({name: column.cast("string") for name, column in own.items()})


def _users(rows: DataFrame) -> list[str]:
    return [column for column in rows.columns if column not in OWN_COLUMNS]


def _key(source: Source) -> str:
    return plain_path(source.file.location.uri.replace("%", "%25"))


def _as_metadata(uri: str) -> str:
    return uri.replace("file:///", "file:/")


def _of_source(values: Sequence[str]) -> Column:
    return F.from_json(F.lit(json.dumps(values)), "array<string>")[F.col(SOURCE)]


def _place(places: Sequence[str]) -> Column:
    return F.concat(_of_source(places), F.col(LINE))


def _union(frames: list[DataFrame]) -> DataFrame:
    """By name. A column of different types in different inputs becomes text."""
    types = defaultdict(set)
    for frame in frames:
        for name, kind in frame.dtypes:
            types[name.lower()].add(kind)
    alike = [
        frame.withColumns({c: named(c).cast("string") for c in frame.columns if len(types[c.lower()]) > 1})
        for frame in frames
    ]
    return reduce(partial(DataFrame.unionByName, allowMissingColumns=True), alike)
