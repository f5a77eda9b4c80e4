"""Damaged files give rows or `StsError`, and nothing else: `make fuzz` tries for ten minutes."""

import random
import resource
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path

import pyarrow as pa

from sts_spark import StsError
from sts_spark.io.storage import Location
from sts_spark.io.tables.encoders import Encoder
from sts_spark.io.tables.request import TableRequest
from sts_spark.io.tables.table import open_table
from sts_spark.local.runner import Runner
from sts_spark.model.vector_files import read_vectors
from tests.random_tables import FORMATS, random_table, save

_VECTORS = [b"a 1 2\nb 3 4\n", b"2 2\na 1 2\nb 3 4\n", b"1 2\na \0\0\x80?\0\0\0@\n"]
_PIECES = [
    b'"',
    b"\\",
    b",",
    b"\t",
    b"\r",
    b"\n",
    b"\0",
    b"\xff",
    b"{",
    b"}",
    b"[",
    b"\\ud800",
    b"1e999",
    b"9" * 30,
]


def damaged(data, rng):
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(data))
        piece = rng.choice(
            [
                b"",
                rng.randbytes(1),
                rng.choice(_PIECES),
                rng.choice(_PIECES) * 2000,
                data[at : at + 30],
            ]
        )
        data = data[:at] + piece + data[at + rng.choice([0, len(piece), len(piece), 5]) :]
    return data


def outcome(seed, folder):
    rng = random.Random(seed)
    path, (header, rows, texts) = folder / f"in.{rng.choice(FORMATS)}", random_table(rng)
    save(path, header, rows)
    is_vectors = rng.random() < 0.1
    path.write_bytes(damaged(rng.choice(_VECTORS) if is_vectors else path.read_bytes(), rng))
    columns = rng.choice([None, [header[i] for i in texts], ["1", "2"], ["1"]])
    request = TableRequest(
        [str(path)],
        columns,
        encoding=rng.choice(["utf-8"] * 9 + ["utf-16", "cp1252"]),
        keeps_bad_rows=rng.random() < 0.7,
    )
    try:
        if is_vectors:
            read_vectors(Location(str(path)))
            return "rows"
        runner, form = (
            Runner(open_table(request, folder, None)),
            rng.choice(["csv", "jsonl", "parquet"]),
        )
        encoder = Encoder(form, "", runner.schema(form))
        pieces = runner.stream(lambda b: encoder.encode(b.adding({"n": pa.array(b.lines)})))
        with (folder / "out").open("wb") as file:
            encoder.write(pieces, file)
    except StsError:
        return "refused"
    return "rows"


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    deadline, outcomes = time.monotonic() + float(sys.argv[1]), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in count():
            try:
                outcomes[outcome(seed, Path(scratch))] += 1
            except Exception as error:
                error.add_note(f"seed {seed}")
                raise
            if time.monotonic() > deadline:
                break
    print(dict(outcomes))
