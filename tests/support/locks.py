import fcntl
import os
from contextlib import contextmanager, suppress


@contextmanager
def locked(base):
    """Hold the base as another writer would, so that a write is as slow as the test likes."""
    descriptor = os.open(base, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        os.close(descriptor)


def has_open(pid, base):
    """Whether a process holds the base's lock, or waits for it. It needs /proc."""
    for descriptor in os.listdir(f"/proc/{pid}/fd"):
        with suppress(OSError):
            if os.readlink(f"/proc/{pid}/fd/{descriptor}") == str(base):
                return True
    return False
