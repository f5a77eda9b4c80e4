"""Bringing what went wrong in a task, or in the JVM, back to the driver as one plain error."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException

from sts_spark.errors import CorruptFileError, StsError

_NOTE = "sts-spark error data: "
_SENT = re.compile(rf"^\s*{_NOTE}(\[.*\])$", re.MULTILINE)
_KINDS = {kind.__name__: kind for kind in (StsError, CorruptFileError)}

_READ_FAILURES = ("FAILED_READ_FILE", "java.io.EOFException", "org.apache.hadoop.io.compress")
"""The error conditions and classes by which the JVM tells of a file that it cannot read."""
_UNREADABLE = re.compile(r"(?:while reading file|footer for file:(?:.*?path=)?) ?(\S+?)[.;]\s")
_CAUSE = re.compile(r"^Caused by: (?:[\w.$]+: )*(.*)", re.MULTILINE)
_PYTHON_ERROR = re.compile(r"^\s*(\w[\w.]*(?:Error|Exception): .*)", re.MULTILINE)

Task = Callable[[Iterator[Any]], Iterator[Any]]


def reporting(task: Task) -> Task:
    """Only the text of an exception leaves a task, so ours carry their fields in a note."""

    def run(batches: Iterator[Any]) -> Iterator[Any]:
        try:
            yield from task(batches)
        except StsError as error:
            kind = type(error).__name__ if type(error).__name__ in _KINDS else StsError.__name__
            error.add_note(_NOTE + json.dumps([kind, *error.args]))
            raise

    return run


@contextmanager
def translated(reading: str | None = None) -> Iterator[None]:
    """Raise Spark's errors as `StsError`. `reading` names the file, which Spark 3 does not."""
    try:
        yield
    except (Py4JError, PySparkException) as error:
        raise _as_ours(str(error), reading) from None


def plain_path(uri: str) -> str:
    """A file as its user would write it, from the URI that Spark reports."""
    return re.sub("^file:/+", "/", unquote(uri))


def _as_ours(report: str, reading: str | None) -> StsError:
    if sent := _SENT.findall(report):
        kind, *arguments = json.loads(sent[-1])
        return _KINDS[kind](*arguments)
    causes = _PYTHON_ERROR.findall(report) if "Traceback" in report else _CAUSE.findall(report)
    cause = causes[-1] if causes else " ".join(report.split("\n\tat ")[0].split("\n")[:2])
    if named := _UNREADABLE.search(report):
        return CorruptFileError(plain_path(named[1]), cause)
    if any(sign in report for sign in _READ_FAILURES):
        return CorruptFileError(reading or "", cause)
    return StsError(f"Spark failed: {cause[:500]} (For Spark's log, set STS_SPARK_LOG=WARN.)")
