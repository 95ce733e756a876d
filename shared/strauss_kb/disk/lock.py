"""A kernel lock on a directory. Unlike a lock file, it dies with its holder."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from strauss_kb.errors import KbError

MAX_WAIT_SECONDS = 20


@contextmanager
def locked(directory: Path, *, shared: bool = False, wait: float | None = None) -> Iterator[None]:
    fd = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    try:
        _acquire(
            fd, fcntl.LOCK_SH if shared else fcntl.LOCK_EX, directory, wait or MAX_WAIT_SECONDS
        )
        yield
    finally:
        os.close(fd)


def _acquire(fd: int, mode: int, directory: Path, wait: float) -> None:
    deadline = time.monotonic() + wait
    while time.monotonic() < deadline:
        try:
            fcntl.flock(fd, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.003)  # no back-off: it would let newcomers starve the longest waiter
            continue
        except OSError:
            pass  # this file system cannot lock, so the digest check stands alone
        return
    raise KbError(
        "busy",
        f"another process has held the lock on {directory} for {wait:g} s; "
        "nothing was changed, so try again when it is done",
    )
