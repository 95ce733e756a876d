"""What an agent's session has been told. It is on disk, so either route knows it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

import msgspec
from msgspec import Struct

from strauss_kb.core.disk.cache import Cache
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.drift.snapshot import DriftSnapshot, FailingPlace
from strauss_kb.errors import KbError

_WAIT_SECONDS = 0.5


class SessionMemory(Struct):
    """Small, since every edit reads it."""

    shown: dict[str, bytes] = {}  # a record, and the version of it that was shown
    drifted: dict[str, frozenset[FailingPlace]] = {}  # by base, the drift that is already known
    notices: set[str] = set()


class SessionRecords(Struct):
    """Each base's records when the session last looked at all of them."""

    bases: dict[str, DriftSnapshot] | None = None


T = TypeVar("T", SessionMemory, SessionRecords)


@contextmanager
def remembered(cache: Cache, session: str | None, kind: type[T]) -> Iterator[T]:
    """Saved if the block changed it. With no session, or no disk, things are merely said again."""
    if not session:
        yield kind()
        return
    key = f"{session}\0{kind.__name__}"
    with ExitStack() as held:
        with suppress(OSError, KbError):  # an agent's parallel tool calls share this memory
            held.enter_context(locked(cache.path("sessions", key).parent, wait=_WAIT_SECONDS))
        memory = cache.load("sessions", key, kind) or kind()
        before = msgspec.msgpack.encode(memory)
        yield memory
        if msgspec.msgpack.encode(memory) != before:
            cache.save("sessions", key, memory)
