"""What a job says while it works. All of it goes to standard error."""

import sys
import threading
import time
from contextlib import suppress
from typing import Any

_CLEAR_LINE = "\r\x1b[K"
_PATIENCE_SECONDS = 3


def say(message: str) -> None:
    print(f"{_CLEAR_LINE if sys.stderr.isatty() else ''}{message}", file=sys.stderr, flush=True)


def show_progress(spark: Any) -> None:
    """On a terminal, keep one line up to date while a Spark stage is slow."""
    if sys.stderr.isatty():
        tracker = spark.sparkContext.statusTracker()
        threading.Thread(target=_watch, args=(tracker,), daemon=True).start()


def _watch(tracker: Any) -> None:
    seconds, watched = 0, None
    with suppress(Exception):  # The session may stop under this thread at any time.
        while True:
            time.sleep(1)
            active = min(tracker.getActiveStageIds(), default=None)
            if active != watched and seconds >= _PATIENCE_SECONDS:
                sys.stderr.write(_CLEAR_LINE)
            seconds, watched = (seconds + 1 if active == watched else 0), active
            if active is not None and seconds >= _PATIENCE_SECONDS:
                stage = tracker.getStageInfo(active)
                done = f"{stage.numCompletedTasks} of {stage.numTasks} tasks done"
                sys.stderr.write(f"{_CLEAR_LINE}  {done}, {seconds} s\r")
            sys.stderr.flush()
