"""The few operations that a search needs of whatever runs it: this process, or Spark."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

from sts_spark.methods.scorer import Model

T = TypeVar("T")
U = TypeVar("U")


class Dataset(ABC, Generic[T]):
    """Values of some size, such as thousands of rows, in no order. It is lazy."""

    @abstractmethod
    def flat_map(self, work: Callable[[T], Iterable[U]]) -> "Dataset[U]": ...

    @abstractmethod
    def kept(self) -> "Dataset[T]":
        """The same values, computed once however often they are used."""

    @abstractmethod
    def fold(self, merge: Callable[[T, T], T], empty: Callable[[], T]) -> T: ...

    def map(self, work: Callable[[T], U]) -> "Dataset[U]":
        return self.flat_map(lambda value: [work(value)])

    def collect(self) -> list[T]:
        return self.map(lambda value: [value]).fold(list.__iadd__, list)


class Flow(ExitStack, ABC):
    """What it keeps lasts until it ends."""

    most_shared_bytes: float
    block_rows: int

    def start(self) -> None:
        """Called when all the tables have been read."""

    @abstractmethod
    def grouped(self, keys: int, *keyed: Dataset[Any]) -> Dataset[Any]:
        """From pairs of a key, below `keys`, and a value: each key, and a list from each input."""

    @abstractmethod
    def in_turn(
        self, keyed: Dataset[tuple[int, T]], task: Callable[[Iterator[list[T]]], Iterable[U]]
    ) -> Dataset[U]:
        """One task, which is given each key's values in the order of the keys."""

    @abstractmethod
    def shared(self, value: T) -> Callable[[], T]:
        """A way for any task to get the value."""

    @abstractmethod
    def shipped(self, model: Model, methods: Sequence[str]) -> Model: ...
