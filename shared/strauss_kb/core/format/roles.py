"""Which heading means what, in our records and in those that were imported with their own."""

from typing import Literal, NamedTuple

from strauss_kb.core.format.body import sections
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.vocabulary import TYPES

Role = Literal["status", "context", "rationale", "options", "rejected", "claim", "impact"]

_HEADINGS: dict[Role, tuple[str, ...]] = {
    "status": ("status",),
    "context": ("context", "context and problem statement", "problem", "problem statement"),
    "rationale": ("rationale", "decision drivers"),
    "options": ("considered options", "options", "options considered"),  # the chosen one too
    "rejected": ("rejected", "rejected alternatives", "alternatives", "alternatives considered"),
    "claim": ("decision", "decision outcome"),
    "impact": ("impact", "consequences"),
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings}


class Section(NamedTuple):
    heading: str
    text: str
    role: Role | None


def sections_of(record: Record) -> list[Section]:
    """A type's first heading holds its claim. Text before any heading is under an empty one."""
    first = TYPES[record.meta.type].sections[0] if record.meta.type in TYPES else None
    return [
        Section(heading, text, "claim" if heading == first else _ROLES.get(heading.casefold()))
        for heading, text in sections(record.body).items()
    ]


def section_for(role: Role, record: Record) -> Section | None:
    return next((each for each in sections_of(record) if each.role == role), None)
