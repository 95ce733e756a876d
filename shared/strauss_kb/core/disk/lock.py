"""A kernel lock on a directory. Unlike a lock file, it dies with its holder."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

from strauss_kb.core.disk.errand import current_errand
from strauss_kb.errors import KbError

MAX_WAIT_SECONDS = 20

# Threads queue here and only the first polls, or a hundred waiters would starve the process.
_queues: WeakValueDictionary[Path, threading.Semaphore] = WeakValueDictionary()
_queues_guard = threading.Lock()


@contextmanager
def locked(directory: Path, *, shared: bool = False, wait: float | None = None) -> Iterator[None]:
    wait = wait or MAX_WAIT_SECONDS
    fd = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    try:
        if not _acquire(fd, fcntl.LOCK_SH if shared else fcntl.LOCK_EX, directory, wait):
            raise KbError(
                "busy",
                f"another process has held the lock on {directory} for {wait:g} s; "
                "nothing was changed, so try again when it is done",
            )
        yield
    finally:
        os.close(fd)


def _acquire(fd: int, mode: int, directory: Path, wait: float) -> bool:
    deadline = time.monotonic() + wait
    with _queues_guard:
        queue = _queues.setdefault(directory, threading.Semaphore())
    if not queue.acquire(timeout=wait):
        return False
    try:
        while True:
            try:
                fcntl.flock(fd, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    return False
                current_errand().stop_if_dropped()
                time.sleep(0.003)  # no back-off: it would let newcomers starve the longest waiter
                continue
            except OSError:
                pass  # this file system cannot lock, so the digest check stands alone
            return True
    finally:
        queue.release()
