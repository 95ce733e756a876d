"""Typed references from an entity to other state, to documents, and to records."""

import os
import re
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from msgspec import Struct

from strauss_kb.core.disk.files import is_inside
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import few
from strauss_kb.core.format.vocabulary import Standing
from strauss_kb.errors import KbError
from strauss_kb.features.state.kinds import Kind
from strauss_kb.features.state.reader import Entity, StateReader
from strauss_kb.features.state.work import is_open

Records = Callable[[str], Record | None]

# Beside these, every kind is a type of reference, and so is `record`.
_DOCUMENTS = {
    "adr": ("architecture/decisions/{id}.md", "docs/adrs/{id}.md"),
    "spec": ("docs/specs/{id}.md",),
    "session": ("docs/sessions/{id}.md",),
    "canvas": ("strategy/canvases/{id}.md",),
}
_NUMBER = re.compile(r"(?:adr[-_ ]?)?0*([0-9]{1,9})(?![0-9])", re.I)


class Reference(Struct, omit_defaults=True):
    type: str
    id: str
    resolved: bool
    anchor: str | None = None
    path: str | None = None
    title: str | None = None
    standing: Standing | None = None
    problem: str | None = None


def references(
    reader: StateReader, entity: Entity, records: Records, planned: Container[str] = ()
) -> Iterator[Reference]:
    """`planned` holds the paths that the same change is about to write."""
    given = entity.data.get("references")
    for each in given if isinstance(given, list) else ():
        if not (isinstance(each, dict) and "type" in each and "id" in each):
            continue  # the schema has something to say about it
        anchor = each.get("anchor")
        found = Reference(
            str(each["type"]), str(each["id"]), False, str(anchor) if anchor else None
        )
        known = ["record", *dict.fromkeys([*_DOCUMENTS, *reader.kinds])]
        if found.type == "record" and (record := records(found.id)):
            found.resolved, found.title, found.standing = True, record.meta.title, record.standing
        elif found.type not in known:
            found.problem = (
                f"{found.type} is not a type of reference; use one of {', '.join(known)}"
            )
        else:
            found.path, found.problem = _look_up(reader, found.type, found.id, planned)
            found.resolved = found.path is not None
        yield found


def loose_ends(reader: StateReader, entity: Entity, planned: Container[str] = ()) -> Iterator[str]:
    """Fields that name what is not there. It may be yet to come, or in another repository."""
    fields = entity.kind.pointers | ({"depends_on": entity.kind.name} if is_open(entity) else {})
    for field, type_name in fields.items():
        for name in (each.partition("#")[0] for each in entity.names(field) if "://" not in each):
            beside = os.path.join(os.path.dirname(entity.path), name)
            as_paths = (name, beside) if field in entity.kind.pointers else ()
            is_a_path = any(_is_there(reader, path, planned) for path in as_paths)
            if not is_a_path and (problem := _look_up(reader, type_name, name, planned)[1]):
                yield f"{field}: {problem}"


def could_name(id_: str, path: str) -> bool:
    """Whether a reference may have meant this file, which need not exist any more."""
    file = PurePosixPath(path)
    return PurePosixPath(id_).name in (file.stem, file.name) or _is_short_for(id_, file.stem)


def _look_up(
    reader: StateReader, type_name: str, id_: str, planned: Container[str]
) -> tuple[str | None, str | None]:
    """The path, or else the problem, which ends in the id."""
    if path := _path(reader, type_name, id_, planned):
        return path, None
    paths = _decisions_called(reader, id_) if type_name == "adr" else []
    if len(paths) > 1:
        return None, f"give a whole name, since each of {few(paths)} could be adr {id_}"
    return (paths[0], None) if paths else (None, f"there is no {type_name} {id_}")


def _decisions_called(reader: StateReader, short: str) -> list[str]:
    folders = (reader.root / os.path.dirname(place) for place in _DOCUMENTS["adr"])
    files = (file for folder in folders for file in sorted(folder.glob("*.md")))
    paths = (f.relative_to(reader.root).as_posix() for f in files if _is_short_for(short, f.stem))
    return [path for path in paths if _is_there(reader, path, ())]


def _is_short_for(short: str, name: str) -> bool:
    """ADR-015, adr-15 and 15 all stand for ADR-015-schemas, and for 0015-schemas."""
    given, own = _NUMBER.fullmatch(short), _NUMBER.match(name)
    return bool(given and own and given[1] == own[1]) or name.startswith(f"{short}-")


def _is_there(reader: StateReader, path: str, planned: Container[str]) -> bool:
    file = reader.root / path
    return path in planned or (os.path.isfile(file) and is_inside(file, reader.root))


def _path(reader: StateReader, type_name: str, id_: str, planned: Container[str]) -> str | None:
    kind = reader.kinds.get(type_name) or Kind(type_name)
    with suppress(KbError):
        for place in (*kind.places, *_DOCUMENTS.get(type_name, ())):
            path = place.replace("{id}", kind.checked_id(id_))
            if _is_there(reader, path, planned):
                return path
    return None
