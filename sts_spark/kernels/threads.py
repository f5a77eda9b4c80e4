"""Using the cores that this process may have. Kernels release the GIL, so threads are enough."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_NAME = "sts-spark"
_CGROUP = Path("/sys/fs/cgroup")


def cores() -> int:
    """Within a container's quota and `OMP_NUM_THREADS`, which Spark sets to a task's share."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    limits = [usable, _quota(), int(asked) if asked.isdigit() else None]
    return min(filter(None, limits), default=1)


def memory_bytes() -> int:
    """Of the machine or, if less, of the container."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([machine, *_cgroup_numbers("memory.max", "memory/memory.limit_in_bytes")])


def map_in_order(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """On every core, with only a few items in hand at a time."""
    workers = cores()
    if workers == 1 or threading.current_thread().name.startswith(_NAME):
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(_pool(workers).submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        wait([future for future in pending if not future.cancel()])


@cache
def _pool(workers: int) -> ThreadPoolExecutor:
    """It lasts, because each thread remembers the words that it has seen."""
    return ThreadPoolExecutor(workers, _NAME)


os.register_at_fork(after_in_child=_pool.cache_clear)


@cache
def _quota() -> int | None:
    match _cgroup_numbers("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"):
        case [allowed, period]:
            return math.ceil(allowed / period)
    return None


def _cgroup_numbers(*names: str) -> list[int]:
    """No limit is written as `max` or -1, and gives no number."""
    words: list[str] = []
    for name in names:
        with suppress(OSError):
            words += (_CGROUP / name).read_text().split()
    return [int(word) for word in words if word.isdigit()]
