"""Typed references from an entity to other state, to documents, and to records."""

from collections.abc import Callable, Container, Iterator
from contextlib import suppress

from msgspec import Struct

from strauss_kb.core.disk.files import is_inside
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.vocabulary import Standing
from strauss_kb.errors import KbError
from strauss_kb.features.state.catalog import Kind
from strauss_kb.features.state.reader import Entity, StateReader

Records = Callable[[str], Record | None]

# Beside these, every kind is a type of reference, and so is `record`.
_DOCUMENTS = {
    "adr": ("architecture/decisions/{id}.md", "docs/adrs/{id}.md"),
    "spec": ("docs/specs/{id}.md",),
    "session": ("docs/sessions/{id}.md",),
}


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
            found.path = _path(reader, found.type, found.id, planned)
            found.resolved = found.path is not None
            found.problem = None if found.path else f"there is no {found.type} {found.id}"
        yield found


def _path(reader: StateReader, type_name: str, id_: str, planned: Container[str]) -> str | None:
    kind = reader.kinds.get(type_name) or Kind(type_name)
    with suppress(KbError):
        for place in (*kind.places, *_DOCUMENTS.get(type_name, ())):
            path = place.replace("{id}", kind.checked_id(id_))
            file = reader.root / path
            if path in planned or (is_inside(file, reader.root) and file.is_file()):
                return path
    return None
