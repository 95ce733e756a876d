"""Markdown Architectural Decision Records: the format that is written too."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from strauss_kb.core.format.body import commonmark
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.roles import Role, Section, sections_of
from strauss_kb.core.format.text import flatten
from strauss_kb.features.exchange.formats.format import Format, pages_of
from strauss_kb.features.exchange.formats.original import EXPORT_MARK, IMPORTED, Original

_OPTIONS = re.compile(r"^#* *(?:decision outcome|considered options)", re.I | re.M)
_STATUS_LINE = re.compile(r"^[-*_ ]*status[*_ ]*:[*_ ]*(.*)\n?", re.I | re.M)
_TITLE_OR_STATUS = re.compile(rf"\A# .*|{_STATUS_LINE.pattern}", re.I | re.M)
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
    parts = _imported(record, status) if IMPORTED in record.fields else _own(record, status, notice)
    blocks = [f"# {flatten(record.meta.title or record.id)}"]
    for heading, text in parts:
        blocks += [heading and f"## {heading}", text.strip("\n")]
    return "\n\n".join([*filter(None, blocks), f"{EXPORT_MARK}{record.id} -->"]) + "\n"


def _imported(record: Record, status: str) -> Iterator[tuple[str, str]]:
    """Every section in its own place. Only the title and the status are written anew."""
    opening, *sections = _cut(record)
    written = [*_STATUS_LINE.findall(opening[1])]
    written += (text for heading, text in sections if heading.casefold() == "status")
    yield "", _STATUS_LINE.sub("", opening[1])
    yield "Status", status
    # What says more than the status is kept apart from it, as the status may differ now.
    yield from (("Status notes", text) for text in written if len(text.split()) > 1)
    required = {"context": _HEADINGS["context"], "decision": _HEADINGS["claim"]}
    for heading, text in sections:
        if heading.casefold() != "status":
            yield required.get(heading.casefold(), heading), text


def _cut(record: Record) -> list[tuple[str, str]]:
    """The text around the title, then each top section, even one that is empty or repeated."""
    lines = record.body.split("\n")
    headings = [
        (opening.map, flatten(text.content), int(opening.tag[1]))
        for opening, text in pairwise(commonmark().parse(record.body))
        if opening.type == "heading_open" and opening.map and not opening.level
    ]
    if headings and _letters(headings[0][1]).endswith(_letters(record.meta.title or record.id)):
        start, end = headings.pop(0)[0]
        lines[start:end] = [""] * (end - start)
    top = max(headings[0][2], 2) if headings else 0
    cuts = [([0, 0], ""), *((span, text) for span, text, level in headings if level <= top)]
    ends = [span[0] for span, _ in cuts[1:]] + [len(lines)]
    return [
        (heading, "\n".join(lines[span[1] : end]))
        for (span, heading), end in zip(cuts, ends, strict=True)
    ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _own(record: Record, status: str, notice: Callable[[str], None]) -> list[tuple[str, str]]:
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
        elif not heading and text.startswith("# "):
            parts[""].append(_TITLE_OR_STATUS.sub("", text))
        elif not heading:
            notice(f"{record.id}: the text that stands under no heading was not exported")
    texts = {heading: [*filter(None, map(str.strip, each))] for heading, each in parts.items()}
    return [(heading, "\n\n".join(each)) for heading, each in texts.items() if each]
