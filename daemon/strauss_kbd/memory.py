"""The process's memory: how much it holds, and having the allocator give it back."""

import ctypes
import platform
import resource
import sys
from pathlib import Path

M_MMAP_THRESHOLD = -3
M_ARENA_MAX = -8
_HAS_GLIBC = platform.libc_ver()[0] == "glibc"


def tune_allocator() -> None:
    if _HAS_GLIBC:
        mallopt = ctypes.CDLL(None).mallopt
        # Left alone, glibc raises this, and keeps each rebuilt search index's buffers.
        mallopt(M_MMAP_THRESHOLD, 128 * 1024)
        # Or each worker keeps what it has freed to itself. The GIL lets only one run anyway.
        mallopt(M_ARENA_MAX, 1)


def give_back() -> None:
    """What a large request has freed, glibc would otherwise keep."""
    if _HAS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


def resident_bytes() -> int:
    """Now, on Linux. macOS tells only the peak."""
    if sys.platform == "linux":
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
