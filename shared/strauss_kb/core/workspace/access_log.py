"""A private, bounded note of what reads returned. It is on for as long as its folder exists."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from strauss_kb.caller import Caller
from strauss_kb.core.disk.files import open_regular, read_regular
from strauss_kb.core.workspace.root import home

MAX_BYTES = 4 * 1024 * 1024  # of each of two files: the one being written, and the one before
MAX_QUERY_KEPT = 200


class Access(Struct, omit_defaults=True):
    at: str
    base: str
    ids: list[str] = []
    missed: str | None = None  # a query that found nothing


class AccessLog:
    def __init__(self, caller: Caller) -> None:
        state = caller.env.get("XDG_STATE_HOME", "")
        state = state if os.path.isabs(state) else f"{home(caller)}/.local/state"
        self.folder = f"{state}/strauss-kb/usage"
        self._newer, self._older = f"{self.folder}/access.jsonl", f"{self.folder}/access.1.jsonl"

    @property
    def enabled(self) -> bool:
        return os.path.isdir(self.folder)

    def enable(self) -> None:
        os.makedirs(self.folder, mode=0o700, exist_ok=True)

    def disable(self) -> None:
        import shutil

        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def add(self, access: Callable[[], Access]) -> None:
        """No lock and no sync: a lost line matters less than a slow or failed read."""
        with suppress(OSError, UnicodeError):
            fd = open_regular(self._newer, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            try:
                os.write(fd, msgspec.json.encode(access()) + b"\n")
                if os.fstat(fd).st_size > MAX_BYTES:
                    os.replace(self._newer, self._older)
            finally:
                os.close(fd)

    def entries(self) -> Iterator[Access]:
        """Oldest first."""
        for path in (self._older, self._newer):
            with suppress(FileNotFoundError):
                for line in read_regular(path).splitlines():
                    with suppress(ValueError):  # a line torn by a full disk
                        yield msgspec.json.decode(line, type=Access)
