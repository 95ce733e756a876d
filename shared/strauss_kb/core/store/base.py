"""The one owner of what is remembered about a base. It answers only after checking the files."""

import os
import stat
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from strauss_kb.core.disk.cache import Cache
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.disk.publish import STAGING_NAME
from strauss_kb.core.disk.stamps import file_stamp
from strauss_kb.core.format.index import index_lines, index_parts
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.pages import Records
from strauss_kb.core.store.entries import Entry, is_record_file, read_entry
from strauss_kb.core.store.log_reader import LogReader
from strauss_kb.core.store.snapshot import Snapshot, Unreadable

if TYPE_CHECKING:
    from strauss_kb.core.disk.inotify import Inotify, Watch

# Rough costs for one record, to judge whether writing the whole cache again pays.
_READS_PER_PARSE = 20
_SAVES_PER_READ = 50

_index_lines = once_per_page(index_lines)


class Base:
    def __init__(
        self, path: Path, inotify: "Inotify | None" = None, cache: Cache | None = None
    ) -> None:
        self.path = path
        self.log = LogReader(path)
        self._cache = cache  # until the first snapshot
        self._reads_to_spare = 0  # what the next process would save if the cache were up to date
        self._inotify = inotify
        self._watch: Watch | None = None
        self._unwatchable: set[str] = set()  # files that can change with no event in this folder
        self.watched_by = "sweep"
        # Held from noticing a change to publishing it, or a second request would miss it.
        self._guard = threading.RLock()
        self._entries: dict[str, Entry] = {}
        self._staging: set[str] = set()
        self._changed: set[str] = set()
        self._unreadable: dict[str, Unreadable] = {}
        self._indexed = Records(order=str)  # INDEX.md goes by id, not by file name
        self._unindexed: dict[str, Record | None] = {}
        self.latest = Snapshot(path, False, Graph({}))

    def exists(self) -> bool:
        """Without reading the records."""
        try:
            os.scandir(self.path).close()
        except FileNotFoundError:
            return False
        return True

    def snapshot(self) -> Snapshot:
        """Holds every change that finished before this call."""
        with self._guard:
            if cache := self._cache:
                self._entries = cache.load("records", str(self.path), dict[str, Entry]) or {}
                self._changed.update(self._entries)
            exists = self._catch_up()
            self.save_first_read()
            self._cache = None
            if self._changed:
                self._rebuild()
            self.latest = self.latest._replace(exists=exists, staging=sorted(self._staging))
            return self.latest

    def save_first_read(self) -> None:
        """As far as it has come. A hook's process may end while a thread is still reading."""
        if (cache := self._cache) and self._reads_to_spare > len(self._entries) // _SAVES_PER_READ:
            cache.save("records", str(self.path), self._entries.copy())

    def snapshot_between_writes(self) -> Snapshot:
        """For checks, which would take a write in progress for one that was cut short."""
        if not self.snapshot().exists:  # the slow part, done without holding writers up
            return self.latest
        with locked(self.path, shared=True):
            return self.snapshot()

    def index_parts(self) -> list[bytes]:
        with self._guard:
            self.snapshot()
            self._indexed, self._unindexed = self._indexed.after(self._unindexed), {}
            return index_parts(map(_index_lines, self._indexed.pages))

    def distrust_watch(self) -> None:
        """A file was found changed with no event, so the next snapshot sweeps."""
        with self._guard:
            self._watch = None

    def remove_staging(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                (self.path / name).unlink()

    def _catch_up(self) -> bool:
        """Whether the base exists."""
        # Put back only on success: drained events are gone, so after a failure we must sweep.
        watch, self._watch = self._watch, None
        if watch and (changed := watch.changed()) is not None:
            self._check(changed | self._unwatchable)
            exists = True
        else:
            watch = self._inotify.watch(self.path) if self._inotify else None  # before the sweep
            exists = self._sweep()
        self._watch, self.watched_by = watch, "inotify" if watch else "sweep"
        return exists

    def _sweep(self) -> bool:
        try:
            names = os.listdir(self.path)
        except FileNotFoundError:
            self._check([*self._entries, *self._staging])
            return False
        self._check({*names, *self._entries, *self._staging})
        return True

    def _check(self, names: Iterable[str]) -> None:
        folder = f"{self.path}/"
        for name in names:
            known = self._entries.get(name)
            if known or is_record_file(name):
                self._check_record(folder + name, name, known)
            elif STAGING_NAME.fullmatch(name) and os.path.lexists(folder + name):
                self._staging.add(name)
            else:
                self._staging.discard(name)

    def _check_record(self, path: str, name: str, known: Entry | None) -> None:
        self._unwatchable.discard(name)
        try:
            status = os.lstat(path)
        except FileNotFoundError:
            if self._entries.pop(name, None):
                self._changed.add(name)
            return
        entry = known
        if entry is None or entry.stamp != file_stamp(status):
            entry = self._entries[name] = read_entry(self.path, name, status, known)
            if entry is not known:
                self._changed.add(name)
            self._reads_to_spare += bool(entry.stamp) if entry is known else _READS_PER_PARSE
        if status.st_nlink > 1 or stat.S_ISLNK(status.st_mode) or not (entry.record or entry.stamp):
            self._unwatchable.add(name)

    def _rebuild(self) -> None:
        changes = {}
        for name in self._changed:
            entry = self._entries.get(name) or Entry(None)
            self._unreadable.pop(name, None)
            if entry.unreadable:
                self._unreadable[name] = entry.unreadable
            if name.endswith(".md"):  # not `fact.a.MD`, which is unreadable and is not `fact.a`
                changes[entry.record.id if entry.record else name[:-3]] = entry.record
        graph = self.latest.graph.after(changes)
        self._unindexed |= changes
        self._changed.clear()
        unreadable = [self._unreadable[name] for name in sorted(self._unreadable)]
        self.latest = self.latest._replace(graph=graph, unreadable=unreadable)
