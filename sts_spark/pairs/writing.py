"""Writing scored pairs. Nothing takes an output's place until all of it is written."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, BinaryType, DataType, StringType

from sts_spark import compression, storage
from sts_spark.columns import named
from sts_spark.errors import StsError
from sts_spark.storage import Location

_TEXT_FORMATS = ("csv", "tsv", "jsonl")
_CODECS = {"gz": "gzip", "bz2": "bzip2"}
_TIME = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"
_FORMULA = r"(?s)^(?![-+][\d.,]+(?:[eE][-+]?\d+)?\z)(?=\s*[-=+@]|[\t\r])"
"""The start of a text that a spreadsheet would run. A signed number is not one."""


class Output:
    """A path and a format, checked before any work is done."""

    def __init__(
        self, path: str, form: str | None = None, overwrite: bool = False, default: str = "parquet"
    ) -> None:
        self.target = storage.locate(path)
        suffix = compression.inner_name(self.target.name).suffix[1:].lower()
        self.form = form or (suffix if suffix in (*_TEXT_FORMATS, "parquet") else default)
        if suffix in ("xlsx", "xls") or (self.form == "parquet" and suffix in ("txt", "json")):
            raise StsError(f"Cannot write .{suffix}. End {path} in .csv, .tsv, .jsonl or .parquet.")
        self.is_one_file = self.form != "parquet" and (bool(suffix) or form is None)
        storage.refuse_existing(self.target, overwrite)
        if self.target.is_folder() and not _is_output(self.target):
            raise StsError(f"{self.target} holds files that no job wrote. Choose another path.")

    def write(
        self, rows: DataFrame, columns: list[str], order: Sequence[str], is_small: bool
    ) -> None:
        """One file, or a small output, is sorted by `order`. The rest is written in parallel."""
        if self.is_one_file or is_small:
            rows = rows.repartition(1).sortWithinPartitions(*order)
        with storage.staged(self.target) as draft:
            if not self.is_one_file:
                self._save(rows.select(*map(named, columns)), draft)
                return
            folder = storage.beside(self.target)
            try:
                self._save(rows.select(*map(named, columns)), folder)
                next(storage.files_in(folder)).location.rename(draft)
            finally:
                folder.remove()

    def _save(self, rows: DataFrame, folder: Location) -> None:
        codec = _CODECS.get(self.target.name.rpartition(".")[2], "none")
        if self.form == "parquet":
            rows.write.parquet(folder.uri)
        elif self.form == "jsonl":
            rows.write.json(folder.uri, compression=codec, ignoreNullFields=False)
        else:
            is_csv = self.form == "csv"
            cells = [_cell(named(f.name), f.dataType, is_csv) for f in rows.schema]
            headings = map(_heading, rows.columns) if is_csv else rows.columns
            rows.select(*cells).toDF(*headings).write.option("timestampNTZFormat", _TIME).csv(
                folder.uri,
                sep="," if is_csv else "\t",
                header=True,
                escape='"',
                emptyValue="",
                compression=codec,
                ignoreLeadingWhiteSpace=False,
                ignoreTrailingWhiteSpace=False,
                timestampFormat=f"{_TIME}XXX",
            )


def _cell(value: Column, kind: DataType, defuse: bool) -> Column:
    if isinstance(kind, StringType):
        return F.regexp_replace(value, _FORMULA, "'") if defuse else value
    if isinstance(kind, BinaryType):
        return F.hex(value)
    if kind.typeName() == "void":
        return value.cast("string")
    return value if isinstance(kind, AtomicType) else F.to_json(value)


def _heading(name: str) -> str:
    return f"'{name}" if name.lstrip().startswith(tuple("-=+@")) else name


def _is_output(folder: Location) -> bool:
    """Whether replacing this folder would lose nothing but an earlier result."""
    return all(
        _is_output(child)
        if child.is_folder()
        else child.name.startswith(("part-", ".part-", "_SUCCESS", "._SUCCESS"))
        or ".output." in child.name
        for child in folder.children()
    )
