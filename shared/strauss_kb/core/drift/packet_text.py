"""The packet of a drifted record, as text."""

from collections.abc import Iterator, Mapping

from strauss_kb.core.drift.packet import OpenAnchor, Packet
from strauss_kb.core.format.text import few, flatten, headline
from strauss_kb.core.graph.index import grouped


def packet_lines(found: Packet, sharing: Mapping[object, list[str]] = {}) -> Iterator[str]:
    """A change that several records share is shown once, under the first of them."""
    yield f"## {found.concept_id} — {headline(found.title or '(untitled)')} [{found.standing}]"
    if found.why:
        yield f"why: {flatten(found.why)}"
    if found.claim:
        yield f"{found.claim.section.lower()}: {flatten(found.claim.text)}"
    for anchor in found.anchors:
        yield from ("", *_anchor_lines(anchor, found.concept_id, sharing.get(_change(anchor), [])))
    yield ""
    for each in found.impact:
        yield f"depends on it: {each.concept_id} [{each.standing}]"
    if found.impact_truncated:
        yield f"and more: `strauss-kb impact {found.concept_id}` lists all"
    for out in found.references.outgoing:
        yield f"links to: {out.target} [{out.target_standing}]"
    for citing in found.references.incoming:
        yield f"still cited by: {citing.source} [{citing.standing}]"
    yield f"{found.default}: {found.default_note}"
    if found.anchors:
        yield f"`strauss-kb settle {found.concept_id}` says whether it still holds."


def records_by_change(packets: list[Packet]) -> dict[object, list[str]]:
    return grouped((_change(each), found.concept_id) for found in packets for each in found.anchors)


def _change(anchor: OpenAnchor) -> object:
    return anchor.label, anchor.diff and anchor.diff.unified


def _anchor_lines(anchor: OpenAnchor, concept_id: str, records: list[str]) -> Iterator[str]:
    reason = f" ({anchor.reason})" if anchor.reason else ""
    yield flatten(f"{anchor.drift_class}: {anchor.label}{reason}")
    yield from map(flatten, anchor.context)
    if anchor.now:
        yield flatten(f"now at {anchor.now}")
    elif anchor.candidates:
        yield flatten(f"candidates: {', '.join(anchor.candidates)}")
    if anchor.diff and records and records[0] != concept_id:
        yield f"the change is shown under {records[0]}"
    elif anchor.diff:
        if records[1:]:
            yield f"also under {few(records[1:])}"
        text = anchor.diff.unified or "(the earlier code is not in this clone's history)"
        yield from (f"    {line}" for line in text.split("\n"))
