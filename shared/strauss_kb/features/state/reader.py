"""Reading a workspace's state. Nothing is kept between requests, so nothing can be stale."""

import os
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from strauss_kb.core.disk.files import is_inside, printable, read_inside
from strauss_kb.core.format import document, shapes
from strauss_kb.core.format.times import in_time_order
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.core.store.snapshot import Unreadable
from strauss_kb.errors import KbError, did_you_mean
from strauss_kb.features.state import storage
from strauss_kb.features.state.kinds import SETTINGS, Kind, Settings, kinds_of

_MISNAMED = "its name is not an id; rename it with letters, digits and ._+@- only"


class Entity(NamedTuple):
    kind: Kind
    id: str
    path: str
    data: dict[str, Any]
    body: str = ""

    @property
    def status(self) -> str | None:
        lifecycle = self.kind.lifecycle
        status = self.data.get("status") or (lifecycle and lifecycle.initial)
        return str(status) if status else None

    def names(self, key: str) -> list[str]:
        """A field that lists names, however it was typed."""
        value = self.data.get(key) or []
        return [str(each) for each in (value if isinstance(value, list) else [value])]


class Scan(NamedTuple):
    entities: list[Entity]
    unreadable: list[Unreadable]


class StateReader:
    def __init__(self, root: Path, planned: Mapping[str, bytes | None] | None = None) -> None:
        """`planned` holds files that are about to be written, and are read as if they were."""
        self.root, self._planned = root, planned or {}
        self._scans: dict[str, Scan] = {}

    @cached_property
    def enabled(self) -> bool:
        return os.path.lexists(self.root / SETTINGS)

    @cached_property
    def settings(self) -> Settings:
        return shapes.convert(self.json_at(SETTINGS) if self.enabled else {}, Settings, SETTINGS)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return kinds_of(self.settings)

    def kind(self, name: str) -> Kind:
        if name not in self.kinds:
            hint = did_you_mean(name, self.kinds) or " `strauss-kb state kinds` lists them."
            raise KbError("invalid-input", f"no kind of state is called {name[:80]!r}.{hint}")
        return self.kinds[name]

    def kind_at(self, path: str) -> tuple[Kind, str] | None:
        """What a file would hold. A view is not counted."""
        for kind in self.kinds.values():
            for place in filter(None, (kind.path, *kind.also)):
                if id_ := kind.id_at(place, path):
                    return kind, id_
        return None

    def view_at(self, path: str) -> Kind | None:
        return next((k for k in self.kinds.values() if k.view and k.id_at(k.view, path)), None)

    def read(self, path: str) -> bytes | None:
        if path in self._planned:
            return self._planned[path]
        try:
            return read_inside(self.root / path, self.root, storage.MAX_BYTES + 1)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def json_at(self, path: str) -> Any:
        try:
            return shapes.parse_json(document.decode(self.read(path) or b""), path)
        except ParseError as error:
            raise KbError("invalid-input", f"{path}: {error.cause}") from None
        except OSError as error:
            raise KbError("io", f"{path}: {error.strerror}") from None

    def find(self, kind: Kind, id_: str | None) -> Entity | None:
        id_ = kind.checked_id(id_)
        for place in kind.places:
            found = self._load(kind, id_, place.replace("{id}", id_))
            if isinstance(found, Unreadable):
                raise KbError("invalid-input", f"{found}; mend the file first")
            if found:
                return found
        return None

    def get(self, kind: Kind, id_: str | None) -> Entity:
        if found := self.find(kind, id_):
            return found
        name = kind.name if kind.is_singleton else f"{kind.name} {id_}"
        namesakes = (
            f" Did you mean {other.name} {id_}?"
            for other in self.kinds.values()
            if id_ and "{id}" in other.path and "/" not in id_ and not kind.is_singleton
            if os.path.isfile(self.root / other.path.replace("{id}", id_))
        )
        ids = (each.id for each in self.scan(kind).entities)
        near = next(namesakes, "") or did_you_mean(id_ or "", ids)
        raise KbError("not-found", f"there is no {name}.{near or ' `state put` makes one.'}")

    def scan(self, kind: Kind) -> Scan:
        if kind.name not in self._scans:
            scan, seen = Scan([], []), set()
            for place in kind.places:
                for path in self._files(kind, place, scan.unreadable):
                    id_ = kind.id_at(place, path)
                    if not id_ and kind.name_at(place, path):
                        scan.unreadable.append(Unreadable(printable(path), 1, _MISNAMED))
                    elif id_ and id_ not in seen and (found := self._load(kind, id_, path)):
                        seen.add(id_)
                        if isinstance(found, Unreadable):
                            scan.unreadable.append(found)
                        else:
                            scan.entities.append(found)
            self._scans[kind.name] = scan
        return self._scans[kind.name]

    def standing(self, kind: Kind) -> list[Entity]:
        """Oldest first, without those that a newer one corrects."""
        entities = self.scan(kind).entities
        if not kind.write_once:
            return entities
        corrected = {old for each in entities for old in each.names("supersedes") if old != each.id}
        return sorted((each for each in entities if each.id not in corrected), key=_age)

    def latest(self, entity: Entity) -> Entity:
        """The newest correction of a write-once entity, or itself."""
        entities = (
            sorted(self.scan(entity.kind).entities, key=_age) if entity.kind.write_once else []
        )
        newer = {old: each for each in entities for old in each.names("supersedes")}
        while entity.id in newer:
            entity = newer.pop(entity.id)
        return entity

    def _files(self, kind: Kind, place: str, unreadable: list[Unreadable]) -> Iterator[str]:
        if "{id}" not in place:
            yield place
            return
        folder = self.root / os.path.dirname(place)
        if not is_inside(folder, self.root):
            cause = "the folder is a symlink that leads out of the workspace"
            unreadable.append(Unreadable(os.path.dirname(place), 1, cause))
            return
        paths = folder.glob("*/*" if "/" in kind.id_pattern else "*")
        there = (path.relative_to(self.root).as_posix() for path in paths)
        yield from sorted({*there, *(path for path in self._planned if kind.id_at(place, path))})

    def _load(self, kind: Kind, id_: str, path: str) -> Entity | Unreadable | None:
        try:
            raw = self.read(path)
            if raw is None or storage.is_view(raw):
                return None
            return Entity(kind, id_, path, *storage.decode(kind, id_, path, raw))
        except ParseError as error:
            return Unreadable(path, error.line, error.cause)
        except OSError as error:
            return Unreadable(path, 1, f"cannot be read: {error.strerror}")


def _age(entity: Entity) -> tuple[datetime, str]:
    return in_time_order(str(entity.data.get("at"))), entity.id
