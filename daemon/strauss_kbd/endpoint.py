"""Owning the socket's path: at most one daemon holds it, and a dead one holds nothing."""

import os
import socket
import stat
from contextlib import ExitStack, suppress
from typing import Self

from strauss_kb_clients.address import bind, connect
from strauss_kb_clients.launch import Taken, claim

FIRST_ACTIVATED_FD = 3


class Endpoint:
    """The right to listen at `path`, held by a kernel lock that our starter may have taken."""

    activated = False

    def __init__(self, path: str, lock: int | None = None) -> None:
        self.path = path
        self._lock = lock
        self._held = ExitStack()

    def __enter__(self) -> Self:
        lock = claim(self.path) if self._lock is None else self._lock
        os.set_inheritable(lock, False)
        self._held.callback(os.close, lock)
        return self

    def __exit__(self, *_: object) -> None:
        self.withdraw()

    def listen(self) -> socket.socket:
        self._clear_dead_socket()
        listener = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        bind(listener, self.path)
        self._file = os.lstat(self.path)
        self._held.callback(self._unlink)
        os.chmod(self.path, 0o600)
        listener.listen(socket.SOMAXCONN)
        return listener

    def is_reachable(self) -> bool:
        """Whether the path still leads to us, and not to nothing or to another daemon."""
        try:
            return os.path.samestat(self._file, os.lstat(self.path))
        except OSError:
            return False

    def withdraw(self) -> None:
        """Remove the socket, then drop the lock. A successor can start while we finish."""
        self._held.close()

    def _clear_dead_socket(self) -> None:
        with suppress(FileNotFoundError), socket.socket(socket.AF_UNIX) as probe:
            if not stat.S_ISSOCK(os.lstat(self.path).st_mode):
                raise OSError("something that is not a socket is there")
            probe.setblocking(False)
            try:
                connect(probe, self.path)
            except ConnectionRefusedError:
                os.unlink(self.path)
            else:  # systemd listens without taking the lock
                raise Taken

    def _unlink(self) -> None:
        if self.is_reachable():
            with suppress(FileNotFoundError):
                os.unlink(self.path)


class ActivatedEndpoint(Endpoint):
    """A socket that systemd made, and goes on listening at after we exit. We only borrow it."""

    activated = True

    def __init__(self) -> None:
        self._listener = socket.socket(fileno=FIRST_ACTIVATED_FD)
        self._listener.set_inheritable(False)
        if (self._listener.family, self._listener.type) != (socket.AF_UNIX, socket.SOCK_STREAM):
            raise OSError("systemd must pass a Unix stream socket")
        super().__init__(os.fsdecode(self._listener.getsockname()))

    def __enter__(self) -> Self:
        return self

    def listen(self) -> socket.socket:
        self._file = os.lstat(self.path)
        return self._listener
