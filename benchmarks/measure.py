"""Time and memory of a whole command: `python -m benchmarks.measure sts-spark train ...`."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    peak_mb: int
    """Summed proportional memory of the command, its JVM and its Python workers."""
    driver_mb: int
    """Of the command's own Python process."""


def measure(command: Sequence[str], every: float = 1.0) -> Cost:
    started, peak, driver = time.monotonic(), 0, 0
    process = psutil.Popen(command)
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes = [p.memory_full_info().pss for p in [process, *process.children(recursive=True)]]
            peak, driver = max(peak, sum(sizes)), max(driver, sizes[0])
        with suppress(psutil.TimeoutExpired):
            process.wait(every)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(round(time.monotonic() - started, 2), peak >> 20, driver >> 20)


if __name__ == "__main__":
    print(measure(sys.argv[1:]))
