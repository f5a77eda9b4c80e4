"""Turning whatever went wrong, on the driver or in a task, into one plain message."""

import re
from urllib.parse import unquote

from sts_spark.errors import StsError, corrupt

_RAISED_IN_TASK = re.compile(r"sts_spark\.errors\.StsError: (.*)")
_RAISED_IN_SQL = re.compile(r"\[USER_RAISED_EXCEPTION\] (.*?)(?: SQLSTATE: \w+)?$", re.MULTILINE)
_UNREADABLE = re.compile(
    r"(?:while reading file|footer for file:.*?path=|footer for file:) ?(\S+?)[.;]\s"
)
_CAUSE = re.compile(r"^Caused by: (?:[\w.$]+: )*(.*)", re.MULTILINE)
_PYTHON_ERROR = re.compile(r"^\s*(\w[\w.]*(?:Error|Exception): .*)", re.MULTILINE)


def is_corruption(error: BaseException) -> bool:
    signs = ("is corrupt", "while reading file", "java.io.EOFException", "io.compress")
    return any(sign in str(error) for sign in signs) or bool(_UNREADABLE.search(str(error)))


def explain_failure(error: BaseException, reading: str | None = None) -> str | None:
    """None for an error that is neither bad input nor Spark's, and so is a fault of ours."""
    if isinstance(error, StsError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file operation failed'}: {error.strerror or error}."
    if type(error).__module__.split(".")[0] not in ("py4j", "pyspark"):
        return None
    report = str(error)
    if raised := _RAISED_IN_TASK.search(report) or _RAISED_IN_SQL.search(report):
        return raised[1]
    causes = _PYTHON_ERROR.findall(report) if "Traceback" in report else _CAUSE.findall(report)
    cause = causes[-1] if causes else " ".join(report.split("\n\tat ")[0].split("\n")[:2])
    named = _UNREADABLE.search(report)
    if path := plain_path(named[1]) if named else reading:
        return str(corrupt(path, cause[:200]))
    return f"Spark failed: {cause[:500]} (For Spark's log, set STS_SPARK_LOG=WARN.)"


def plain_path(uri: str) -> str:
    """A file as its user would write it, from the URI that Spark reports."""
    return re.sub("^file:/+", "/", unquote(uri))
