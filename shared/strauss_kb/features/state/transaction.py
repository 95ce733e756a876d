"""Changing state: every rule is checked here, under one lock, before anything is written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from strauss_kb.core.disk import publish
from strauss_kb.core.disk.files import is_inside
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.format.shapes import plain
from strauss_kb.core.format.text import counted, headline
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.errors import KbError
from strauss_kb.features.state import derived, roadmaps, storage, work
from strauss_kb.features.state.circles import Circles
from strauss_kb.features.state.kinds import Kind
from strauss_kb.features.state.reader import Entity, StateReader
from strauss_kb.features.state.references import Records, loose_ends, references
from strauss_kb.features.state.schema import checker
from strauss_kb.features.state.storage import Data

_MAX_VIOLATIONS_NAMED = 5

Notice = Callable[[str], None]


class StateTransaction:
    def __init__(self, reader: StateReader, actor: str, records: Records, notice: Notice) -> None:
        self.reader, self.actor, self._records, self._notice = reader, actor, records, notice
        self.at = timestamp(datetime.now(UTC))
        self.files: dict[str, publish.FileUpdate] = {}
        self._written: list[tuple[Entity | None, Entity]] = []
        self._checkers: dict[str, Callable[[Data], list[str]]] = {}

    def put(self, kind: Kind, id_: str | None, data: Data, body: str | None = None) -> Entity:
        """Create or replace an entity, which must be free of faults."""
        return self._put(kind, id_, data, body, [])

    def amend(
        self,
        old: Entity,
        data: Data,
        body: str | None = None,
        *,
        releasing: bool = False,
        force: bool = False,
    ) -> Entity:
        """Change some fields. Faults that were there may stay, or none could be mended alone."""
        faults = self._faults(old)
        return self._put(old.kind, old.id, data, body, faults, releasing=releasing, force=force)

    def recompute(self, old: Entity) -> tuple[Entity, list[str]]:
        """The entity with its derived fields up to date, and the fields that this changed."""
        kind, sources = old.kind, {"derived_from": derived.RULES[old.kind.name].sources}
        fields = derived.recomputed(self.reader, old) or {}
        # A write-once file is not superseded only to gain the annotation.
        compared = fields if kind.write_once else fields | sources
        changed = [key for key, value in compared.items() if old.data.get(key) != value]
        if not changed:
            return old, []
        absent = [key for key, value in fields.items() if value is None]
        data = {k: v for k, v in (old.data | fields | sources).items() if k not in absent}
        id_, stamp = old.id, {"at": self.at, "by": self.actor}
        if kind.write_once:
            id_, data = f"{old.id}.{uuid4().hex[:6]}", data | stamp | {"supersedes": old.id}
        elif kind.name == "whereami":
            data["last_updated"] = stamp
        elif roadmaps.ROWS in changed:
            data["last_event"] = roadmaps.last_event(self.reader, old.data, data) | stamp
        return self.put(kind, id_, data, old.body or None), changed

    def refresh_views(self) -> None:
        """A merge, or a person who settles one, can leave a view behind its JSON."""
        for kind in self.reader.kinds.values():
            for entity in self.reader.standing(kind) if kind.view else ():
                path = (kind.view or "").replace("{id}", entity.id)
                if path not in self.files and storage.is_view(self.reader.read(path) or b""):
                    self.write(path, storage.view(entity.id, entity.data))

    def name_loose_ends(self) -> None:
        """Only those that this change added, once all its files are known."""
        for old, new in self._written:
            known = set(loose_ends(self.reader, old)) if old else set()
            for note in loose_ends(self.reader, new, self.files):
                if note not in known:
                    self._notice(f"{new.path}: {note}")

    def keep_derived_current(self) -> None:
        """Once it is derived, a file moves with its sources. Its faults hold up no other work."""
        written = filter(None, map(self.reader.kind_at, self.files))
        names = sorted({name for kind, _ in written for name in derived.followers(kind)})
        if not names:
            return
        self.reader = StateReader(
            self.reader.root, {path: each.after for path, each in self.files.items()}
        )
        for entities, unreadable in map(self.reader.scan, map(self.reader.kind, names)):
            for each in unreadable:
                self._notice(f"left as it is: {each}")
            for entity in (each for each in entities if "derived_from" in each.data):
                planned = dict(self.files)
                try:
                    self.recompute(entity)
                except (KbError, OSError) as error:
                    self.files = planned
                    self._notice(f"{entity.id} was left as it is: {error}")

    def _put(
        self,
        kind: Kind,
        id_: str | None,
        data: Data,
        body: str | None,
        old_faults: list[str],
        *,
        releasing: bool = False,
        force: bool = False,
    ) -> Entity:
        if not kind.path:
            raise KbError("refused", f"a {kind.name} is computed from markers; use `state fire`")
        id_, old = kind.checked_id(id_), self.reader.find(kind, id_)
        in_place = old and kind.shape != "rendered"
        path = old.path if old and in_place else kind.path.replace("{id}", id_)
        if self.reader.kind_at(path) is None:
            raise KbError("invalid-input", f"{path} would not be read as state; choose another id")
        new = Entity(kind, id_, path, self._completed(kind, id_, plain(data), old), body or "")
        try:
            storage.check_depth(new.data)
            self._check_content(old, new, old_faults)
            self._check_status(old, new, releasing=releasing, force=force)
            raw = storage.encode(kind, new.data, body, self.reader.read(path))
            written = Entity(kind, id_, path, *storage.decode(kind, id_, path, raw))
        except ParseError as error:
            raise KbError("invalid-input", f"{path} was not written: {error.cause}") from None
        self.write(path, raw)
        self._written.append((old, written))
        if kind.view:
            self._render(written, kind.view.replace("{id}", id_))
        return written

    def write(self, path: str, data: bytes) -> None:
        file = self.reader.root / path
        if file.is_symlink() or not is_inside(file, self.reader.root):
            raise KbError("refused", f"{path} is a symlink, or lies behind one; make it a file")
        before = self.files[path].before if path in self.files else self.reader.read(path)
        self.files[path] = publish.FileUpdate(before, data)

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
        return data | derived.computed(self.reader, kind, id_, data)

    def _faults(self, entity: Entity) -> list[str]:
        found = references(self.reader, entity, self._records, self.files)
        dangling = [f"references: {each.problem}" for each in found if each.problem]
        kind = entity.kind
        if kind.name not in self._checkers:
            self._checkers[kind.name] = checker(self.reader, kind)
        circles = Circles(self.reader, kind).faults(entity)
        return [*self._checkers[kind.name](entity.data), *dangling, *circles]

    def _check_content(self, old: Entity | None, new: Entity, old_faults: list[str]) -> None:
        kind, reader = new.kind, self.reader
        if kind.write_once and old:
            raise KbError(
                "conflict",
                f'{new.path} is write-once; put a new {kind.name} with "supersedes": "{new.id}"',
            )
        if new.body and kind.shape != "markdown":
            raise KbError("invalid-input", f"{new.path}: a {kind.name} has no body")
        faults = self._faults(new)
        if added := [each for each in faults if each not in old_faults]:
            raise KbError(
                "invalid-input", f"{new.path}: {'; '.join(added[:_MAX_VIOLATIONS_NAMED])}"
            )
        if faults:
            count = counted(len(faults), "earlier fault")
            self._notice(f"{new.path} still has {count}; see `strauss-kb state validate`")
        for corrected in new.names("supersedes") if kind.write_once else ():
            reader.get(kind, corrected)

    def _check_status(
        self, old: Entity | None, new: Entity, *, releasing: bool, force: bool
    ) -> None:
        if old and not releasing:
            self.check_move(old, new.status)
        claimed = new.kind.lifecycle and new.kind.lifecycle.claimed
        if not claimed or (old and old.status == new.status):
            return
        if new.status == claimed:
            self._check_ready(new)
        elif old and old.status == claimed and not force:
            holder = old.data.get("claimed_by") or self.actor
            if holder != self.actor:
                verb = "release" if releasing else "transition"
                problem = f"{old.id} is claimed by {holder}, and you are {self.actor}"
                raise KbError("conflict", f"{problem}; `state {verb} --force` overrides that")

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
        if why := work.blocker(entity):
            lift = f"state set {entity.kind.name} {entity.id} {work.BLOCKED} null"
            raise KbError("refused", f"{entity.id} is blocked: {headline(why)}; `{lift}` lifts it")
        if gates := derived.unmet_gates(self.reader, entity):
            fire = f"state fire {gates[0]} --step {entity.id}"
            raise KbError("refused", f"{entity.id} waits on the gates {', '.join(gates)}; `{fire}`")
        for id_ in entity.names("depends_on"):
            needed = self.reader.find(entity.kind, id_)
            if not needed or not work.is_done(needed):
                standing = f"is {needed.status}" if needed else "does not exist"
                raise KbError("refused", f"{entity.id} depends on {id_}, which {standing}")

    def _render(self, entity: Entity, path: str) -> None:
        there = self.reader.read(path)
        kept = any(planned.after == there for planned in self.files.values())
        if there is not None and not storage.is_view(there) and not kept:
            migrate = f"`strauss-kb state migrate {entity.kind.name}`"
            raise KbError("refused", f"{path} was written by hand; run {migrate}, or move it away")
        self.write(path, storage.view(entity.id, entity.data))


@contextmanager
def changing(
    root: Path, actor: str, umask: int, records: Records, notice: Notice
) -> Iterator[StateTransaction]:
    with locked(root):
        change = StateTransaction(StateReader(root), actor, records, notice)
        yield change
        change.name_loose_ends()
        change.keep_derived_current()
        files = {
            root / path: each for path, each in change.files.items() if each.before != each.after
        }
        publish.publish(files, umask)
