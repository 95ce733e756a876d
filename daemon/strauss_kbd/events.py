"""The paths that change in some folders: from the kernel on Linux, and elsewhere by watchfiles."""

import itertools
import math
import os
import select
import threading
import time
from contextlib import suppress

# `watchfiles.watch` starts watching only as it starts waiting, and we must look in between.
from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from strauss_kb.core.disk.inotify import Inotify, Watch

# watchfiles has to be asked, so a shorter wait between two looks costs an idle daemon more.
IDLE_SECONDS = 0.095


class KernelEvents:
    """It sleeps until there is one, so an idle subscriber costs nothing."""

    def __init__(self, queue: Inotify, watch: Watch, first: str) -> None:
        self._queue, self._watch, self._first = queue, watch, first
        self._bell: int | None = os.eventfd(0, os.EFD_CLOEXEC | os.EFD_NONBLOCK)
        self._guard = threading.Lock()

    def changes(self, seconds: float) -> set[str] | None:
        """None if events were lost."""
        waiting = select.poll()
        for descriptor in filter(None, (self._queue.fileno(), self._bell)):
            waiting.register(descriptor, select.POLLIN)
        if not self._watch.pending:  # events may have been taken in while the watches began
            waiting.poll(math.ceil(seconds * 1000))
        with suppress(BlockingIOError):
            os.eventfd_read(self._bell or -1)
        names = self._watch.changed()
        return None if names is None else {os.path.join(self._first, name) for name in names}

    def interrupt(self) -> None:
        with self._guard:
            if self._bell is not None:
                os.eventfd_write(self._bell, 1)

    def close(self) -> None:
        self._queue.close()
        with self._guard:
            if self._bell is not None:
                os.close(self._bell)
            self._bell = None


class PolledEvents:
    def __init__(self, folders: list[str], woken: threading.Event) -> None:
        # watchfiles' `ignore_permission_denied` would also hide the system's limit on watches.
        self._notify = RustNotify(folders, False, False, 0, False, False)
        self._woken = woken

    def changes(self, seconds: float) -> set[str] | None:
        """watchfiles drops a change that comes just as the time is up, so a look must follow."""
        pauses = _Pauses(self._woken, min(seconds, IDLE_SECONDS))
        try:
            changes = self._notify.watch(0, 0, math.ceil(seconds * 1000), pauses)
        except (OSError, WatchfilesRustInternalError):  # such as a name that is not UTF-8
            return None
        return set() if isinstance(changes, str) else {path for _, path in changes}

    def interrupt(self) -> None:
        """It sees by itself that it was woken."""

    def close(self) -> None:
        self._notify.close()


class _Pauses:
    """Stands in for watchfiles' stop event, which it asks at every step, to pause in its place.

    It reports a change at the second step that sees it, so every other step takes no time.
    """

    def __init__(self, woken: threading.Event, seconds: float) -> None:
        self._woken, self._pauses = woken, itertools.cycle((seconds, 0))

    def is_set(self) -> bool:
        if seconds := next(self._pauses):
            time.sleep(seconds)
        return self._woken.is_set()


Events = KernelEvents | PolledEvents


def events_in(folders: list[str], woken: threading.Event) -> Events | None:
    """None if there is no folder, or at the system's limit on watches."""
    if not folders:
        return None
    with suppress(OSError, UnicodeError, WatchfilesRustInternalError):
        return _from_the_kernel(folders) or PolledEvents(folders, woken)
    return None


def _from_the_kernel(folders: list[str]) -> KernelEvents | None:
    queue = Inotify()
    if watch := queue.hints_from(folders):
        with suppress(OSError):
            return KernelEvents(queue, watch, folders[0])
    queue.close()
    return None
