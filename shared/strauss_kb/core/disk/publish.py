"""The one way a file is written: beside its target, synced, then moved into place whole."""

import errno
import os
import re
import signal
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from strauss_kb.core.disk.errand import current_errand
from strauss_kb.core.disk.files import describe, make_directory, read_regular, sync_directory
from strauss_kb.errors import KbError

# Also matches the TypeScript tool's `<file>.<pid>.tmp`.
STAGING_NAME = re.compile(r"\.?(.+\.md|\.gitattributes)\.[0-9a-f]+\.tmp")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)


class FileUpdate(NamedTuple):
    """What a file must hold now, and what it is to hold. None stands for no file."""

    before: bytes | None
    after: bytes | None


class _Staging:
    """The files of one write that lie beside their targets."""

    def __init__(self, umask: int) -> None:
        self._umask = umask
        self._paths: list[Path] = []

    def add(self, target: Path, data: bytes | list[bytes], *, sync: bool) -> Path:
        path = target.with_name(f".{target.name}.{os.urandom(6).hex()}.tmp")
        try:
            with open(path, "xb") as file:
                self._paths.append(path)
                with suppress(PermissionError):  # FAT and some shares have no modes
                    os.fchmod(file.fileno(), _mode_for(target, self._umask))
                file.writelines(data if isinstance(data, list) else [data])
                file.flush()
                if sync:
                    os.fsync(file.fileno())
        except OSError as error:
            raise OSError(error.errno, error.strerror, target) from None
        return path

    def remove(self) -> None:
        for path in self._paths:
            with suppress(OSError):
                os.unlink(path)


@contextmanager
def stop_signals_held() -> Iterator[None]:
    """Ctrl-C, or a hook's timeout, then ends the process after the write and not inside it.

    This is also the last moment at which the request can be dropped.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    try:
        current_errand().begin_publishing()
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def published(
    changes: Mapping[Path, FileUpdate], umask: int, commit: Callable[[], None]
) -> Iterator[None]:
    """Make every change, then `commit`. If either fails, every file is put back.

    The block is for what follows a commit. A staging file for each change outlives it, so a crash
    anywhere leaves a trace. A stop signal waits until the block has ended.
    """
    with stop_signals_held():
        staging = _Staging(umask)
        _change_all(changes, staging, commit)
        yield
        staging.remove()


def publish(changes: Mapping[Path, FileUpdate], umask: int) -> None:
    """The same where there is nothing to commit. Missing folders are made."""
    with stop_signals_held():
        for folder in {path.parent for path in changes}:
            make_directory(folder, umask)
        with published(changes, umask, commit=lambda: None):
            pass


def _change_all(
    changes: Mapping[Path, FileUpdate], staging: _Staging, commit: Callable[[], None]
) -> None:
    done: dict[Path, Path | None] = {}  # each changed file, and the copy of what it held
    try:
        staged = {
            path: [
                None if data is None else staging.add(path, data, sync=sync)
                for data, sync in ((before, False), (after, True))
            ]
            for path, (before, after) in changes.items()
        }
        for path, (old, new) in staged.items():
            if old is None and new:
                _link(new, path, staging)
            elif old:
                if read_regular(path) != changes[path].before:
                    raise ChangedMeanwhile(path)
                os.replace(new, path) if new else os.unlink(path)
            done[path] = old
        for directory in {path.parent for path in changes}:
            sync_directory(directory)
        commit()
    except Exception:
        _put_back(done)
        staging.remove()
        raise


def replace_file(path: Path, data: bytes | list[bytes], umask: int, *, sync: bool = True) -> None:
    """For a single file, where the last writer may win."""
    make_directory(path.parent, umask)
    staging = _Staging(umask)
    with stop_signals_held():
        try:
            os.replace(staging.add(path, data, sync=sync), path)
        finally:
            staging.remove()
    if sync:
        sync_directory(path.parent)


class ChangedMeanwhile(KbError):
    def __init__(self, path: Path) -> None:
        problem = f"{path.name} changed during the write; nothing was done, try again"
        super().__init__("conflict", problem)


def _put_back(done: Mapping[Path, Path | None]) -> None:
    try:
        for path, old in reversed([*done.items()]):
            if old is None:
                path.unlink(missing_ok=True)
                continue
            # Synced only now, to spare the writes that succeed. A full disk may refuse even this.
            with suppress(OSError), open(old, "rb") as file:
                os.fsync(file.fileno())
            os.replace(old, path)
    except OSError as error:
        raise KbError(
            "io",
            f"the write failed and is half done, as it could not be undone ({describe(error)}); "
            "mend that, then run `strauss-kb validate`",
        ) from error


def _mode_for(target: Path, umask: int) -> int:
    with suppress(FileNotFoundError):
        if stat.S_ISREG(mode := target.lstat().st_mode):
            return stat.S_IMODE(mode)
    return 0o666 & ~umask


def _link(staged: Path, target: Path, staging: _Staging) -> None:
    """Unlike a rename, a link fails when the name is taken."""
    try:
        os.link(staged, target)
    except OSError as error:
        if os.path.lexists(target):
            raise ChangedMeanwhile(target) from None
        if error.errno not in _NO_HARD_LINKS:
            raise
        staging.add(target, b"", sync=False)  # the rename takes the other trace away
        os.rename(staged, target)
