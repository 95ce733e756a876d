"""The one way a file is written: beside its target, synced, then moved into place whole."""

import errno
import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from strauss_kb.errors import KbError
from strauss_kb.store.files import make_directory, read_regular, sync_directory

# Also matches the TypeScript tool's `<file>.<pid>.tmp`.
STAGING_NAME = re.compile(r"\.?(.+\.md|\.gitattributes)\.[0-9a-f]+\.tmp")
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)


class Change(NamedTuple):
    """What a file must hold now, and what it is to hold. None stands for no file."""

    before: bytes | None
    after: bytes | None


@contextmanager
def published(changes: Mapping[Path, Change], umask: int) -> Iterator[None]:
    """Make every change, then run the block. If either fails, every file is put back.

    A staging file for each change outlives the block, so a crash anywhere leaves a trace.
    """
    with ExitStack() as staging, ExitStack() as undo:
        staged = {
            path: [
                None if data is None else staging.enter_context(_staged(path, data, umask, sync))
                for data, sync in ((before, False), (after, True))
            ]
            for path, (before, after) in changes.items()
        }
        for path, (old, new) in staged.items():
            if old is None and new:
                _link(new, path)
                undo.callback(os.unlink, path)
            elif old:
                if read_regular(path) != changes[path].before:
                    raise changed_meanwhile(path)
                os.replace(new, path) if new else os.unlink(path)
                undo.callback(os.replace, old, path)
        for directory in {path.parent for path in changes}:
            sync_directory(directory)
        yield
        undo.pop_all()


def replace_file(path: Path, data: bytes, umask: int, *, sync: bool = True) -> None:
    """For a single file, where the last writer may win."""
    make_directory(path.parent, umask)
    with _staged(path, data, umask, sync) as staged:
        os.replace(staged, path)
    if sync:
        sync_directory(path.parent)


def changed_meanwhile(path: Path) -> KbError:
    return KbError("conflict", f"{path.name} changed during the write; nothing was done, try again")


@contextmanager
def _staged(target: Path, data: bytes, umask: int, sync: bool) -> Iterator[Path]:
    path = target.with_name(f".{target.name}.{os.urandom(6).hex()}.tmp")
    try:
        try:
            with open(path, "xb") as file:
                with suppress(PermissionError):  # FAT and some shares have no modes
                    os.fchmod(file.fileno(), _mode_for(target, umask))
                file.write(data)
                file.flush()
                if sync:
                    os.fsync(file.fileno())
        except OSError as error:
            raise OSError(error.errno, error.strerror, target) from None
        yield path
    finally:
        with suppress(OSError):
            os.unlink(path)


def _mode_for(target: Path, umask: int) -> int:
    with suppress(FileNotFoundError):
        if stat.S_ISREG(mode := target.lstat().st_mode):
            return stat.S_IMODE(mode)
    return 0o666 & ~umask


def _link(staged: Path, target: Path) -> None:
    """Unlike a rename, a link fails when the name is taken."""
    try:
        os.link(staged, target)
    except OSError as error:
        if os.path.lexists(target):
            raise changed_meanwhile(target) from None
        if error.errno not in _NO_HARD_LINKS:
            raise
        os.rename(staged, target)
