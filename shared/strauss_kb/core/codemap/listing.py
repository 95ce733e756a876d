"""Which paths of the work tree may have changed: by events where they can be had, else all."""

import os
from collections.abc import Iterable
from contextlib import suppress
from posixpath import basename, dirname, join
from typing import TYPE_CHECKING

from strauss_kb.core.code.imports.folders import ancestors
from strauss_kb.core.git.repository import Git, is_never_source
from strauss_kb.core.workspace.root import FOLDER

if TYPE_CHECKING:
    from strauss_kb.core.disk.inotify import Inotify, Watch

MAX_WATCHED_FOLDERS = 20_000
_MAX_IGNORED_REMEMBERED = 10_000
_OUR_FOLDER = f"{FOLDER}/"  # never code, and every write would have the tree listed again


class Listing:
    def __init__(self, inotify: "Inotify | None") -> None:
        self.paths: set[str] = set()  # with tracked files that are missing from the disk
        self._inotify = inotify
        self._watch: Watch | None = None
        self._folders: set[str] = set()
        self._ignored: set[str] = set()

    @property
    def is_watched(self) -> bool:
        return self._watch is not None

    def distrust_watch(self) -> None:
        self._watch = None

    def suspects(self, git: Git, *, git_changed: bool, in_git: bool) -> set[str]:
        """Brings `paths` up to date. The answer includes those that left it."""
        before = self.paths
        events = self._watch.changed() if self._watch else None
        if events is None or not self._folders.isdisjoint(events):
            self._start_over(git, in_git)
            return before | self.paths
        rules_changed = git_changed or any(basename(path) == ".gitignore" for path in events)
        if rules_changed or len(self._ignored) > _MAX_IGNORED_REMEMBERED:
            self._ignored.clear()
        new = {
            path + "/" * os.path.isdir(f"{git.root}/{path}")
            for path in events
            if os.path.lexists(f"{git.root}/{path}")
        }
        unknown = new - before - self._ignored - {".git/"}
        new = _not_ignored(git, unknown, in_git)
        self._ignored |= unknown - new
        if not (rules_changed or new):
            return events & before
        if rules_changed or any(path.endswith("/") for path in new):
            self._list_and_watch(git, in_git)
        else:
            self.paths = _files(git)
        return (events & before) | (before ^ self.paths)

    def _start_over(self, git: Git, in_git: bool) -> None:
        self._watch = self._inotify.watch(git.root) if self._inotify else None
        self._folders, self._ignored = {""}, set()
        self._list_and_watch(git, in_git)

    def _list_and_watch(self, git: Git, in_git: bool) -> None:
        """Every folder where a listed file could appear is watched, empty ones too."""
        self.paths = _files(git)
        if not self._watch:
            return
        watched = len(self._folders)
        self._include({up for folder in set(map(dirname, self.paths)) for up in ancestors(folder)})
        level = set(self._folders)
        while level and self._watch:
            found = {f"{each}/" for each in _subfolders(git, level) - self._folders}
            level = {each[:-1] for each in _not_ignored(git, found, in_git)}
            self._include(level)
        if len(self._folders) > watched:  # a file may have appeared before its folder's watch
            self.paths = _files(git)

    def _include(self, folders: set[str]) -> None:
        for folder in sorted(folders - self._folders):
            self._folders.add(folder)
            full = len(self._folders) > MAX_WATCHED_FOLDERS
            if self._watch and (full or not self._watch.include(folder)):
                # Trying again on every request would cost more than the sweep does.
                self._watch = self._inotify = None


def _files(git: Git) -> set[str]:
    return {path for path in git.files() if not path.startswith(_OUR_FOLDER)}


def _subfolders(git: Git, folders: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for folder in folders:
        with suppress(OSError), os.scandir(f"{git.root}/{folder}") as entries:
            names = {each.name: each.is_dir(follow_symlinks=False) for each in entries}
            if not (folder and ".git" in names):  # else it is another repository
                found |= {join(folder, name) for name in names if names[name] and name != ".git"}
    return found


def _not_ignored(git: Git, paths: set[str], in_git: bool) -> set[str]:
    """A folder's path ends in a slash."""
    paths = paths - {_OUR_FOLDER}
    if not (in_git and paths):
        return {path for path in paths if not is_never_source(basename(dirname(path)))}
    # Asked with its slash, a folder would match `folder/*`, to which there can be exceptions.
    asked = {f"./{path.rstrip('/')}": path for path in paths}
    return paths - {asked.get(name) for name in git.ignored(asked)}
