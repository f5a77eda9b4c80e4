"""From the paths that a user gives to the files that they name."""

import re
from collections.abc import Iterator

from sts_spark.errors import StsError
from sts_spark.io import output_folder
from sts_spark.io.storage import File, Location, locate

_LOGS = {"_delta_log": "a Delta", ".hoodie": "a Hudi", "_spark_metadata": "a streaming"}
_HIVE_DELTA = re.compile(r"(delete_)?delta_\d+_\d+(_\w+)?")


def find(path: str) -> list[Location]:
    """What a path or a glob names."""
    location = locate(path)
    found = [location.qualified()] if location.exists() else location.matches()
    if not found:
        raise StsError(f"{path} does not exist. Check the path.")
    folders = {place.parent.path: place.parent for place in found if _may_be_inside_table(place)}
    for folder in folders.values():
        _refuse_enclosing_table(folder)
    return found


def files_in(location: Location) -> Iterator[File]:
    """A file, or all files below a folder by name, less those that Spark hides: `_*` and `.*`."""
    if not location.is_folder():
        yield File(location, location.size())
        return
    children = location.children()
    _refuse_logged_table(location, children)
    if any(child.name == output_folder.JOURNAL for child in children):
        children = [location / name for name in sorted(output_folder.whole_files(location))]
    for child in children:
        is_hidden = child.name.startswith(("_", ".")) and "=" not in child.name
        if not (is_hidden or child.is_stream()):
            yield from files_in(child)


def _may_be_inside_table(place: Location) -> bool:
    is_table_folder = "=" in place.name or place.name == "data"
    return is_table_folder or place.name.endswith(".parquet") or place.name.startswith("_delta")


def _refuse_enclosing_table(folder: Location) -> None:
    while "=" in folder.name or folder.name == "data":
        folder = folder.parent
    marks = [folder / name for name in (*_LOGS, "metadata")]
    _refuse_logged_table(folder, [mark for mark in marks if mark.exists()])


def _refuse_logged_table(folder: Location, children: list[Location]) -> None:
    """Its files hold deleted and stale rows too. Only its log says which are live."""
    for child in children:
        kind = _LOGS.get(child.name)
        if child.name == "metadata" and child.is_folder():
            is_iceberg = any(file.name.endswith(".metadata.json") for file in child.children())
            kind = "an Iceberg" if is_iceberg else None
        elif _HIVE_DELTA.fullmatch(child.name):
            kind = "a transactional Hive"
        if kind:
            raise StsError(
                f"{folder} is {kind} table, and only its log says which rows are live. Read it "
                "through Spark's catalog, as table:NAME, or export its rows to plain Parquet."
            )
