"""What a job says while it works. All of it goes to standard error."""

import sys
import time

_CLEAR_LINE = "\r\x1b[K"
_PATIENCE_SECONDS = 2
_SECONDS_BETWEEN_LINES = {True: 0.5, False: 30}
"""On a terminal, where one line is kept up to date, and in a log."""


def say(message: str) -> None:
    print(f"{_CLEAR_LINE if sys.stderr.isatty() else ''}{message}", file=sys.stderr, flush=True)


class Progress:
    """Says nothing of work that is soon over."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._started = time.monotonic()
        self._next_line = (
            _PATIENCE_SECONDS if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES[False]
        )

    def show(self, done: int, total: int | None = None) -> None:
        seconds, is_terminal = time.monotonic() - self._started, sys.stderr.isatty()
        if seconds >= self._next_line:
            self._next_line = seconds + _SECONDS_BETWEEN_LINES[is_terminal]
            share, rate = f"{done:,} of {total:,}" if total else f"{done:,}", done / seconds
            line = (
                f"  {share} {self._unit} in {seconds:.0f} s, {rate:,.{2 * (rate < 10)}f} a second"
            )
            sys.stderr.write(f"{_CLEAR_LINE}{line}\r" if is_terminal else f"{line}\n")
            sys.stderr.flush()
