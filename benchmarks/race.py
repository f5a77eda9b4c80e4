"""Timing contenders in turn, so that whatever else the machine does slows them alike."""

import os
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any


def race(contenders: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, float]:
    """Each one's median seconds."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, run in contenders.items():
            started = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


@contextmanager
def one_core() -> Iterator[None]:
    """Linux only. Threads that start inside the block stay on that core too."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
