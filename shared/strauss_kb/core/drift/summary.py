"""How a record is summed up. A published shape names the fields that it wants."""

from collections.abc import Callable
from operator import attrgetter
from typing import TypeVar

from msgspec import Struct

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.chains import heads

Shape = TypeVar("Shape", bound=Struct)
_Field = Callable[[RecordChecker, Record], object]


def _stored(path: str) -> _Field:
    get = attrgetter(path)
    return lambda checker, record: get(record)


_IN_FRONTMATTER = (
    *("type", "title", "description", "status", "materiality", "confidence"),
    *("tags", "anchors", "links"),
)
FIELDS: dict[str, _Field] = {
    **{name: _stored(f"meta.{name}") for name in _IN_FRONTMATTER},
    "concept_id": _stored("id"),
    "why": _stored("meta.description"),
    "standing": _stored("standing"),
    "body": _stored("body"),
    "superseded_by": lambda checker, record: heads(checker.graph, record),
    "warnings": RecordChecker.warnings,
}


def summed_up(shape: type[Shape], checker: RecordChecker, record: Record, **own: object) -> Shape:
    """`own` gives the shape's other fields, and overrides any of these."""
    shared = {
        name: FIELDS[name](checker, record)
        for name in shape.__struct_fields__
        if name in FIELDS and name not in own
    }
    return shape(**shared, **own)
