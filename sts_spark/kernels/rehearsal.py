"""Compiling on every core the kernels that some work is about to need, and no others.

Work announces itself with `planned`, as a function that does the same work on no rows. At the first
kernel that is not in the cache, one child for each core calls that function. In a child no kernel
runs: each returns 0, once the first child to reach it has compiled it into the cache.
"""

import fcntl
import multiprocessing.connection
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sts_spark.kernels import kernel_cache
from sts_spark.kernels.threads import cores

_MOST_CHILDREN = 8
_PATIENCE_SECONDS = 180
_plans: dict[object, Callable[[], object]] = {}
_resets: list[Callable[[], object]] = []
_is_child = False
_has_spoken = False


class planned:
    """A context. It is a class, as a generator would be a tenth of the cost of a small call."""

    def __init__(self, work_on_no_rows: Callable[[], object]) -> None:
        self._work = work_on_no_rows

    def __enter__(self) -> None:
        _plans[self] = self._work

    def __exit__(self, *_: object) -> None:
        _plans.pop(self, None)


def is_under_way() -> bool:
    return _is_child


def on_start(reset: Callable[[], object]) -> None:
    """Have each child call this first."""
    _resets.append(reset)


def compile_what_is_planned() -> None:
    global _has_spoken
    if not _has_spoken:
        _has_spoken = True
        print("Compiling for this machine. Later runs will start at once.", file=sys.stderr)
    plans = list(_plans.values())
    _plans.clear()
    if not plans or kernel_cache.folder() is None:
        return
    ended, running = os.pipe()  # It reads as ended when every child has let go of it.
    children = [_start_child(plans) for _ in range(min(cores(), _MOST_CHILDREN))]
    os.close(running)
    try:
        multiprocessing.connection.wait([ended], _PATIENCE_SECONDS)
    finally:
        os.close(ended)
        for child in children:
            with suppress(OSError):  # A Spark worker's children are reaped for it.
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


@contextmanager
def claim(name: str) -> Iterator[bool]:
    """Whether no other process on this machine is compiling that kernel."""
    with open(f"{kernel_cache.folder()}/{name}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True


def _start_child(plans: list[Callable[[], object]]) -> int:
    """Whatever a child fails to compile, the parent compiles when it gets there."""
    global _is_child
    with warnings.catch_warnings(action="ignore"):  # Of forking a process that has threads.
        if child := os.fork():
            return child
    try:
        _is_child = True
        for call in [*_resets, *plans]:
            call()
    finally:
        os._exit(0)
