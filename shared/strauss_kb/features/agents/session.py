"""What an agent's session has been told. It is on disk, so either route knows it."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from strauss_kb.core.disk.cache import Cache
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.drift.snapshot import DriftSnapshot, FailingPlace
from strauss_kb.core.git.reflog import Position
from strauss_kb.errors import KbError

_WAIT_SECONDS = 1.4  # about the longest that another hook holds it
MAIN = ""  # the agent that is no sub-agent


class SessionMemory(Struct):
    """One agent's. Small, since every edit reads it."""

    shown: dict[str, bytes] = {}  # a record, and the version of it that was shown
    rules_shown: set[str] = set()  # which a compaction does not take back
    notices: set[str] = set()
    lacks_context: bool = False
    records: dict[str, bytes] = {}  # by base, a mark of what `SessionRecords` holds


class Drift(Struct):
    place: FailingPlace
    stamp: str
    code: str  # a digest of what is there now
    by: str | None = None  # the agent whose doing it is, if any
    is_known: bool = False  # to the main agent

    @property
    def change(self) -> tuple[str, ...]:
        return self.place.concept_id, self.place.label, self.stamp, self.code


class Ledger(Struct):
    """One base's drift, as the session last saw it."""

    workspace: str
    looked: int  # when at all of it, in nanoseconds
    head: Position
    waiting: dict[str, int]  # files that it has not judged, since when
    is_partial: bool = False  # it ran out of time
    marks: list[bytes | None] = []  # of the parts of the files, each of which is judged or waits
    drift: list[Drift] = []
    excused: set[tuple[str, ...]] = set()  # changes that came from elsewhere, and may come again
    owned: dict[tuple[str, ...], str] = {}  # changes made here, which git may take and bring back
    stopped_for: set[tuple[str, ...]] = set()
    # By the file that is being edited: the ids and anchors whose code has moved there unchanged.
    intact: dict[str, set[tuple[str, str]]] = {}


class SessionDrift(Struct):
    """Shared by an agent and its sub-agents."""

    began: int = field(default_factory=time.time_ns)
    ledgers: dict[str, Ledger] = {}


class SessionRecords(Struct):
    """Each base's records when the session last looked at all of them."""

    bases: dict[str, DriftSnapshot] | None = None


T = TypeVar("T", SessionMemory, SessionRecords, SessionDrift)


@contextmanager
def remembered(cache: Cache, session: str | None, kind: type[T]) -> Iterator[T]:
    """Saved if the block changed it. With no session, or no disk, things are merely said again."""
    if not session:
        yield kind()
        return
    key = f"{session}\0{kind.__name__}"
    with ExitStack() as held:
        with suppress(OSError, KbError):  # an agent's parallel tool calls share this memory
            lock = cache.folder / "locks" / cache.path("sessions", key).name[:2]
            for folder in () if os.path.isdir(lock) else (cache.folder, lock.parent, lock):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            held.enter_context(locked(lock, wait=_WAIT_SECONDS))
        saved = cache.load("sessions", key, kind)
        before, memory = saved and msgspec.msgpack.encode(saved), saved or kind()
        yield memory
        if msgspec.msgpack.encode(memory) != before:
            cache.save("sessions", key, memory)
