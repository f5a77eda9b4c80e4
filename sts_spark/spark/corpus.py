"""Reading a corpus in the executors, once, into passages that the jobs can go over many times."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sts_spark.errors import CorruptFileError, StsError
from sts_spark.io.corpora.format import Tally
from sts_spark.io.corpora.registry import FORMATS
from sts_spark.io.corpora.survey import check_whole, survey
from sts_spark.io.progress import say
from sts_spark.io.storage import File
from sts_spark.kernels.digests import digest
from sts_spark.spark.columns import quoted
from sts_spark.spark.failures import plain_path, reporting, translated

_SCHEMA = "text string, lemmas string, note string, amount long"
_ARROW_SCHEMA = pa.schema(
    [("text", pa.string()), ("lemmas", pa.string()), ("note", pa.string()), ("amount", pa.int64())]
)
_KEPT, _CHARACTERS = "passages kept", "characters kept"
_FILES_PER_CHECK = 64


@dataclass(frozen=True)
class CorpusRequest:
    paths: Sequence[str]
    format: str | None = None
    text_column: str = "text"
    skip_corrupt: bool = False


class Corpus:
    def __init__(self, spark: SparkSession, request: CorpusRequest) -> None:
        if request.format not in (None, *FORMATS):
            raise StsError(f"Unknown format {request.format!r}. Choose from: {', '.join(FORMATS)}.")
        self.spark, self._request = spark, request
        self._files: dict[str, list[File]] = defaultdict(list)
        self._passed_over = Tally()
        for path in request.paths:
            for name, files in survey(path, request.format):
                if name is None:
                    say(f"Passing over {files[0].location} and its like: not the corpus's format.")
                    self._passed_over["files of no corpus format dropped"] += len(files)
                else:
                    self._files[name] += files

    @cached_property
    def digest(self) -> str:
        """Tells this corpus from another, wherever either is kept."""
        listing = [(f.location.name, f.size, name) for name, fs in self._files.items() for f in fs]
        return digest(repr((sorted(listing), self._request.text_column)))

    @property
    def passages(self) -> DataFrame:
        """Columns `text` and `lemmas`."""
        return self._read[0].where(F.col("note").isNull()).select("text", "lemmas")

    @property
    def tally(self) -> dict[str, int]:
        return self._read[1]

    def summary(self) -> str:
        return "Corpus: " + "; ".join(f"{n:,} {what}" for what, n in self.tally.items()) + "."

    def close(self) -> None:
        if "_read" in self.__dict__:
            self._read[0].unpersist()

    @cached_property
    def _read(self) -> tuple[DataFrame, dict[str, int]]:
        """The tally travels as rows, not in accumulators, so no retried task counts twice."""
        sound = {name: self._sound_files(name, files) for name, files in self._files.items()}
        frames = [self._rows(name, files) for name, files in sound.items() if files]
        tally = self._passed_over + Tally({"files read": sum(map(len, sound.values()))})
        if frames:
            say(f"Reading {tally['files read']:,} file(s) as {', '.join(sound)}")
            rows = reduce(DataFrame.union, frames).persist(StorageLevel.DISK_ONLY)
            tally.update(self._notes(rows))
        if not tally[_KEPT]:
            raise StsError(
                f"The corpus is empty: no text in {', '.join(self._request.paths)}. Check the "
                "path and --format. Files whose names start with _ or . are not read."
            )
        order = ("read", "kept", "mended", "dropped")
        return rows, dict(sorted(tally.items(), key=lambda n: (order.index(n[0].split()[-1]), n)))

    def _sound_files(self, name: str, files: list[File]) -> list[File]:
        """All of them or, on request, those that can be read to the end. That costs a pass."""
        if not self._request.skip_corrupt:
            for file in files:
                check_whole(file, name)
            return files
        unreadable = dict(self._corrupt_files(name, files))
        for error in unreadable.values():
            say(f"Skipping: {error.path} is corrupt or truncated ({error.sign}).")
        self._passed_over["corrupt files dropped"] += len(unreadable)
        return [file for file in files if file not in unreadable]

    def _corrupt_files(
        self, name: str, files: list[File]
    ) -> Iterator[tuple[File, CorruptFileError]]:
        """Each with its error. They are found by halving, as Spark 3 does not name them."""
        if len(files) <= _FILES_PER_CHECK:
            try:
                for file in files:
                    check_whole(file, name)
                with translated(reading=str(files[0].location)):
                    self._rows(name, files).count()
                return
            except CorruptFileError as error:
                if len(files) == 1:
                    yield files[0], error
                    return
        for half in (files[: len(files) // 2], files[len(files) // 2 :]):
            yield from self._corrupt_files(name, half)

    def _notes(self, rows: DataFrame) -> dict[str, int]:
        """This is the pass that reads the corpus."""
        notes = rows.where(F.col("note").isNotNull()).groupBy("note").sum("amount")
        try:
            with translated():
                return {note: amount for note, amount in notes.collect() if amount}
        except CorruptFileError as error:
            for name, files in [] if error.path else self._files.items():
                for _, named in self._corrupt_files(name, files):
                    raise named from None
            raise

    def _rows(self, name: str, files: list[File]) -> DataFrame:
        form, paths = FORMATS[name], [file.location.pattern for file in files]
        reader = self.spark.read.option("recursiveFileLookup", "true")
        if form.source == "text":
            records, column = reader.text(paths, lineSep=form.separator), "value"
        else:
            load = partial(reader.format(form.source).load, mode="FAILFAST")
            sample = load(paths) if form.source == "parquet" else self._json_sample(paths[0])
            column = quoted(self._text_column(sample.columns, files[0]))
            records = load(paths, schema=f"{column} string")
        record = F.coalesce(F.col(column), F.lit("")).cast("binary")
        raw = records.select(F.col("_metadata.file_path"), record.alias("record"))
        return raw.mapInArrow(reporting(partial(_parse, name)), _SCHEMA)

    def _json_sample(self, path: str) -> DataFrame:
        lines = self.spark.read.text(path).limit(1000)
        keys = lines.select(F.explode(F.json_object_keys("value"))).distinct().collect()
        return self.spark.range(0).select(*(F.lit("").alias(key) for (key,) in keys))

    def _text_column(self, columns: list[str], file: File) -> str:
        for column in columns:
            if column.lower() == self._request.text_column.lower():
                return column
        raise StsError(
            f"{file.location} has no column {self._request.text_column!r}. "
            f"Give one of these as --text-column: {', '.join(sorted(columns))}."
        )


def _parse(name: str, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    tally = Tally()
    for batch in batches:
        files = batch["file_path"].dictionary_encode()
        rows = zip(files.indices.to_numpy().tolist(), _decode(batch["record"], tally), strict=True)
        for file, group in groupby(rows, itemgetter(0)):
            try:
                passages = list(FORMATS[name].passages([record for _, record in group], tally))
            except (ValueError, SyntaxError) as error:
                path = plain_path(files.dictionary[file].as_py())
                raise CorruptFileError(path, error) from None
            texts = [passage.text for passage in passages]
            tally.update({_KEPT: len(texts), _CHARACTERS: sum(map(len, texts))})
            yield _batch(len(texts), text=texts, lemmas=[passage.lemmas for passage in passages])
    yield _batch(len(tally), note=list(tally), amount=list(tally.values()))


def _decode(records: pa.Array, tally: Tally) -> list[str]:
    """Large corpora all hold a few stray bytes. Each becomes U+FFFD, and the summary says so."""
    texts = [record.decode(errors="replace") for record in records.to_pylist()]
    tally["records with invalid UTF-8 mended"] += sum("\ufffd" in text for text in texts)
    return texts


def _batch(length: int, **columns: Sequence[object]) -> pa.RecordBatch:
    arrays = [
        pa.array(columns[f.name], f.type) if f.name in columns else pa.nulls(length, f.type)
        for f in _ARROW_SCHEMA
    ]
    return pa.record_batch(arrays, schema=_ARROW_SCHEMA)
