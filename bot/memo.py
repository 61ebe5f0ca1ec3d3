"""Remembering what was costly to make."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Memo(dict[K, V], Generic[K, V]):
    """A dictionary that keeps only the entries that were last used."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def recall(self, key: K, make: Callable[[], V]) -> V:
        return self.keep(key, self[key] if key in self else make())

    def keep(self, key: K, value: V) -> V:
        self.pop(key, None)
        self[key] = value
        self.trim(self._limit)
        return value

    def trim(self, limit: int) -> None:
        while len(self) > limit:
            del self[next(iter(self))]
