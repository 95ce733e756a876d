"""What the page shows, as the JSON that its script reads."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from strauss_kb.core.drift.assessment import Assessor
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.packet import DIFF_LINES_PER_PACKET, AnchorDiff, anchor_diff
from strauss_kb.core.format.record import Authorship, Citation, Link, Record
from strauss_kb.core.format.times import parse_moment, timestamp
from strauss_kb.core.format.vocabulary import RELS
from strauss_kb.core.graph.warnings import RecordWarning
from strauss_kb.features.report.prose import body_html

MAX_RECORDS_WITH_DIFFS = 200  # each diff is a search of git's history

# The groups of the first view, by the warning that puts a live record there.
CONCERNS = {
    "drifted": "drifted",
    "source-changed": "source-changed",
    "stale": "expired",
    "unresolved-question": "open",
    "conflict": "conflict",
    "unchecked": "unchecked",
}
_SAID_BY_STANDING = {"superseded", "rejected", "unsettled", "unverified"}


class _Part(Struct, rename="camel", omit_defaults=True):
    pass


class Place(_Part):
    label: str
    state: str  # match, unstamped, unchecked, or a class of drift
    note: str | None = None
    diff: AnchorDiff | None = None
    next: str | None = None


class Concern(_Part):
    kind: str
    note: str
    others: tuple[str, ...] = ()


class Entry(_Part, kw_only=True):
    id: str
    type: str
    title: str
    standing: str
    status: str
    why: str | None = None
    html: str
    tags: tuple[str, ...] = ()
    written: Authorship | None = None
    verified: tuple[Authorship, ...] = ()
    owner: str | None = None
    materiality: str | None = None
    confidence: str | None = None
    stale_after: str | None = None
    concerns: list[Concern] = []
    anchors: list[Place] = []
    sources: tuple[Citation, ...] = ()
    links: list[Link] = []
    replaced_by: list[str] = []


class Event(_Part):
    at: str
    by: str
    operation: str
    id: str
    target: str | None = None


class Contents(_Part):
    name: str
    made_at: str
    records: list[Entry]
    events: list[Event]
    phrases: dict[str, str]
    notices: list[str]

    @property
    def needing_attention(self) -> int:
        kinds = CONCERNS.values()
        return sum(any(c.kind in kinds for c in entry.concerns) for entry in self.records)


def contents(
    name: str,
    checker: RecordChecker,
    log: list[dict[str, Any]],
    notice: Callable[[str], None],
    progress: Callable[[str], None],
) -> Contents:
    assessor, records, entries, drifted = Assessor(checker), checker.graph.records, [], 0
    for done, record in enumerate(records.values()):
        progress(f"{done} of {len(records)} records")
        entry = _entry(assessor, record, with_diff=drifted < MAX_RECORDS_WITH_DIFFS)
        drifted += any(concern.kind == "drifted" for concern in entry.concerns)
        entries.append(entry)
    if drifted > MAX_RECORDS_WITH_DIFFS:
        notice(
            f"diffs are shown for {MAX_RECORDS_WITH_DIFFS} of {drifted} drifted records; "
            "`strauss-kb reassess ID --with-diff` shows any other"
        )
    events = sorted(_events(entries, log), key=lambda event: event.at)[::-1]
    phrases = {name: rel.phrase for name, rel in RELS.items()}
    return Contents(name, timestamp(checker.now), entries, events, phrases, [])


def _entry(assessor: Assessor, record: Record, *, with_diff: bool) -> Entry:
    graph, meta = assessor.checker.graph, record.meta
    return Entry(
        id=record.id,
        type=meta.type,
        title=meta.title or record.id,
        standing=record.standing,
        status=meta.status,
        why=meta.description,
        html=body_html(record, graph.records),
        tags=meta.tags,
        written=meta.generated,
        verified=meta.verified,
        owner=meta.owner,
        materiality=meta.materiality,
        confidence=meta.confidence,
        stale_after=meta.stale_after,
        concerns=list(_concerns(record, assessor.checker.warnings(record))),
        anchors=_places(assessor, record, with_diff=with_diff and record.live),
        sources=meta.sources,
        links=[Link(edge.target, edge.rel) for edge in graph.outbound(record.id)],
        replaced_by=graph.successors(record.id),
    )


def _concerns(record: Record, warnings: list[RecordWarning]) -> Iterator[Concern]:
    for warning in warnings:
        if warning.kind not in _SAID_BY_STANDING and (record.live or warning.kind not in CONCERNS):
            note = str(warning).removeprefix(f"{warning.kind}: ")
            note = note if warning.anchors or warning.sources else note[:1].upper() + note[1:]
            yield Concern(CONCERNS.get(warning.kind, "chain"), note, warning.rivals)


def _places(assessor: Assessor, record: Record, *, with_diff: bool) -> list[Place]:
    places = {anchor: Place(anchor.label, "unstamped") for anchor in record.meta.anchors}
    for check in assessor.checker.checks(record):
        place = places[check.anchor]
        place.state, place.note = check.state, check.reason
        if not check.is_quiet and check.state != "unchecked":
            found = assessor.assess(record, check)
            place.state = "light" if found.light else found.kind
            place.next = found.next_step if record.live else None
            place.note = f"now at {found.destination.label}" if found.destination else check.reason
            if with_diff and found.is_open and check.anchor.side != "old":
                place.diff = anchor_diff(assessor, found, DIFF_LINES_PER_PACKET)
    return list(places.values())


def _events(entries: list[Entry], log: list[dict[str, Any]]) -> Iterator[Event]:
    """A record's own date outranks the log's, which for an old ADR is only its import."""
    dated = {e.id: e.written for e in entries if e.written and parse_moment(e.written.at)}
    yield from (Event(stamp.at, stamp.by, "write", id_) for id_, stamp in dated.items())
    for line in log:
        if line["operation"] == "write" and line["conceptId"] in dated:
            continue
        target = line.get("target")
        target = target if isinstance(target, str) else None
        yield Event(line["at"], line["by"], line["operation"], line["conceptId"], target)
