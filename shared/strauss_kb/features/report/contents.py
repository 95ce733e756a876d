"""What the page shows, as the JSON that its script reads."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from strauss_kb.core.drift.assessment import Assessment, Assessor
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.format.record import Authorship, Citation, Link, Record
from strauss_kb.core.format.text import few
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.vocabulary import RELS
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.graph.renames import renames
from strauss_kb.features.report.changes import Card, cards
from strauss_kb.features.report.events import Event, events
from strauss_kb.features.report.files import Files
from strauss_kb.features.report.prose import body_html

# The groups of the first view, by the warning that puts a live record there.
CONCERNS = {
    "drifted": "drifted",
    "source-changed": "source-changed",
    "stale": "expired",
    "unresolved-question": "open",
    "conflict": "conflict",
    "unchecked": "unchecked",
}
# By the standing, or for drift by the findings, which also know where code went.
_SAID_OTHERWISE = {"superseded", "rejected", "unsettled", "unverified", "drifted"}


class _Part(Struct, rename="camel", omit_defaults=True):
    pass


class Place(_Part):
    label: str
    state: str  # match, unstamped, unchecked, or a grade of drift
    note: str | None = None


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
    forgotten: bool = False
    why: str | None = None
    html: str
    tags: tuple[str, ...] = ()
    written: Authorship | None = None
    answered: Authorship | None = None
    verified: tuple[Authorship, ...] = ()
    verify: tuple[str, ...] = ()
    owner: str | None = None
    materiality: str | None = None
    confidence: str | None = None
    stale_after: str | None = None
    concerns: list[Concern] = []
    anchors: list[Place] = []
    resource: str | None = None
    files: list[str] = []
    sources: tuple[Citation, ...] = ()
    links: list[Link] = []
    replaced_by: list[str] = []
    heads: list[str] = []  # where its chain of replacements ends


class Contents(_Part, kw_only=True):
    name: str
    made_at: str
    records: list[Entry]
    changes: list[Card]
    unwatched: int  # anchors of live records that have no stamp
    how_to_watch: str
    code_is_elsewhere: bool
    events: list[Event]
    globs: dict[str, list[str]]
    renames: dict[str, str]
    phrases: dict[str, str]
    notices: list[str]

    @property
    def needing_attention(self) -> int:
        kinds = CONCERNS.values()
        return sum(any(c.kind in kinds for c in entry.concerns) for entry in self.records)


def contents(
    name: str,
    aim: Callable[[str], str],
    checker: RecordChecker,
    log: list[dict[str, Any]],
    progress: Callable[[str], None],
) -> Contents:
    """`aim` points a command at the base and the code that were read."""
    assessor, graph = Assessor(checker), checker.graph
    findings: dict[str, list[Assessment]] = {}
    for done, record in enumerate(checker.studied(graph.records.values())):
        progress(f"{done} of {len(graph.records)} records")
        findings[record.id] = [f for f in assessor.of_record(record) if f.kind != "unchecked"]
    every = [each for own in findings.values() for each in own]
    files = Files(checker.codebase, every)
    entries = [_entry(checker, r, findings[r.id], files) for r in graph.records.values()]
    return Contents(
        name=name,
        made_at=timestamp(checker.now),
        records=entries,
        changes=cards(assessor, every, aim),
        unwatched=sum(len(_unwatched(record)) for record in graph.records.values()),
        how_to_watch=aim("strauss-kb anchor-resolve --all"),
        code_is_elsewhere=bool(checker.doubt),
        events=list(events(graph, log)),
        globs=files.by_glob(path for entry in entries for path in entry.files),
        renames=renames(graph),
        phrases={name: rel.phrase for name, rel in RELS.items()},
        notices=[],
    )


def _entry(
    checker: RecordChecker, record: Record, findings: list[Assessment], files: Files
) -> Entry:
    graph, meta = checker.graph, record.meta
    return Entry(
        id=record.id,
        type=meta.type,
        title=meta.title or record.id,
        standing=record.standing,
        status=meta.status,
        forgotten=record.forgotten,
        why=meta.description,
        html=body_html(record, graph.records),
        tags=meta.tags,
        written=meta.generated,
        answered=meta.answered,
        verified=meta.verified,
        verify=meta.verify,
        owner=meta.owner,
        materiality=meta.materiality,
        confidence=meta.confidence,
        stale_after=meta.stale_after,
        concerns=list(_concerns(checker, record, findings)),
        anchors=_places(checker, record, findings),
        resource=meta.resource,
        files=files.of_record(record),
        sources=meta.sources,
        links=[Link(edge.target, edge.rel) for edge in graph.outbound(record.id)],
        replaced_by=graph.successors(record.id),
        heads=heads(graph, record),
    )


def _concerns(
    checker: RecordChecker, record: Record, findings: list[Assessment]
) -> Iterator[Concern]:
    if record.live and findings:
        yield Concern(
            "drifted", few([f"{f.check.anchor.label} {f.what_happened}" for f in findings])
        )
    for warning in checker.warnings(record):
        if warning.kind not in _SAID_OTHERWISE and (record.live or warning.kind not in CONCERNS):
            note = str(warning).removeprefix(f"{warning.kind}: ")
            note = note if warning.anchors or warning.sources else note[:1].upper() + note[1:]
            yield Concern(CONCERNS.get(warning.kind, "chain"), note, warning.rivals)
    if labels := _unwatched(record):
        yield Concern("unwatched", f"No stamp on {few(labels)}")


def _unwatched(record: Record) -> list[str]:
    return [anchor.label for anchor in record.meta.anchors if record.live and not anchor.hash]


def _places(checker: RecordChecker, record: Record, findings: list[Assessment]) -> list[Place]:
    places = {anchor: Place(anchor.label, "unstamped") for anchor in record.meta.anchors}
    for check in checker.checks(record):
        places[check.anchor] = Place(check.anchor.label, check.state, check.reason)
    for each in findings:
        anchor = each.check.anchor
        places[anchor] = Place(anchor.label, each.grade, each.what_happened)
    return list(places.values())
