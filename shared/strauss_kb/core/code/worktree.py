"""Reading anchored files from the work tree, and keeping them warm between requests."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from pathlib import Path
from stat import S_ISLNK, S_ISREG
from typing import Any, TypeVar

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.code.locators.table import locate
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.disk.files import lies_in, read_regular
from strauss_kb.core.disk.stamps import SETTLING_NS, FileStamp, file_stamp, settled_stamp
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.paths import canonical, spellings

MAX_FILE_BYTES = 1_048_576
# Of text. With its lines and definitions a file takes several times that.
MAX_CACHED_BYTES = 32 * 1_048_576
MAX_QUIET_FILES = 50_000
_ENTRY_BYTES = 1024
_TICK_NS = 10_000_000  # by which a file's time may lag the clock

NO_FILE, FOLDER = "nothing", "a folder"  # in place of a stamp

T = TypeVar("T")
_OUTSIDE = Unresolved("outside-repo")
_MISSING = Unresolved("file-missing")
_TOO_LARGE = Unresolved("file-too-large")
_UNREADABLE = Unresolved("file-unreadable")


class SourceCache:
    """Drops the least recently used. An entry is checked against the file on every use."""

    def __init__(self, most_bytes: int = MAX_CACHED_BYTES) -> None:
        self._entries: OrderedDict[tuple[str, str], tuple[FileStamp | None, SourceFile]] = (
            OrderedDict()
        )
        self._fixed: OrderedDict[Hashable, Any] = OrderedDict()
        self._room, self._fixed_room = most_bytes, most_bytes // 2
        self._lock = threading.Lock()
        # By file, its stamp and the anchors' stamps that hold in it. This outlives its text.
        self.quiet: dict[str, tuple[FileStamp, set[Hashable]]] = {}
        self.witnesses: dict[str, str] = {}  # a file that each folder or glob last took in

    def source(self, path: str, real: str, status: os.stat_result) -> SourceFile | Unresolved:
        key = real, path  # through a symlink, one file can have two languages
        with self._lock:
            stamp, known = self._entries.get(key, (None, None))
            if known and stamp == file_stamp(status):
                self._entries.move_to_end(key)
                return known
        stamp = settled_stamp(status)
        data = _read(real)
        if isinstance(data, Unresolved):
            return data
        source = SourceFile.of(path, data)
        if known and known.text == source.text:
            source = known
        with self._lock:
            if replaced := self._entries.pop(key, None):
                self._room += _size(replaced[1])
            self._entries[key] = stamp, source
            self._room -= _size(source)
            while self._room < 0:
                _, (_, dropped) = self._entries.popitem(last=False)
                self._room += _size(dropped)
        return source

    def has(self, key: Hashable) -> bool:
        return key in self._fixed

    def fixed(self, key: Hashable, work: Callable[[], T], is_lasting: Callable[[T], object]) -> T:
        """An answer that cannot change, such as a file at a commit. A failure is not kept."""
        with self._lock:
            if key in self._fixed:
                self._fixed.move_to_end(key)
                known: T = self._fixed[key]
                return known
        found = work()
        with self._lock:
            if is_lasting(found) and key not in self._fixed:
                self._fixed[key] = found
                self._fixed_room -= _size(found)
            while self._fixed_room < 0:
                self._fixed_room += _size(self._fixed.popitem(last=False)[1])
        return found


class WorkTree:
    """For one request, which sees each file once. Paths are strings here, for speed."""

    def __init__(self, root: Path, cache: SourceCache) -> None:
        self.root = root
        self._cache = cache
        self._prefix = os.path.join(os.path.normpath(root), "")
        self._real_folders: dict[str, str] = {}
        self._sources: dict[str, SourceFile | Unresolved] = {}
        self._stamps: dict[str, FileStamp | str | None] = {}  # as last seen, and before any read
        self.has_stumbled = False  # a file could not be read, which may pass

    @cached_property
    def _real_prefix(self) -> str:
        return os.path.join(os.path.realpath(self.root), "")

    def source(self, path: str) -> SourceFile | Unresolved:
        if path not in self._sources and (path := canonical(path)) not in self._sources:
            self._sources[path] = self._open(path, partial(self._read_source, path))
        return self._sources[path]

    def _read_source(self, path: str, real: str, status: os.stat_result) -> SourceFile | Unresolved:
        self._stamps[path] = settled_stamp(status)
        return self._cache.source(path, real, status)

    def note_quiet(self, path: str, what: Hashable) -> None:
        """There is nothing to say of `what` in the file as this request read it."""
        quiet = self._cache.quiet
        if isinstance(stamp := self._stamps.get(path), tuple):
            if len(quiet) > MAX_QUIET_FILES:
                quiet.clear()
            known = quiet.get(self._prefix + path)
            if not known or known[0] != stamp:
                known = quiet[self._prefix + path] = stamp, set()
            known[1].add(what)

    def is_quiet(self, path: str, what: Hashable) -> bool:
        """As an earlier request noted. It takes no read, so it costs the same for any size."""
        known = self._cache.quiet.get(self._prefix + path)
        if not (known and what in known[1]):
            return False
        if path not in self._stamps:
            self._stamps[path] = self.stamp(path)
        return known[0] == self._stamps[path]

    def locate(self, anchor: Anchor) -> Located | Unresolved:
        return locate(self.source(anchor.path), anchor)

    def stamp(self, path: str) -> FileStamp | str | None:
        """Or a word, where there is no file. None while it could change and keep its stamp."""
        status = self._status(path)
        if status and S_ISREG(status.st_mode):
            return settled_stamp(status)
        return FOLDER if status else NO_FILE

    def is_as_read(self, path: str) -> bool:
        """Whether it is surely still what this request saw."""
        stamp = self.stamp(path)
        return stamp is not None and stamp == self._stamps.get(path, NO_FILE)

    def is_unchanged_since(self, path: str, moment_ns: int) -> bool:
        if not (status := self._status(path)):
            return False
        is_coarse = status.st_ctime_ns % 1_000_000_000 == 0
        return status.st_ctime_ns + (SETTLING_NS if is_coarse else _TICK_NS) < moment_ns

    def _status(self, path: str) -> os.stat_result | None:
        for spelled in spellings(path):
            try:
                return os.stat(spelled if spelled.startswith("/") else self._prefix + spelled)
            except (OSError, ValueError):
                continue
        return None

    def read(self, path: str) -> bytes | Unresolved:
        """Past the cache, for a search through many files."""
        return self._open(path, lambda real, _: _read(real))

    def _open(self, path: str, read: Callable[[str, os.stat_result], T]) -> T | Unresolved:
        for spelled in spellings(path):
            if (found := self._open_as(spelled, read)) is not _MISSING:
                break
        return found

    def _open_as(self, path: str, read: Callable[[str, os.stat_result], T]) -> T | Unresolved:
        if "\0" in path:
            return _OUTSIDE
        written = os.path.normpath(path if path.startswith("/") else self._prefix + path)
        if f"{written}/" == self._prefix or not lies_in(written, self._prefix):
            return _OUTSIDE
        folder, _, name = written.rpartition("/")
        try:
            if folder not in self._real_folders:
                self._real_folders[folder] = os.path.realpath(f"{folder}/", strict=True).rstrip("/")
            real = f"{self._real_folders[folder]}/{name}"
            if not lies_in(real, self._real_prefix):
                return _OUTSIDE
            status = os.lstat(real)
            if S_ISLNK(status.st_mode):
                real = os.path.realpath(real, strict=True)
                if not lies_in(real, self._real_prefix):
                    return _OUTSIDE
                status = os.lstat(real)
            if not S_ISREG(status.st_mode):
                return _UNREADABLE
            return _TOO_LARGE if status.st_size > MAX_FILE_BYTES else read(real, status)
        except (FileNotFoundError, NotADirectoryError):
            return _MISSING
        except (OSError, UnicodeError, RecursionError):  # realpath recurses along a chain of links
            self.has_stumbled = True
            return _UNREADABLE


def _read(real: str) -> bytes | Unresolved:
    data = read_regular(real, MAX_FILE_BYTES + 1)
    return _TOO_LARGE if len(data) > MAX_FILE_BYTES else data


def _size(value: object) -> int:
    return (len(value.text) if isinstance(value, SourceFile) else 0) + _ENTRY_BYTES
