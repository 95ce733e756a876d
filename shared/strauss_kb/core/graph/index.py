"""Lists by key, which the next snapshot takes over without copying them all."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_MOST_RECENT = 1_000


class Index(Mapping[K, list[V]]):
    """It never changes. Recent changes lie over a shared table, until they are worth a new one."""

    def __init__(self, shared: dict[K, list[V]], recent: dict[K, list[V]] | None = None) -> None:
        self._shared, self._recent = shared, recent or {}

    def __getitem__(self, key: K) -> list[V]:
        if values := self._recent.get(key, self._shared.get(key)):
            return values
        raise KeyError(key)

    def __iter__(self) -> Iterator[K]:
        untouched = (key for key in self._shared if key not in self._recent)
        return chain(untouched, (key for key, values in self._recent.items() if values))

    def __len__(self) -> int:
        added = (bool(values) - (key in self._shared) for key, values in self._recent.items())
        return len(self._shared) + sum(added)

    def after(self, changes: dict[K, list[V]]) -> "Index[K, V]":
        """An empty list removes its key."""
        recent = self._recent | changes
        if len(recent) <= _MOST_RECENT:
            return Index(self._shared, recent)
        return Index({key: values for key, values in (self._shared | recent).items() if values})


def grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)
