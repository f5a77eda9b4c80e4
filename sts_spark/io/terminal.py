"""Tables for a terminal, in Markdown's notation."""

import re
import sys
from collections.abc import Iterable, Sequence

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NUMERIC = re.compile(r"[-+<\d.,/%()\[\] ]*|n/a")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns of numbers are set to the right."""
    cells = ([printable(cell_text(v)).replace("|", "\\|") for v in row] for row in [header, *rows])
    columns = map(_set_column, zip(*cells, strict=True))
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))


def printable(text: str) -> str:
    """A user's text must not be able to send commands to the terminal, or fail to reach it."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    tame = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
    return tame.encode(encoding, "backslashreplace").decode(encoding)


def cell_text(value: object) -> str:
    return "n/a" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)


def _set_column(cells: Sequence[str]) -> list[str]:
    from wcwidth import wcswidth

    widths = list(map(wcswidth, cells))
    width = max(3, *widths)
    padding = [" " * (width - own) for own in widths]
    if all(map(_NUMERIC.fullmatch, cells[1:])):
        lines, rule = map(str.__add__, padding, cells), "-" * (width - 1) + ":"
    else:
        lines, rule = map(str.__add__, cells, padding), "-" * width
    return [next(lines), rule, *lines]
