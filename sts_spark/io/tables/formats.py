"""Choosing the reader for a file, by what it holds."""

import re

from sts_spark.errors import StsError
from sts_spark.io import compression
from sts_spark.io.storage import File
from sts_spark.io.tables.json_file import json_reader
from sts_spark.io.tables.line_files import SEMEVAL_INPUT, semeval_reader
from sts_spark.io.tables.parquet_file import ParquetReader
from sts_spark.io.tables.request import TableRequest
from sts_spark.io.tables.rows import Reader
from sts_spark.io.tables.sniffing import sniff
from sts_spark.io.tables.text_file import TextReader
from sts_spark.io.tables.workbook import WorkbookReader

_OPENING_BYTES = 1024
_UNREAD = {b"\xd0\xcf\x11\xe0": "an old Excel file", b"ARROW1": "an Arrow file", b"Obj\1": "Avro"}


def reader_for(file: File, request: TableRequest) -> Reader:
    path, magic = str(file.location), file.location.read(0, 6)
    if magic.startswith(b"PAR1"):
        return ParquetReader(file)
    if magic.startswith(b"PK\3\4"):
        return WorkbookReader(file, request)
    for start, kind in _UNREAD.items():
        if magic.startswith(start):
            raise StsError(f"{path} is {kind}. Save it as CSV, .xlsx or Parquet.")
    compression.check_bzip2(file)
    text = TextReader(file, request.encoding)
    if SEMEVAL_INPUT.fullmatch(file.location.name):
        return semeval_reader(text, "gold" in request.others)
    with compression.opened(file.location) as content:
        opening = re.match(r'\s*(\[\s*)?{\s*"', next(text.texts(content, _OPENING_BYTES), ""))
    if opening:
        return json_reader(text, is_array=bool(opening[1]))
    head, is_whole = text.head()
    if not head.strip():
        raise StsError(f"{path} is empty. It should hold a table of texts.")
    if compression.inner_name(file.location.name).suffix.lower() in (".json", ".jsonl"):
        raise StsError(f"{path} does not start with a JSON object. Save one a line, or an array.")
    return sniff(text, head, is_whole, request)
