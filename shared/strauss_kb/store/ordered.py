"""Values kept in the order of their keys, so that one change does not cost a sort."""

from bisect import bisect_left
from typing import Generic, TypeVar

V = TypeVar("V")


class Ordered(Generic[V]):
    def __init__(self) -> None:
        self._keys: list[str] = []
        self.values: list[V] = []

    def put(self, key: str, value: V | None) -> None:
        """None removes the key."""
        start = bisect_left(self._keys, key)
        end = start + (self._keys[start : start + 1] == [key])
        self._keys[start:end] = () if value is None else (key,)
        self.values[start:end] = () if value is None else (value,)
