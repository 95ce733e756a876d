"""Asking the Linux kernel what changed in a directory, instead of looking at every file.

The kernel queues an event before the writer's call returns, so an empty queue proves that nothing
finished changing. It says nothing of writes through mmap, or through a hard link elsewhere.
"""

import os
import re
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from weakref import ref

from inotify_simple import INotify, flags

MAX_PENDING = 20_000

_WATCHED = (
    flags.CREATE
    | flags.DELETE
    | flags.MODIFY
    | flags.ATTRIB
    | flags.CLOSE_WRITE
    | flags.MOVED_FROM
    | flags.MOVED_TO
    | flags.DELETE_SELF
    | flags.MOVE_SELF
    | flags.ONLYDIR
)
# Elsewhere (NFS, SMB, FUSE, a virtual machine's share) another kernel may be the one that writes.
_LOCAL = re.compile(
    r"ext[234]|xfs|btrfs|zfs|f2fs|bcachefs|jfs|tmpfs|ramfs|overlay|vfat|exfat|ntfs3"
)


class Watch:
    """What changed in a directory, and in those it includes. It lasts while someone holds it."""

    def __init__(self, queue: "Inotify", path: Path) -> None:
        self._queue, self._path = queue, path
        self._directory = os.stat(path)
        self.pending: set[str] | None = set()

    def include(self, folder: str) -> bool:
        """Also report `folder/name`, for a folder below. Whether its events can be had."""
        path = self._path / folder
        try:
            if path.lstat().st_dev != self._directory.st_dev and not _is_local(path):
                return False
            self._queue.add(self, path, f"{folder}/")
        except (FileNotFoundError, NotADirectoryError):
            pass  # its parent reports when it comes back
        except (OSError, UnicodeError):
            return False
        return True

    def changed(self) -> set[str] | None:
        """Names changed since the last call. None: events were lost, and this watch is over."""
        # No event says that a parent was renamed; and a new directory can reuse the old inode.
        with suppress(OSError):
            if os.path.samestat(self._directory, os.stat(self._path)):
                return self._queue.take(self)
        return None


class Inotify:
    """One kernel queue for all of a daemon's bases: a user may have only about a hundred."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._kernel: INotify | None = None
        # To a prefix for names. A WeakKeyDictionary for each folder would take six times the room.
        self._watches: dict[int, dict[ref[Watch], str]] = {}

    def watch(self, path: Path, *, as_a_hint: bool = False) -> Watch | None:
        """None where events cannot be had or trusted, as when the watch limit is reached."""
        with self._guard, suppress(OSError):
            watch = Watch(self, path)
            if _is_local(path) or (as_a_hint and sys.platform == "linux"):
                self._kernel = kernel = self._kernel or INotify()
                self._drain(kernel)
                self._release_unused(kernel)
                self._hold(kernel.add_watch(path, _WATCHED), watch, "")
                return watch
        return None

    def hints_from(self, folders: Sequence[str]) -> Watch | None:
        """One watch for several folders, for a caller that also looks now and then."""
        watch = self.watch(Path(folders[0]), as_a_hint=True)
        return watch if watch and all(map(watch.include, folders[1:])) else None

    def add(self, watch: Watch, path: Path, prefix: str) -> None:
        with self._guard:
            assert self._kernel
            self._hold(self._kernel.add_watch(path, _WATCHED | flags.DONT_FOLLOW), watch, prefix)

    def _hold(self, descriptor: int, watch: Watch, prefix: str) -> None:
        held = {ref(each): its_prefix for each, its_prefix in self._holders(descriptor)}
        self._watches[descriptor] = held | {ref(watch): prefix}

    def _holders(self, descriptor: int) -> list[tuple[Watch, str]]:
        weakly = self._watches.get(descriptor, {}).items()
        return [(watch, prefix) for weak, prefix in weakly if (watch := weak())]

    def fileno(self) -> int | None:
        """Readable while events wait to be drained."""
        with self._guard, suppress(OSError):
            if sys.platform == "linux":
                self._kernel = self._kernel or INotify()
                return int(self._kernel.fileno())
        return None

    def close(self) -> None:
        with self._guard:
            if self._kernel:
                self._kernel.close()
            self._kernel = None

    def drain(self) -> None:
        with self._guard:
            if self._kernel:
                self._drain(self._kernel)

    def take(self, watch: Watch) -> set[str] | None:
        with self._guard:
            if self._kernel:
                self._drain(self._kernel)
            names = watch.pending
            watch.pending = None if names is None else set()
            return names

    def _drain(self, kernel: INotify) -> None:
        for event in kernel.read(timeout=0):
            overflowed = event.mask & flags.Q_OVERFLOW
            descriptors = self._watches if overflowed else [event.wd]
            for watch, prefix in chain.from_iterable(map(self._holders, descriptors)):
                # An event without a name is about the directory itself.
                if event.name and watch.pending is not None and len(watch.pending) < MAX_PENDING:
                    watch.pending.add(prefix + event.name)
                else:
                    watch.pending = None

    def _release_unused(self, kernel: INotify) -> None:
        for descriptor in [each for each in self._watches if not self._holders(each)]:
            del self._watches[descriptor]
            with suppress(OSError):  # the kernel has already dropped a deleted directory's
                kernel.rm_watch(descriptor)


def _is_local(path: Path) -> bool:
    return sys.platform == "linux" and bool(_LOCAL.fullmatch(file_system_of(path)))


def file_system_of(path: Path) -> str:
    found, depth = "", -1
    for line in Path("/proc/self/mounts").read_bytes().splitlines():
        _, point, kind, *_ = line.split(b" ")
        mount = Path(os.fsdecode(re.sub(rb"\\(\d{3})", lambda m: bytes([int(m[1], 8)]), point)))
        if len(mount.parts) >= depth and path.is_relative_to(mount):
            found, depth = kind.decode(), len(mount.parts)
    return found
