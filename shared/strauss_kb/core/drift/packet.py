"""What a reader needs to judge a drifted record: its claim, the change, and its dependants."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from msgspec import Struct, field

from strauss_kb.core.drift.assessment import Assessment, Assessor, DriftClass
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.roles import section_for
from strauss_kb.core.format.text import counted
from strauss_kb.core.format.vocabulary import CAUSAL_RELS, RELS, Standing
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.references import Reference, outdated_references
from strauss_kb.core.graph.walks import dependants

DIFF_LINES_PER_PACKET = 200
MIN_DIFF_LINES = 12
MAX_IMPACT_NAMED = 100
_CONTEXT_LINES = 3

_INVALIDATED = "presumed-invalidated", "It describes this code, so assume it no longer holds."
_MAY_SURVIVE = "rationale-may-survive", "Its reasoning may outlast the change; check that it does."
_REVIEW = "review", "Read it against the code as it is now."
_DEFAULTS = {
    **dict.fromkeys(("fact", "constraint", "contract"), _INVALIDATED),
    **dict.fromkeys(("decision", "risk"), _MAY_SURVIVE),
}


class _Part(Struct, kw_only=True, rename="camel", omit_defaults=True):
    pass


class AnchorDiff(_Part, kw_only=True):
    status: Literal["ok", "unrecoverable"]
    source: Literal["ref", "history"] | None = None
    ref: str | None = None
    unified: str | None = None
    added: int | None = None
    removed: int | None = None
    truncated: bool | None = None


class OpenAnchor(_Part, kw_only=True):
    file: str
    symbol: str | None = None
    span: Span | None = None
    drift_class: DriftClass = field(name="class")
    reason: str | None = None
    stored_hash: str | None
    current_hash: str | None = None
    diff_size: int | None
    candidates: tuple[str, ...] = ()
    renamed_to: str | None = None
    now: str | None = None
    context: list[str] = []  # what changed outside it
    diff: AnchorDiff | None = None

    @property
    def label(self) -> str:
        return Anchor(self.file, self.symbol, self.span).label


class Claim(_Part):
    section: str
    text: str


class Affected(_Part):
    concept_id: str
    title: str | None
    standing: Standing
    depth: int


class Citing(_Part, kw_only=True):
    source: str = field(name="from")
    title: str | None
    standing: Standing
    rels: list[str]


class References(_Part):
    outgoing: list[Reference]
    incoming: list[Citing]


class Packet(_Part, kw_only=True):
    concept_id: str
    title: str | None
    type: str
    standing: Standing
    why: str | None
    claim: Claim | None
    anchors: list[OpenAnchor]
    impact: list[Affected]
    impact_truncated: bool
    references: References
    default: str
    default_note: str


def packet(
    assessor: Assessor, record: Record, found: list[Assessment], *, with_diff: bool
) -> Packet | None:
    checker, graph = assessor.checker, assessor.checker.graph
    open_anchors = [each for each in found if each.is_open]
    references = _references(checker, record)
    if not (open_anchors or references.outgoing or references.incoming):
        return None
    most = max(MIN_DIFF_LINES, DIFF_LINES_PER_PACKET // max(len(open_anchors), 1))
    reached = dependants(graph, record.id, CAUSAL_RELS, None).found
    nearest = sorted((each.depth, id_) for id_, each in reached.items())[:MAX_IMPACT_NAMED]
    default, note = _DEFAULTS.get(record.meta.type, _REVIEW) if open_anchors else _REVIEW
    return summed_up(
        Packet,
        checker,
        record,
        claim=_claim(record),
        anchors=[_open_anchor(assessor, each, most if with_diff else 0) for each in open_anchors],
        impact=[summed_up(Affected, checker, graph.records[id_], depth=at) for at, id_ in nearest],
        impact_truncated=len(reached) > len(nearest),
        references=references,
        default=default,
        default_note=note,
    )


def _claim(record: Record) -> Claim | None:
    found = section_for("claim", record)
    return Claim(found.heading, found.text) if found else None


def _references(checker: RecordChecker, record: Record) -> References:
    graph = checker.graph
    if record.live:
        return References(list(outdated_references(graph, record)), [])
    inbound = graph.inbound.get(record.id, ())
    citing = grouped((edge.source, edge.rel) for edge in inbound if edge.rel in RELS)
    incoming = [
        summed_up(Citing, checker, other, source=other.id, rels=citing[other.id])
        for other in (graph.records[id_] for id_ in citing)
        if other.live and other.id not in graph.successors(record.id)
    ]
    return References([], incoming)


def _open_anchor(assessor: Assessor, found: Assessment, diff_lines: int) -> OpenAnchor:
    check, anchor = found.check, found.check.anchor
    place = found.destination
    return OpenAnchor(
        file=anchor.file,
        symbol=anchor.symbol,
        span=anchor.span,
        drift_class="gone" if found.kind == "gone" else "changed",
        reason=check.reason,
        stored_hash=anchor.hash,
        current_hash=found.now.current_hash,
        diff_size=found.now.diff_size,
        candidates=() if place else assessor.moves.candidates(check),
        renamed_to=place.symbol if place and place.path == anchor.path else None,
        now=place.label if place else None,
        context=[*map(str, found.now.shifts)],
        diff=anchor_diff(assessor, found, diff_lines)
        if diff_lines and anchor.side != "old" and not found.now.shifts
        else None,
    )


def anchor_diff(assessor: Assessor, found: Assessment, most: int) -> AnchorDiff:
    then, now = assessor.history.when_stamped(found.check.baseline), found.now
    old, new = then.check.lines or [""] if then else [], now.lines or [""]
    if then is None or old == new:
        return AnchorDiff(status="unrecoverable")
    lines = list(_compared(old, new))
    shown = lines if len(lines) <= most else _around_changes(lines)[:most]
    left_out = len(lines) - sum(line != "…" for line in shown)
    rest = [f"… {counted(left_out, 'more line')}"] if left_out else []
    return AnchorDiff(
        status="ok",
        source=then.origin,
        ref=then.ref,
        unified="\n".join([f"@@ -1,{len(old)} +1,{len(new)} @@", *shown, *rest]),
        added=sum(line[0] == "+" for line in lines),
        removed=sum(line[0] == "-" for line in lines),
        truncated=bool(left_out),
    )


def _compared(old: list[str], new: list[str]) -> Iterator[str]:
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_from:old_to])
        if tag != "equal":
            yield from (f"+{line}" for line in new[new_from:new_to])


def _around_changes(lines: list[str]) -> list[str]:
    """Distant context goes first, so that a cut diff still shows its change."""
    kept: list[str] = []
    for at, line in enumerate(lines):
        near = lines[max(at - _CONTEXT_LINES, 0) : at + _CONTEXT_LINES + 1]
        if any(each[0] != " " for each in near):
            kept.append(line)
        elif kept[-1:] != ["…"]:
            kept.append("…")
    return kept
