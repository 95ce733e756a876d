"""What an engine keeps between requests. Any of it can be dropped at any moment."""

import threading
import time
from collections import OrderedDict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from strauss_kb.core.code.worktree import SourceCache
from strauss_kb.core.disk.cache import Cache
from strauss_kb.core.store.base import Base

if TYPE_CHECKING:
    from strauss_kb.core.store.log_reader import LogReader
    from strauss_kb.features.briefing.codemap.map import Mapper
    from strauss_kb.features.search.index import SearchIndex

MAX_BASES = 32
MAX_RECORDS = 120_000  # in all bases but the one last used
MAX_CODE_MAPS = 8
MAX_UNUSED_SECONDS = 30 * 60
PAUSE_SECONDS = 0.15
_MOST_PAUSES_AWAITED = 10


class WarmBase:
    def __init__(self, base: Base, cache: Cache, *, resident: bool) -> None:
        self.base = base
        self._cache, self._resident = cache, resident
        self.last_used = time.monotonic()

    @cached_property
    def search(self) -> "SearchIndex":
        from strauss_kb.features.search.index import SearchIndex
        from strauss_kb.features.search.saved import Shelf

        return SearchIndex(Shelf(self._cache, str(self.base.path), saves=not self._resident))

    @cached_property
    def log(self) -> "LogReader":
        from strauss_kb.core.store.log_reader import LogReader

        return LogReader(self.base.path)

    def catch_up(self) -> None:
        """Do the indexing that the next search would wait for, once changes pause."""
        if "search" not in vars(self) or self.base.watched_by != "inotify":
            return
        records = self.base.snapshot().graph.records
        for _ in range(_MOST_PAUSES_AWAITED):
            if not self.search.is_behind(records):
                return
            time.sleep(PAUSE_SECONDS)
            earlier, records = records, self.base.snapshot().graph.records
            if records is earlier:
                self.search.catch_up(records)


class Warm:
    def __init__(self, *, watching: bool) -> None:
        self._inotify = None
        if watching:
            from strauss_kb.core.disk.inotify import Inotify

            self._inotify = Inotify()
        self.sources = SourceCache()
        self._guard = threading.Lock()
        self._bases: OrderedDict[Path, WarmBase] = OrderedDict()
        self._mappers: OrderedDict[tuple[Path, Path], Mapper] = OrderedDict()

    def mapper(self, root: Path, home: Path) -> "Mapper":
        """The home is part of the key, as it has a say in what git ignores."""
        from strauss_kb.features.briefing.codemap.map import Mapper

        with self._guard:
            mapper = self._mappers.pop((root, home), None) or Mapper(root, home, self._inotify)
            self._mappers[root, home] = mapper
            if len(self._mappers) > MAX_CODE_MAPS:
                self._mappers.popitem(last=False)
            return mapper

    def get(self, real_path: Path, cache: Cache) -> WarmBase:
        with self._guard:
            if real_path not in self._bases:
                base = Base(real_path, self._inotify, cache)
                self._bases[real_path] = WarmBase(base, cache, resident=bool(self._inotify))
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
        return self._inotify.fileno() if self._inotify else None

    def catch_up(self) -> None:
        if self._inotify:
            self._inotify.drain()
        with self._guard:
            held = list(self._bases.values())
        for each in held:
            with suppress(OSError):  # the next request will meet it, and say so
                each.catch_up()

    def bases(self) -> list[Base]:
        with self._guard:
            return [each.base for each in self._bases.values()]
