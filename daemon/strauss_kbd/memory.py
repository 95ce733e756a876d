"""The process's memory: how much it holds, and having the allocator give it back."""

import ctypes
import platform
import resource
import sys
from pathlib import Path

M_MMAP_THRESHOLD = -3


def tune_allocator() -> None:
    """Left alone, glibc raises its threshold, and keeps each rebuilt search index's buffers."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 128 * 1024)


def resident_bytes() -> int:
    """Now, on Linux. macOS tells only the peak."""
    if sys.platform == "linux":
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
