"""Changing state: every rule is checked here, under one lock, before anything is written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from strauss_kb.disk import publish
from strauss_kb.disk.files import is_inside, make_directory
from strauss_kb.disk.lock import locked
from strauss_kb.errors import KbError
from strauss_kb.format.shapes import plain
from strauss_kb.format.times import timestamp
from strauss_kb.format.yaml_text import ParseError
from strauss_kb.state import derived, storage
from strauss_kb.state.catalog import Kind
from strauss_kb.state.references import Records, references
from strauss_kb.state.schema import checker
from strauss_kb.state.spine import Entity, Spine
from strauss_kb.state.storage import Data

_FINISHED = ("completed", "done", "resolved", "merged")
_MAX_VIOLATIONS_NAMED = 5


class Change:
    def __init__(self, spine: Spine, actor: str, records: Records) -> None:
        self.spine, self.actor, self._records = spine, actor, records
        self.at = timestamp(datetime.now(UTC))
        self.files: dict[str, publish.Change] = {}

    def put(
        self,
        kind: Kind,
        id_: str | None,
        data: Data,
        body: str | None = None,
        *,
        releasing: bool = False,
    ) -> Entity:
        if not kind.path:
            raise KbError("refused", f"a {kind.name} is computed from markers; use `state fire`")
        id_, old = kind.checked_id(id_), self.spine.find(kind, id_)
        in_place = old and kind.shape != "rendered"
        path = old.path if old and in_place else kind.path.replace("{id}", id_)
        if self.spine.kind_at(path) is None:
            raise KbError("invalid-input", f"{path} would not be read as state; choose another id")
        new = Entity(kind, id_, path, self._completed(kind, id_, plain(data), old), body or "")
        try:
            storage.check_depth(new.data)
            self._check(old, new, releasing)
            raw = storage.encode(kind, new.data, body, self.spine.read(path))
            written = Entity(kind, id_, path, *storage.decode(kind, id_, path, raw))
        except ParseError as error:
            raise KbError("invalid-input", f"{path} was not written: {error.cause}") from None
        self.write(path, raw)
        if kind.view:
            self._render(written, kind.view.replace("{id}", id_))
        return written

    def write(self, path: str, data: bytes) -> None:
        file = self.spine.root / path
        if file.is_symlink() or not is_inside(file, self.spine.root):
            raise KbError("refused", f"{path} is a symlink, or lies behind one; make it a file")
        before = self.files[path].before if path in self.files else self.spine.read(path)
        self.files[path] = publish.Change(before, data)

    def _completed(self, kind: Kind, id_: str, data: Data, old: Entity | None) -> Data:
        """With what a writer need not say: the status, a standing claim, who and when."""
        if kind.lifecycle and not data.get("status"):
            data["status"] = old.status if old else kind.lifecycle.initial
        if kind.lifecycle and kind.lifecycle.claimed:
            was_claimed = old and old.status == kind.lifecycle.claimed
            if data["status"] == kind.lifecycle.claimed and not was_claimed:
                data = {
                    **data,
                    "claimed_by": data.get("claimed_by") or self.actor,
                    "claimed_at": self.at,
                }
            elif data["status"] == kind.lifecycle.initial:
                data = {k: v for k, v in data.items() if k not in ("claimed_by", "claimed_at")}
            elif old:
                data = data | {
                    k: old.data[k] for k in ("claimed_by", "claimed_at") if k in old.data
                }
        if kind.write_once:
            data = data | {"at": data.get("at", self.at), "by": data.get("by", self.actor)}
        return data | derived.computed(self.spine, kind, id_, data)

    def _check(self, old: Entity | None, new: Entity, releasing: bool) -> None:
        kind, spine = new.kind, self.spine
        if kind.write_once and old:
            raise KbError(
                "conflict",
                f'{new.path} is write-once; put a new {kind.name} with "supersedes": "{new.id}"',
            )
        if new.body and kind.shape != "markdown":
            raise KbError("invalid-input", f"{new.path}: a {kind.name} has no body")
        dangling = [
            r.problem for r in references(spine, new, self._records, self.files) if r.problem
        ]
        faults = checker(spine, kind)(new.data) or [f"references: {each}" for each in dangling]
        if faults:
            raise KbError(
                "invalid-input", f"{new.path}: {'; '.join(faults[:_MAX_VIOLATIONS_NAMED])}"
            )
        for corrected in new.names("supersedes") if kind.write_once else ():
            spine.get(kind, corrected)
        if old and not releasing:
            self.check_move(old, new.status)
        claimed = kind.lifecycle and kind.lifecycle.claimed
        if claimed and new.status == claimed and (old is None or old.status != claimed):
            self._check_ready(new)

    def check_move(self, old: Entity, status: str | None) -> None:
        """From a status that the lifecycle does not know, as untidy files have, any move mends."""
        lifecycle = old.kind.lifecycle
        if not lifecycle or status == old.status or old.status not in lifecycle.statuses:
            return
        if (old.status, status) == (lifecycle.claimed, lifecycle.initial):
            raise KbError("refused", f"{old.id} is claimed; `state release` gives it back")
        allowed = lifecycle.moves.get(old.status, ())
        if status not in allowed:
            instead = f"it can go to {', '.join(allowed)}" if allowed else "that status is final"
            problem = f"{old.path}: status cannot go from {old.status} to {status}; {instead}"
            raise KbError("refused", problem)

    def _check_ready(self, entity: Entity) -> None:
        if gates := derived.unmet_gates(self.spine, entity):
            fire = f"state fire {gates[0]} --step {entity.id}"
            raise KbError("refused", f"{entity.id} waits on the gates {', '.join(gates)}; `{fire}`")
        for id_ in entity.names("depends_on"):
            if (status := self.spine.get(entity.kind, id_).status) not in _FINISHED:
                raise KbError("refused", f"{entity.id} depends on {id_}, which is {status}")

    def _render(self, entity: Entity, path: str) -> None:
        there = self.spine.read(path)
        kept = any(planned.after == there for planned in self.files.values())
        if there is not None and not storage.is_view(there) and not kept:
            migrate = f"`strauss-kb state migrate {entity.kind.name}`"
            raise KbError("refused", f"{path} was written by hand; run {migrate}, or move it away")
        self.write(path, storage.view(entity.id, entity.data))


@contextmanager
def changing(root: Path, actor: str, umask: int, records: Records) -> Iterator[Change]:
    with locked(root):
        change = Change(Spine(root), actor, records)
        yield change
        files = {
            root / path: each for path, each in change.files.items() if each.before != each.after
        }
        for folder in {Path(os.path.dirname(path)) for path in files}:
            make_directory(folder, umask)
        with publish.published(files, umask, commit=lambda: None):
            pass
