"""What a daemon has been asked, and the reasons it has to exit by itself."""

import itertools
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from strauss_kb.core.disk.inotify import Inotify, Watch
from strauss_kb.core.disk.installation import ENGINE_PACKAGES, installed_files
from strauss_kbd.endpoint import Endpoint

PACKAGES = (*ENGINE_PACKAGES, "strauss_kb_clients", "strauss_kbd")

CALLS_PER_LOOK = 10
# A request that has run for this long is taken to be stuck, perhaps with a lock.
LONGEST_REQUEST_SECONDS = 10 * 60

Holder = Literal["request", "subscriber"]


class Installation:
    """Our own files, as they were before the code in them was loaded."""

    def __init__(self, *, watched: bool = False) -> None:
        # A file that is added matters only once one of these is changed to use it.
        self._files = [sys.executable, *installed_files(*PACKAGES)]
        self._stamps = self._look()
        self._has_changed = False
        self._calls = itertools.count()
        self._guard = threading.Lock()
        self._events = _watch({*map(os.path.dirname, self._files[1:])}) if watched else None

    def has_changed(self) -> bool:
        """With watches, most calls only ask them. They miss such things as a renamed parent."""
        if self._events and next(self._calls) % CALLS_PER_LOOK:
            return self.was_seen_to_change()
        return self._compare()

    def was_seen_to_change(self) -> bool:
        """Quick enough for each greeting, so that an edit is never served by the old code."""
        with self._guard:
            has_news = self._events is not None and self._events.changed() != set()
            return self._compare() if has_news else self._has_changed

    def _compare(self) -> bool:
        if self._look() != self._stamps:
            self._has_changed = True
        return self._has_changed

    def _look(self) -> list[tuple[int, int, int]] | None:
        # Not ctime, which moves whenever an installer links the same file into another place.
        try:
            return [(s.st_ino, s.st_size, s.st_mtime_ns) for s in map(os.stat, self._files)]
        except OSError:
            return None


def _watch(folders: set[str]) -> Watch | None:
    return Inotify().hints_from(sorted(map(os.path.realpath, folders)))


class Activity:
    """Request counts, and how long nobody has needed us. Any thread may use it."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._holds: Counter[Holder] = Counter()
        self._last = time.monotonic()
        self._starts: list[float] = []

    def count(self, method: str) -> None:
        with self._guard:
            self._counts[method] += 1

    def counts(self) -> dict[str, int]:
        with self._guard:
            return dict(sorted(self._counts.items()))

    def touch(self) -> None:
        self._last = time.monotonic()

    @contextmanager
    def held(self, by: Holder) -> Iterator[None]:
        """The daemon is not idle until this ends."""
        with self._guard:
            self._holds[by] += 1
            self._starts += (started := [time.monotonic()] if by == "request" else [])
        try:
            yield
        finally:
            with self._guard:
                self._holds[by] -= 1
                if started:
                    self._starts.remove(*started)
                self.touch()

    def holds(self, by: Holder) -> int:
        return self._holds[by]

    def longest_request_seconds(self) -> float:
        with self._guard:
            return time.monotonic() - self._starts[0] if self._starts else 0

    def idle_seconds(self) -> float:
        with self._guard:
            return 0 if self._holds.total() else time.monotonic() - self._last


class Lifetime(NamedTuple):
    endpoint: Endpoint
    installation: Installation
    activity: Activity
    idle_seconds: float
    check_seconds: float

    def reason_to_exit(self) -> str | None:
        if not self.endpoint.is_reachable():
            return "its socket was removed"
        if self.installation.has_changed():
            return "its installation changed"
        if self.activity.longest_request_seconds() >= LONGEST_REQUEST_SECONDS:
            return "a request is stuck"
        if self.activity.idle_seconds() >= self.idle_seconds:
            return f"idle for {self.idle_seconds:g} s"
        return None
