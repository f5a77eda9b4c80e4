"""Writing and reading small tables with the standard library."""

import csv
import io

ROWS = [
    ("007", "NA", "null", "0.5"),
    ("2", 'He said "no", twice', "two\nlines; and\ta tab", "4.25"),
    ("3", " café ", "back\\slash", "3"),
]
HEADER = ("id", "sentence1", "sentence2", "score")


def delimited(rows=ROWS, header=HEADER, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(
        [header, *rows] if header else rows
    )
    return out.getvalue()


def written(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))
