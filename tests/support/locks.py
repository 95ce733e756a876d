import fcntl
import os
from contextlib import contextmanager


@contextmanager
def locked(base):
    """Hold the base as another writer would, so that a write is as slow as the test likes."""
    descriptor = os.open(base, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        os.close(descriptor)
