"""Owning the socket's path: at most one daemon holds it, and a dead one holds nothing."""

import fcntl
import os
import socket
import stat
from contextlib import ExitStack, suppress
from typing import Self

from strauss_kb_clients.address import prepare_folder


class Taken(Exception):
    """Another daemon holds the path."""


class Endpoint:
    """The right to listen at `path`, held by a kernel lock on a file beside it."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._held = ExitStack()

    def __enter__(self) -> Self:
        prepare_folder(self.path)
        # The file is never removed: two daemons could then each lock a file of that name.
        lock = os.open(f"{self.path}.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        self._held.callback(os.close, lock)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.withdraw()
            raise Taken from None
        return self

    def __exit__(self, *_: object) -> None:
        self.withdraw()

    def listen(self) -> socket.socket:
        with suppress(FileNotFoundError):
            if not stat.S_ISSOCK(os.lstat(self.path).st_mode):
                raise OSError("something that is not a socket is there")
            os.unlink(self.path)  # we hold the lock, so its daemon is dead
        listener = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        listener.bind(self.path)
        self._held.callback(self._unlink, os.lstat(self.path))
        os.chmod(self.path, 0o600)
        listener.listen(socket.SOMAXCONN)
        return listener

    def withdraw(self) -> None:
        """Remove the socket, then drop the lock. A successor can start while we finish."""
        self._held.close()

    def _unlink(self, ours: os.stat_result) -> None:
        # If the folder was deleted under us, the socket there now is another daemon's.
        with suppress(FileNotFoundError):
            if os.path.samestat(ours, os.lstat(self.path)):
                os.unlink(self.path)
