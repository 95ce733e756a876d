"""The files that the store keeps beside the records: the log, the index and .gitattributes."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from strauss_kb.core.disk.files import open_regular, read_regular, sync_directory
from strauss_kb.core.disk.publish import replace_file
from strauss_kb.core.disk.stamps import FileStamp, file_stamp
from strauss_kb.core.format.gitattributes import missing_attributes
from strauss_kb.core.format.index import HEADING, is_generated

LOG, INDEX, ATTRIBUTES = "log.jsonl", "INDEX.md", ".gitattributes"
LOG_FOLDER = "log"
_PART = re.compile(r"\w[\w-]*\.jsonl")
_INDEX_START = 1024


def is_shared(base: Path) -> bool:
    """Whether `init --team` was run. A symlink is never followed."""
    with suppress(OSError):
        return stat.S_ISDIR((base / LOG_FOLDER).lstat().st_mode)
    return False


def log_files(base: Path) -> list[Path]:
    """They read as one log. The first need not exist."""
    names = sorted(os.listdir(base / LOG_FOLDER)) if is_shared(base) else []
    return [base / LOG, *(base / LOG_FOLDER / name for name in names if _PART.fullmatch(name))]


def log_file_for(base: Path, head: Callable[[], str | None], day: str) -> Path:
    """In a team's base, a file that no commit holds, so that no two branches ever change one.

    It is named after the commit that it will follow, which cannot hold its own name.
    """
    if not is_shared(base):
        return base / LOG
    after = f"-{(head() or 'unborn')[:10]}-"
    begun = (path for path in reversed(log_files(base)) if after in path.name)
    return next(begun, base / LOG_FOLDER / f"{day}{after}{os.urandom(4).hex()}.jsonl")


def log_lines(base: Path) -> Iterator[bytes]:
    for path in log_files(base):
        with suppress(FileNotFoundError), open(open_regular(path), "rb") as file:
            yield from file


@contextmanager
def appending(path: Path, umask: int) -> Iterator[Callable[[bytes], None]]:
    """A function that adds whole lines, synced. On failure the file is as it was."""
    is_new = not os.path.lexists(path)
    fd = open_regular(path, os.O_RDWR | os.O_APPEND | os.O_CREAT)

    def append(lines: bytes) -> None:
        size = os.fstat(fd).st_size
        if size and os.pread(fd, 1, size - 1) != b"\n":
            lines = b"\n" + lines
        try:
            while lines:
                lines = lines[os.write(fd, lines) :]
            os.fsync(fd)
            if not size:
                sync_directory(path.parent)
        except OSError as error:
            os.ftruncate(fd, size)
            raise OSError(error.errno, error.strerror, path) from None

    try:
        if not os.fstat(fd).st_size:  # new, or left by a crash before it had its mode
            with suppress(PermissionError):
                os.fchmod(fd, 0o666 & ~umask)
        yield append
    finally:
        with suppress(OSError):  # this must not hide why the write failed
            if is_new and not os.fstat(fd).st_size:
                os.unlink(path)
        os.close(fd)


def complete_lines(path: Path, missing: Callable[[str], str], umask: int) -> bool:
    """Append what `missing` finds lacking in a file that is the user's too."""
    present = read_regular(path) if os.path.lexists(path) else b""
    if lines := missing(present.decode("utf-8-sig", errors="replace")):
        with appending(path, umask) as append:
            append(lines.encode())
    return bool(lines)


def declare_attributes(base: Path, umask: int) -> None:
    complete_lines(base / ATTRIBUTES, missing_attributes, umask)


def write_index(base: Path, parts: list[bytes], umask: int) -> None:
    if fault := owned_file_faults(base).get(INDEX):
        raise OSError(0, fault, base / INDEX)
    with suppress(FileNotFoundError):
        if (base / INDEX).stat().st_size == sum(map(len, parts)):
            with open(open_regular(base / INDEX), "rb") as file:
                if all(file.read(len(part)) == part for part in parts):
                    return
    replace_file(base / INDEX, parts, umask, sync=False)


def drop_foreign_search_index(base: Path) -> None:
    """The TypeScript tool rebuilds its index for newer records, but not for deleted ones."""
    with suppress(OSError):
        (base / ".index.sqlite").unlink()


def conflicted_files(base: Path) -> list[str]:
    """A log with markers still reads, and says so. Nobody reads the index but people."""
    with suppress(OSError):
        stamp = file_stamp((base / INDEX).lstat())
        return [INDEX] if _has_markers(base / INDEX, stamp) else []
    return []


@lru_cache(maxsize=32)
def _has_markers(path: Path, stamp: FileStamp) -> bool:
    return b"\n>>>>>>> " in read_regular(path)


def owned_file_faults(base: Path) -> dict[str, str]:
    faults = {}
    for name in (LOG, INDEX, ATTRIBUTES):
        with suppress(FileNotFoundError):
            mode = (base / name).lstat().st_mode
            if not stat.S_ISREG(mode):
                kind = "a symlink" if stat.S_ISLNK(mode) else "not a regular file"
                faults[name] = f"it is {kind}, so it is never opened; make it a regular file"
            elif name == INDEX and not is_generated(read_regular(base / name, _INDEX_START)):
                faults[name] = f"it lacks the heading {HEADING!r}, so it is kept; move it away"
    return faults
