"""Tables for a terminal, in Markdown's notation."""

import re
from collections.abc import Iterable, Sequence

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NUMERIC = re.compile(r"[-+<\d.,/%()\[\] ]*|n/a")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns of numbers are set to the right."""
    cells = [
        [printable(_cell(value)).replace("|", "\\|") for value in row] for row in [header, *rows]
    ]
    columns = list(zip(*cells, strict=True))
    widths = [max(3, *map(len, column)) for column in columns]
    numeric = [all(map(_NUMERIC.fullmatch, column[1:])) for column in columns]
    cells.insert(
        1,
        ["-" * (width - right) + ":" * right for width, right in zip(widths, numeric, strict=True)],
    )
    lines = (
        [
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        ]
        for row in cells
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def printable(text: str) -> str:
    """A user's text must not be able to send commands to the terminal."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def _cell(value: object) -> str:
    return "n/a" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
