"""The map as one request sees it, and what keeps it up to date between requests."""

import os
import stat
import threading
from collections.abc import Callable, KeysView
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from strauss_kb.core.code.source import Unresolved
from strauss_kb.core.code.symbols import Symbol
from strauss_kb.core.code.worktree import SourceCache, WorkTree
from strauss_kb.core.codemap.checkout import Checkout
from strauss_kb.core.codemap.files import Files, Imports, Saved, scan
from strauss_kb.core.codemap.history import Diffs, Headline, History, read_history
from strauss_kb.core.codemap.listing import Listing
from strauss_kb.core.codemap.symbols import Parsed, SymbolIndex, symbols_of
from strauss_kb.core.disk.cache import Cache
from strauss_kb.core.disk.stamps import file_stamp
from strauss_kb.core.format.text import few
from strauss_kb.core.git.process import GitError
from strauss_kb.core.git.repository import MAX_FILES_WITHOUT_GIT, Git
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import git_in

if TYPE_CHECKING:
    from strauss_kb.core.disk.inotify import Inotify

# A watched map is not saved for every edit: the next process scans these few again.
_MAX_UNSAVED_FILES = 100


@dataclass(frozen=True)
class CodeMap:
    """Paths are relative to the root. Lists of counts start with the highest."""

    notes: list[str]  # what it could not do
    _files: Files
    _imports: Imports
    _history: History
    _symbols: SymbolIndex
    _tree: WorkTree
    _cache: Cache

    @property
    def files(self) -> KeysView[str]:
        """In order of name."""
        return self._files.keys()

    def imports(self, path: str) -> list[str]:
        return list(self._imports.targets.get(path, ()))

    def importers(self, path: str) -> list[str]:
        return sorted(self._imports.importers.get(path, ()))

    def co_changed(self, path: str) -> list[tuple[str, int]]:
        return [pair for pair in self._history.co_changed(path) if pair[0] in self._files]

    def commit_count(self, path: str) -> int:
        return self._history.commit_count(path)

    def recent_commits(self, path: str, most: int) -> list[Headline]:
        return self._history.recent_commits(path, most)

    def busiest(self, most: int) -> list[tuple[str, int]]:
        return list(
            islice((pair for pair in self._history.busiest if pair[0] in self._files), most)
        )

    def symbols(self, path: str) -> list[Symbol]:
        return symbols_of(self._tree, path) or []

    def all_symbols(self, progress: Callable[[str], None] = lambda _: None) -> dict[str, Parsed]:
        """Parses every source file that changed since it was last asked."""
        return self._symbols.current(self._files, self._tree, self._cache, progress)

    def skipped(self) -> list[str]:
        """Source files that are too large or could not be read."""
        return [path for path, file in self._files.items() if file.skipped]


