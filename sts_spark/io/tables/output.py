"""Where a job's rows go. Nothing takes an output's place until all of it is written."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa

from sts_spark.errors import StsError
from sts_spark.io import compression, output_folder, storage
from sts_spark.io.storage import Location
from sts_spark.io.tables.encoders import Encoded, Encoder
from sts_spark.io.tables.table import CATALOG

_SUFFIXES = {"csv": "csv", "tsv": "tsv", "jsonl": "jsonl", "ndjson": "jsonl", "parquet": "parquet"}
_STANDARD_OUTPUT = "/dev/stdout"


class Output:
    """A path and a format, checked before any work is done."""

    def __init__(
        self, path: str, form: str | None = None, overwrite: bool = False, default: str = "parquet"
    ) -> None:
        self.overwrite = overwrite
        self.table = path.removeprefix(CATALOG) if path.startswith(CATALOG) else None
        if self.table:
            self.target, self.form, self.is_one_file = Location(path), "parquet", False
            return
        self.target = storage.new_file(_STANDARD_OUTPUT if path == "-" else path, overwrite)
        suffix = compression.inner_name(self.target.name).suffix[1:].lower()
        is_stream = self.target.is_stream()
        self.form = form or _SUFFIXES.get(suffix, "csv" if is_stream else default)
        if suffix in ("xlsx", "xls") or (self.form == "parquet" and suffix in ("txt", "json")):
            raise StsError(f"Cannot write .{suffix}. End {path} in .csv, .tsv, .jsonl or .parquet.")
        self.is_one_file = is_stream or (self.form != "parquet" and (bool(suffix) or form is None))
        if self.target.is_folder():
            output_folder.check_replaceable(self.target)
            if self.is_one_file:
                raise StsError(f"{self.target} is a folder. Give the name of a file.")

    def __str__(self) -> str:
        return "standard output" if self.target.path == _STANDARD_OUTPUT else str(self.target)

    def encoder(self, schema: pa.Schema) -> Encoder:
        return Encoder(self.form, self.target.name if self.is_one_file else "", schema)

    def write(self, encoder: Encoder, pieces: Iterable[Encoded]) -> None:
        """Through this process, in order."""
        if self.is_one_file:
            with self.file() as file:
                encoder.write(pieces, file)
        else:
            with output_folder.replaced(self.target) as draft:
                write_part(draft / f"part-00000.{self.form}", encoder, pieces)

    @contextmanager
    def file(self) -> Iterator[BinaryIO]:
        if self.target.path == _STANDARD_OUTPUT:
            yield sys.stdout.buffer
            sys.stdout.flush()
        else:
            with self.target.written() as draft, draft.open("ab") as file:
                yield file


def write_part(part: Location, encoder: Encoder, pieces: Iterable[Encoded]) -> None:
    with part.written() as draft, draft.open("wb") as file:
        encoder.write(pieces, file)


def check_apart(targets: Sequence[Location], inputs: Sequence[Location]) -> None:
    """No result may replace an input, or another result."""
    places = [target.resolved().path for target in targets if not target.is_stream()]
    taken = [place.resolved().path for place in inputs]
    for number, place in enumerate(places):
        for other in [*taken, *places[:number], *places[number + 1 :]]:
            if other == place or other.startswith(f"{place}/"):
                kind = "an input" if other in taken else "another output"
                raise StsError(f"Writing {place} would replace {kind}. Choose another path.")
