"""Seeded random tables in every format, for the property test and the fuzzer."""

import gzip
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from tests import invented
from tests.table_files import delimited

FORMATS = ("csv", "semicolons.csv", "tsv", "csv.gz", "jsonl", "json", "parquet", "xlsx")
_HEADINGS = ["sentence1", "sentence2", "left", "right", "a", "b", "id", "score", "1", "2", "Title"]
_ODD = [
    "NA",
    "007",
    " x ",
    'a "b"',
    '"',
    "a,b",
    "a;b",
    "a|b",
    "a\tb",
    "a\nb",
    "\\",
    '\\"',
    "#",
    "é犬",
    "{",
]


def random_table(rng):
    """A header, rows of strings, and the positions of the two text columns."""
    width = rng.randint(2, 5)
    texts = rng.sample(range(width), 2)
    header = [f"column {i}" for i in range(width)]
    header[texts[0]], header[texts[1]] = rng.choice(
        [("sentence1", "sentence2"), ("left", "right"), ("a", "b")]
    )
    numbers, sentences = ["1", "2", "3.5", "40"], invented.sentences(9, rng.random())
    pools = [
        rng.choice(
            [
                sentences,
                sentences + _ODD,
                _HEADINGS,
                _HEADINGS + sentences,
                *[numbers] * (i not in texts),
            ]
        )
        for i in range(width)
    ]
    return header, [[rng.choice(pool) for pool in pools] for _ in range(rng.randint(1, 12))], texts


def save(path, header, rows):
    """A header of None is left out. The formats that need names have one."""
    form = path.name.partition(".")[2]
    if form == "parquet":
        pq.write_table(pa.table(list(zip(*rows, strict=True)), header), path)
    elif form.startswith("json"):
        objects = [dict(zip(header, row, strict=True)) for row in rows]
        path.write_text(
            json.dumps(objects) if form == "json" else "\n".join(map(json.dumps, objects))
        )
    elif form == "xlsx":
        book = openpyxl.Workbook()
        for row in [header, *rows] if header else rows:
            book.active.append(row)
        book.save(path)
    else:
        delimiter = {"tsv": "\t", "semicolons.csv": ";"}.get(form, ",")
        content = delimited(rows, header, delimiter=delimiter).encode()
        path.write_bytes(gzip.compress(content) if form.endswith("gz") else content)
