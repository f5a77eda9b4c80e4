"""What a user says about their tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class TableRequest:
    paths: Sequence[str]
    """Files, folders, globs, `-` for standard input, or `table:NAME` for one of Spark's catalog."""
    columns: Sequence[str] | None = None
    """The names of the text columns, or their positions from 1. By default, a pair's usual ones."""
    others: Mapping[str, str | None] = field(default_factory=dict)
    """Other columns that the job needs, by the option that names them. `gold` has usual names."""
    header: int | None = None
    """The line of the header, or 0 if there is none. By default it is found."""
    sheet: str | None = None
    encoding: str = "utf-8"
    parallel: bool = False
    """The paths are two files whose lines are paired."""
    keeps_bad_rows: bool = False
