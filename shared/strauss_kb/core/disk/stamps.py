"""Telling from stat alone that a file still holds what it did."""

import os
import stat
import time

# On a coarse clock, a file written this recently can change again and keep its timestamps.
SETTLING_NS = 2_000_000_000

FileStamp = tuple[int, int, int, int]


def file_stamp(status: os.stat_result) -> FileStamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def settled_stamp(status: os.stat_result) -> FileStamp | None:
    """A stamp that will differ after any change. Take it before reading the file."""
    settled = abs(time.time_ns() - status.st_ctime_ns) > SETTLING_NS
    return file_stamp(status) if settled and stat.S_ISREG(status.st_mode) else None
