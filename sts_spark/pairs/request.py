"""What a user says about their pair files."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class PairRequest:
    paths: Sequence[str]
    """Files, folders, globs, or `table:NAME` for a table of Spark's catalog."""
    columns: tuple[str, str] | None = None
    """The names of the text columns or, in a file with no header, their positions from 1."""
    gold: str | None = None
    by: str | None = None
    encoding: str = "utf-8"
    parallel: bool = False
    """The paths are two files whose lines are paired."""
    bad_rows: str | None = None
    overwrite: bool = False
    """Whether the job may replace its outputs, the bad rows among them."""
    needs_gold: bool = False
