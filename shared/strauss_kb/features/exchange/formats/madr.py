"""Markdown Architectural Decision Records: the format that is written too."""

import re
from collections.abc import Callable

from strauss_kb.core.format.record import Record
from strauss_kb.core.format.roles import Role, Section, sections_of
from strauss_kb.core.format.text import flatten
from strauss_kb.features.exchange.formats.format import Format, pages_of
from strauss_kb.features.exchange.formats.original import EXPORT_MARK, IMPORTED, Original

_OPTIONS = re.compile(r"^#* *(?:decision outcome|considered options)", re.I | re.M)
_TITLE_OR_STATUS = re.compile(r"\A# .*|^[-*_ ]*status[*_ ]*:.*\n?", re.I | re.M)
_HEADINGS: dict[Role, str] = {
    "context": "Context and Problem Statement",
    "rationale": "Decision Drivers",
    "options": "Considered Options",
    "rejected": "Considered Options",
    "claim": "Decision Outcome",
    "impact": "Consequences",
}


def _fits(found: list[Original]) -> bool:
    pages = pages_of(found)
    return 2 * sum(bool(_OPTIONS.search(each.body)) for each in pages) >= len(pages)


FORMAT = Format("madr", "MADR decisions", _fits)


def as_madr(record: Record, status: str, notice: Callable[[str], None]) -> str:
    """A section that MADR has no place for follows the others, under its own heading."""
    why, found = record.meta.description, sections_of(record)
    if why and not any(each.role == "context" for each in found):
        found = [Section("Context", why, "context"), *(s for s in found if s.text != why)]
    parts: dict[str, list[str]] = {"": [], "Status": [status]}
    parts |= {heading: [] for heading in _HEADINGS.values()}
    for heading, text, role in found:
        if heading and role != "status":
            parts.setdefault(_HEADINGS[role] if role else heading, []).append(text)
        elif (
            heading and len(text.split()) > 1
        ):  # it says more than the status, which may differ now
            parts["Status notes"] = [text]
        elif not heading and (text.startswith("# ") or IMPORTED in record.fields):
            parts[""].append(_TITLE_OR_STATUS.sub("", text))
        elif not heading:
            notice(f"{record.id}: the text that stands under no heading was not exported")
    blocks = [f"# {flatten(record.meta.title or record.id)}"]
    for heading, texts in parts.items():
        blocks += [heading and f"## {heading}", *map(str.strip, texts)] if texts else []
    return "\n\n".join([*filter(None, blocks), f"{EXPORT_MARK}{record.id} -->"]) + "\n"
