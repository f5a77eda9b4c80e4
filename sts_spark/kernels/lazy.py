"""Computing things on first use, safely for threads and for a process that forks."""

from collections.abc import Callable
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sts_spark.kernels.numba_internals import compiler_lock

Load = TypeVar("Load", bound=Callable[..., Any])

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """Python 3.11's holds one lock for all instances, which a fork could leave held."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute = compute
            self.__doc__ = compute.__doc__

        def __get__(self, instance: Any, _owner: type | None = None) -> Any:
            if instance is None:
                return self
            return instance.__dict__.setdefault(self._compute.__name__, self._compute(instance))


def loaded_once(load: Load) -> Load:
    """As `cache`. Other threads, and a fork, wait for the load and any imports that it makes."""
    cached = cache(load)

    @cache
    @wraps(load)
    def in_turn(*arguments: Any) -> Any:
        with compiler_lock:
            return cached(*arguments)

    return cast(Load, in_turn)


__all__ = ["cached_property", "loaded_once"]
