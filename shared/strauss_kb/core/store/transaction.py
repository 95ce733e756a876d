"""Changing a base: plan under its lock, then publish every file and log line, or none."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from strauss_kb.core.disk.files import describe, make_directory, read_regular
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.disk.publish import ChangedMeanwhile, FileUpdate, published, stop_signals_held
from strauss_kb.core.format.compose import MAX_SLUG
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.log import LogEntry, encode_log
from strauss_kb.core.format.record import Record, digest_of
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.store import owned
from strauss_kb.core.store.base import Base
from strauss_kb.core.store.entries import read_record_file
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.errors import KbError


def read_draft(snapshot: Snapshot, record: Record) -> Draft:
    """The record with the bytes it was read from."""
    path = snapshot.path / f"{record.id}.md"
    data = read_record_file(snapshot.path, path.name, path.lstat())
    if digest_of(data) != record.digest:
        raise ChangedMeanwhile(path)
    return Draft(record, data)


class Transaction:
    def __init__(self, snapshot: Snapshot, actor: str) -> None:
        self.snapshot = snapshot
        self.actor = actor
        self.at = timestamp(datetime.now(UTC))
        self.changes: dict[Path, FileUpdate] = {}
        self.entries: list[LogEntry] = []
        self._drafts: dict[str, Draft] = {}

    def record(self, concept_id: str) -> Record:
        """As this transaction will leave it."""
        draft = self._drafts.get(concept_id)
        return draft.record if draft else self.snapshot.record(concept_id)

    def has_record(self, concept_id: str) -> bool:
        return concept_id in self._drafts or concept_id in self.snapshot.graph.records

    def holds(self, concept_id: str) -> bool:
        """Whether the id is taken, even by a file that cannot be read."""
        return concept_id in self._drafts or os.path.lexists(self._path(concept_id))

    def free_slug(self, type_name: str, slug: str) -> str:
        """The slug itself, or else the first of slug-2, slug-3 and so on that is not taken."""
        free, number = slug, 1
        while self.holds(f"{type_name}.{free}"):
            number += 1
            suffix = f"-{number}"
            free = slug[: MAX_SLUG - len(suffix)].rstrip("-") + suffix
        return free

    def create(self, draft: Draft, *, overwrite: bool = False) -> None:
        concept_id = draft.record.id
        if self.holds(concept_id) and not overwrite:
            raise KbError(
                "conflict",
                f"{concept_id} already exists; choose another slug (--slug), and name the old "
                "record in supersedes (--supersedes) if the new one replaces it",
            )
        path = self._path(concept_id)
        self._plan(draft, read_regular(path) if os.path.lexists(path) else None)
        self.log("overwrite" if overwrite else "write", concept_id)

    def revise(
        self,
        concept_id: str,
        changes: Mapping[str, object],
        *,
        drop: Iterable[str] = (),
        append: Iterable[str] = (),
    ) -> None:
        current = self._current(concept_id)
        self._plan(current.revised(changes, drop=drop, append=append), current.data)

    def delete(self, concept_id: str) -> None:
        self.changes[self._path(concept_id)] = FileUpdate(self._current(concept_id).data, None)

    def log(self, operation: str, concept_id: str, **details: Any) -> None:
        self.entries.append(LogEntry(self.at, self.actor, operation, concept_id, **details))

    def _current(self, concept_id: str) -> Draft:
        record = self.record(concept_id)
        if self._path(concept_id).is_symlink():
            raise KbError("refused", f"{concept_id}.md is a symlink; make it a regular file")
        return self._drafts.get(concept_id) or read_draft(self.snapshot, record)

    def _plan(self, draft: Draft, on_disk: bytes | None) -> None:
        path = self._path(draft.record.id)
        before = self.changes[path].before if path in self.changes else on_disk
        self.changes[path] = FileUpdate(before, draft.data)
        self._drafts[draft.record.id] = draft

    def _path(self, concept_id: str) -> Path:
        return self.snapshot.path / f"{concept_id}.md"


@contextmanager
def transaction(
    base: Base,
    actor: str,
    umask: int,
    notice: Callable[[str], None],
    head: Callable[[], str | None] = lambda: None,
    *,
    create: bool = False,
) -> Iterator[Transaction]:
    """Commits when the block ends without an error."""
    if create:
        make_directory(base.path, umask)
    if not base.snapshot().exists:  # also does the slow first read before the lock is taken
        yield Transaction(base.latest, actor)
        return
    with locked(base.path):
        plan = Transaction(base.snapshot(), actor)
        try:
            yield plan
        except ChangedMeanwhile:
            base.distrust_watch()
            raise
        if plan.entries:
            log = owned.log_file_for(base.path, head, plan.at[:10])
            with (
                stop_signals_held(),  # from before the log is opened
                owned.appending(log, umask) as append,
                published(plan.changes, umask, lambda: append(encode_log(plan.entries))),
            ):
                refresh_generated(base, umask, notice)
            while timestamp(datetime.now(UTC)) == plan.at:
                time.sleep(0.0005)  # readers merge identical log lines, so ours must differ


def refresh_generated(base: Base, umask: int, notice: Callable[[str], None]) -> None:
    """These can be made again at any time, so failing to write one fails nothing else."""
    steps: tuple[Callable[[], None], ...] = (
        lambda: owned.declare_attributes(base.path, umask),
        lambda: owned.write_index(base.path, base.index_parts(), umask),
    )
    for step in steps:
        try:
            step()
        except OSError as error:
            notice(f"not updated: {describe(error)}")