class Mapper:
    def __init__(self, git: Git, inotify: "Inotify | None") -> None:
        self._git = git
        self._key = str(git.root)
        self._guard = threading.Lock()
        self._listing = Listing(inotify)
        self._checkout: Checkout | None = None
        self._files: Files = {}
        self._linked: set[str] = set()  # a write through another name raises no event here
        self._failed: set[str] = set()
        self._unsaved = 0
        self._imports: Imports | None = None
        self._file_notes: list[str] = []
        self._history = History()
        self._diffs: Diffs = {}
        self._history_of: object = None
        self._history_notes: list[str] = []
        self._symbols = SymbolIndex()

    def current(self, sources: SourceCache, cache: Cache) -> CodeMap:
        tree = WorkTree(self._git.root, sources)
        with self._guard:
            self._git.has_stumbled = False
            try:
                imports = self._catch_up(tree, cache)
                if self._git.has_stumbled:
                    self._checkout = self._history_of = None
            except BaseException:  # the events are gone, and what they named may be half done
                self._listing.distrust_watch()
                self._checkout = self._imports = self._history_of = None
                raise
            notes = [*self._history_notes, *self._file_notes, *sorted(imports.resolver.notes)]
            return CodeMap(notes, self._files, imports, self._history, self._symbols, tree, cache)

    def _catch_up(self, tree: WorkTree, cache: Cache) -> Imports:
        git_changed = not (self._checkout and self._checkout.is_current())
        if git_changed or not self._checkout:
            self._checkout = Checkout(self._git)
            self._follow_head(self._checkout, cache)
        if starting := self._imports is None:
            saved = cache.load("files", self._key, Saved)
            self._files = saved.files if saved else {}
            self._imports = Imports.restored(saved, self._text) if saved else None
        in_git = self._checkout.problem is None
        suspects = self._listing.suspects(self._git, git_changed=git_changed, in_git=in_git)
        if starting:
            suspects |= self._files.keys()
        rescanned, gone = self._rescan(suspects | self._linked | self._failed, tree)
        self._failed = {path for path, file in rescanned.items() if file.skipped and not file.stamp}
        if starting or self._imports is None or rescanned or gone:
            self._imports = self._apply(rescanned, gone, cache)
        return self._imports

    def _rescan(self, suspects: set[str], tree: WorkTree) -> tuple[Files, set[str]]:
        rescanned, gone = {}, set()
        for path in suspects:
            known, status = self._files.get(path), self._status(path)
            (self._linked.add if status and status.st_nlink > 1 else self._linked.discard)(path)
            if status and (known is None or known.stamp != file_stamp(status)):
                rescanned[path] = scan(tree, path, status)
            elif known and not status:
                gone.add(path)
        return rescanned, gone

    def _status(self, path: str) -> os.stat_result | None:
        try:
            status = os.lstat(f"{self._key}/{path}")
        except (OSError, UnicodeError):
            return None
        return status if path in self._listing.paths and not stat.S_ISDIR(status.st_mode) else None

    def _apply(self, rescanned: Files, gone: set[str], cache: Cache) -> Imports:
        before, imports = self._files, self._imports
        changed = {path: file for path, file in rescanned.items() if file != before.get(path)}
        self._files = before | changed
        if gone or len(self._files) > len(before):
            self._files = {path: self._files[path] for path in sorted(self._files.keys() - gone)}
            imports = None
        if imports and imports.resolver.consulted.isdisjoint(rescanned):
            imports = imports.updated(changed)
        else:
            imports = Imports.of(self._files, self._text)
        self._unsaved += len(changed) + len(gone)
        if self._unsaved > (_MAX_UNSAVED_FILES if self._listing.is_watched else 0):
            cache.save("files", self._key, imports.saved(self._files))
            self._unsaved = 0
        self._file_notes = []
        if skipped := [path for path, file in self._files.items() if file.skipped]:
            self._file_notes.append(f"too large or unreadable, so not mapped: {few(skipped)}")
        if self._checkout and self._checkout.problem and len(self._files) > MAX_FILES_WITHOUT_GIT:
            self._file_notes.append(f"without git, the map stops at {len(self._files):,} files")
        return imports

    def _text(self, path: str) -> str:
        data = WorkTree(self._git.root, SourceCache()).read(path)
        return "" if isinstance(data, Unresolved) else data.decode("utf-8-sig", "replace")

    def _follow_head(self, checkout: Checkout, cache: Cache) -> None:
        state = checkout.head, checkout.shallow, checkout.problem
        if state == self._history_of:
            return
        history, problem, notes = History(), checkout.problem, []
        if checkout.head:
            known = self._diffs or cache.load("history", self._key, Diffs) or {}
            try:
                history, self._diffs = read_history(self._git, checkout.head, known)
            except GitError as error:
                problem = str(error).partition("\n")[0]
            if self._diffs.keys() - known.keys():
                cache.save("history", self._key, self._diffs)
        if problem:
            notes.append(f"no commits or co-changed files: {problem}")
        elif checkout.shallow:
            notes.append("this clone is shallow, so commits are counted only as far as it reaches")
        self._history, self._history_notes, self._history_of = history, notes, state


def code_map_of(request: Request) -> CodeMap:
    """The workspace's map, brought up to date by this call."""
    git, caches = git_in(request.workspace, request.caller), request.caches
    key = Mapper, git.root, frozenset(git.settings.items())  # they have a say in what is ignored
    mapper = caches.slot(key, lambda: Mapper(git, caches.inotify))
    return mapper.current(caches.sources, request.cache)
