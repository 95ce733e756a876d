"""What an engine keeps between requests. Any of it can be dropped at any moment."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from strauss_kb.core.code.answers import Answers
from strauss_kb.core.code.worktree import SourceCache
from strauss_kb.core.disk.cache import Cache
from strauss_kb.core.store.base import Base

MAX_BASES = 32
MAX_RECORDS = 120_000  # in all bases but the one last used
MAX_WORK_TREES = 8
WORTH_SAVING = 50  # answers
MAX_UNUSED_SECONDS = 30 * 60
T = TypeVar("T")


class CachedBase:
    def __init__(self, base: Base, cache: Cache, *, resident: bool) -> None:
        self.base, self.cache, self.resident = base, cache, resident
        self.last_used = time.monotonic()
        # What a feature would like done between requests. None may hold this object.
        self.when_idle: list[Callable[[], None]] = []
        self._slots: dict[object, Any] = {}
        self._guard = threading.Lock()

    def slot(self, make: Callable[["CachedBase"], T]) -> T:
        """What a feature keeps for this base. It is made once for each `make`."""
        with self._guard:
            if make not in self._slots:
                self._slots[make] = make(self)
            kept: T = self._slots[make]
            return kept


class Caches:
    def __init__(self, *, watching: bool) -> None:
        self.inotify = None
        if watching:
            from strauss_kb.core.disk.inotify import Inotify

            self.inotify = Inotify()
        self.sources = SourceCache()
        self._guard = threading.Lock()
        self._bases: OrderedDict[Path, CachedBase] = OrderedDict()
        self._slots: OrderedDict[Hashable, Any] = OrderedDict()
        self._answers: OrderedDict[tuple[Path, Path], Answers] = OrderedDict()

    def get(self, real_path: Path, cache: Cache) -> CachedBase:
        with self._guard:
            if real_path not in self._bases:
                base = Base(real_path, self.inotify, cache)
                self._bases[real_path] = CachedBase(base, cache, resident=bool(self.inotify))
            self._bases.move_to_end(real_path)
            self._bases[real_path].last_used = time.monotonic()
            while len(self._bases) > 1 and self._should_evict():
                self._bases.popitem(last=False)
            return self._bases[real_path]

    def _should_evict(self) -> bool:
        *older, _ = self._bases.values()
        return (
            len(self._bases) > MAX_BASES
            or time.monotonic() - older[0].last_used > MAX_UNUSED_SECONDS
            or sum(len(each.base.latest.graph.records) for each in older) > MAX_RECORDS
        )

    def change_signal(self) -> int | None:
        return self.inotify.fileno() if self.inotify else None

    def catch_up(self) -> None:
        if self.inotify:
            self.inotify.drain()
        with self._guard:
            held = list(self._bases.values())
        for work in [work for each in held for work in each.when_idle]:
            with suppress(OSError):  # the next request will meet it, and say so
                work()

    def answers(self, root: Path, cache: Cache) -> Answers:
        with self._guard:
            key = root, cache.folder
            self._answers.setdefault(key, Answers(cache, str(root)))
            self._answers.move_to_end(key)
            if len(self._answers) > MAX_BASES:
                self._answers.popitem(last=False)
            return self._answers[key]

    def save(self) -> None:
        """After a request. A daemon waits until there is enough to be worth the write."""
        with self._guard:
            held = list(self._answers.values())
        for each in held:
            each.save(at_least=WORTH_SAVING if self.inotify else 1)
        for base in () if self.inotify else self.bases():
            base.save_first_read()

    def bases(self) -> list[Base]:
        with self._guard:
            return [each.base for each in self._bases.values()]

    def slot(self, key: Hashable, make: Callable[[], T]) -> T:
        """What a feature keeps for a work tree. Only the last few are kept."""
        with self._guard:
            kept: T = self._slots.pop(key, None) or make()
            self._slots[key] = kept
            if len(self._slots) > MAX_WORK_TREES:
                self._slots.popitem(last=False)
            return kept
