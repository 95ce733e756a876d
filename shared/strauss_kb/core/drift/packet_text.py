"""The packet of a drifted record, as text."""

from collections.abc import Iterator

from strauss_kb.core.drift.packet import OpenAnchor, Packet
from strauss_kb.core.format.text import flatten, headline


def packet_lines(found: Packet) -> Iterator[str]:
    yield f"## {found.concept_id} — {headline(found.title or '(untitled)')} [{found.standing}]"
    if found.why:
        yield f"why: {flatten(found.why)}"
    if found.claim:
        yield f"{found.claim.section.lower()}: {flatten(found.claim.text)}"
    for anchor in found.anchors:
        yield from ("", *_anchor_lines(anchor))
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
        steps = f"`strauss-kb anchor-resolve {found.concept_id} --rebaseline`"
        if any(anchor.current_hash is None for anchor in found.anchors):
            repoint = f"strauss-kb anchor-set {found.concept_id} --reason WHY --anchor FILE#SYMBOL"
            steps = f"`{repoint}`, with every anchor it should keep, then {steps}"
        yield f"If it holds: {steps}. If not, supersede it."


def _anchor_lines(anchor: OpenAnchor) -> Iterator[str]:
    reason = f" ({anchor.reason})" if anchor.reason else ""
    yield flatten(f"{anchor.drift_class}: {anchor.label}{reason}")
    yield from map(flatten, anchor.context)
    if anchor.now:
        yield flatten(f"now at {anchor.now}")
    elif anchor.candidates:
        yield flatten(f"candidates: {', '.join(anchor.candidates)}")
    if anchor.diff:
        text = anchor.diff.unified or "(the earlier code is not in this clone's history)"
        yield from (f"    {line}" for line in text.split("\n"))
