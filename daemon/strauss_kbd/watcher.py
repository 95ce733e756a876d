"""Waiting until some files may have changed. Only a hint: whoever waits then reads the files."""

import os
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from strauss_kbd.events import Events, events_in

# A save is over after a quiet moment, or after the longest wait if its folder is never quiet.
SAVE_QUIET_SECONDS = 0.02
LONGEST_SAVE_SECONDS = 0.06
# This many paths at once are a checkout or the like, which is given time to finish.
BURST_PATHS = 12
BURST_QUIET_SECONDS = 0.3
LONGEST_BURST_SECONDS = 3.0


class Pace(NamedTuple):
    """How often to look with no event."""

    seconds: float
    share_of_a_core: float


# No event tells of another machine's writes, nor does watchfiles say when its queue overflows.
SAFETY = Pace(30.0, 0.0002)
UNWATCHED = Pace(1.0, 0.05)


class Target(NamedTuple):
    """A base, and the files of the workspace that its records depend on."""

    base: Path
    workspace: Path
    files: frozenset[str]


class _Plan(NamedTuple):
    bases: set[str]
    files: set[str]
    folders: set[str]
    """On the way to those, whether they exist or not."""
    watchable: set[str]


class Watcher:
    """For one thread at a time, `wake` aside."""

    def __init__(self) -> None:
        self._woken = threading.Event()
        self._events: Events | None = None
        self._targets: frozenset[Target] | None = None  # None when the watches need renewing
        self._plan = _plan(())

    def wake(self) -> None:
        self._woken.set()
        if events := self._events:
            events.interrupt()

    def close(self) -> None:
        if self._events:
            self._events.close()
        self._events = self._targets = None

    def wait(self, targets: frozenset[Target], look_seconds: float) -> None:
        """Return when it is time for a look, which last took `look_seconds`."""
        if targets != self._targets:
            self._watch(targets)  # and look at once, for what changed before the watches began
            return
        complete = self._events and all(self._covers(base) for base in self._plan.bases)
        pace = SAFETY if complete else UNWATCHED
        deadline = time.monotonic() + max(pace.seconds, look_seconds / pace.share_of_a_core)
        while not self._woken.is_set():
            if (left := deadline - time.monotonic()) <= 0:
                self._watch(targets)
                return
            paths = self._changes(left)
            if self._targets is None or any(map(self._matters, paths)):
                self._sit_out(paths)
                return
            if paths:  # so that a file written without pause cannot keep the daemon busy
                self._woken.wait(LONGEST_SAVE_SECONDS)
        self._woken.clear()

    def _covers(self, base: str) -> bool:
        return base in self._plan.watchable or os.path.dirname(base) in self._plan.folders

    def _matters(self, path: str) -> bool:
        plan = self._plan
        return path in plan.files or path in plan.folders or os.path.dirname(path) in plan.bases

    def _sit_out(self, first: set[str]) -> None:
        """Let the save or the burst that began with these paths finish."""
        paths = first | self._until_quiet(SAVE_QUIET_SECONDS, LONGEST_SAVE_SECONDS)
        if not paths.isdisjoint(self._plan.folders):
            self._targets = None  # a watch is deaf once its folder was removed or renamed
        if len(paths) >= BURST_PATHS:
            self._until_quiet(BURST_QUIET_SECONDS, LONGEST_BURST_SECONDS)
            self._targets = None

    def _until_quiet(self, quiet_seconds: float, longest_seconds: float) -> set[str]:
        paths, deadline = set[str](), time.monotonic() + longest_seconds
        while time.monotonic() < deadline and (more := self._changes(quiet_seconds)):
            paths |= more
        return paths

    def _changes(self, seconds: float) -> set[str]:
        if not self._events:
            self._woken.wait(seconds)
            return set()
        if (paths := self._events.changes(seconds)) is not None:
            return paths
        self.close()  # and listen again, as this may be the start of a burst
        self._events = events_in(sorted(_watchable(self._plan.folders)), self._woken)
        return self._plan.folders.copy()

    def _watch(self, targets: frozenset[Target]) -> None:
        self.close()
        self._plan = _plan(targets)
        # With none, looking at the UNWATCHED pace stands in.
        self._events = events_in(sorted(self._plan.watchable), self._woken)
        # A folder may have come or gone before its parent's watch began.
        if _watchable(self._plan.folders) == self._plan.watchable:
            self._targets = targets


def _plan(targets: Iterable[Target]) -> _Plan:
    """Every folder from the workspace down is watched, as any of them may be renamed or made."""
    bases, files, folders = set[str](), set[str](), set[str]()
    for target in targets:
        root, base = os.path.realpath(target.workspace), os.path.realpath(target.base)
        written = {os.path.normpath(Path(root, file)) for file in target.files if "\0" not in file}
        inside = {path for path in written if _is_below(path, root)}
        inside |= {real for real in map(os.path.realpath, inside) if _is_below(real, root)}
        bases.add(base)
        files |= inside
        for path in (*inside, base, str(target.base)):
            while _is_below(path, root):
                folders.add(path := os.path.dirname(path))
    return _Plan(bases, files, folders | bases, _watchable(folders | bases))


def _is_below(path: str, root: str) -> bool:
    return path != root and path.startswith(os.path.join(root, ""))


def _watchable(folders: set[str]) -> set[str]:
    """Not through a symlink, which could lead out of the workspace."""
    return {
        each
        for each in folders
        if os.path.isdir(each) and os.path.realpath(each) == each and os.access(each, os.R_OK)
    }
