"""The checks behind `doctor`: records that are well formed, and still need someone's attention."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from strauss_kb.core.format.finding import Finding
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import few
from strauss_kb.core.format.times import parse_moment
from strauss_kb.core.format.vocabulary import RELS, Status
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.provenance import rivals
from strauss_kb.core.graph.references import Reference, outdated_references
from strauss_kb.core.graph.validation import supersession_problems
from strauss_kb.core.graph.warnings import chain_warnings

DAY = 86_400

HEADLINES = {
    "expired": "past their stale_after date",
    "expiring": "close to their stale_after date",
    "unverified": "old, and never checked by anyone",
    "aging": "open or proposed for a long time",
    "orphaned": "nothing links to them",
    "broken-supersession": "supersession pointers that do not agree",
    "superseded-but-cited": "in force, but linked to a record that is not",
    "drifted": "the code they are anchored to has changed",
    "unchecked": "anchors that could not be checked",
    "source-changed": "what they were taken from has changed",
    "conflict": "another record says something else under the same key",
}
# The TypeScript tool has no such groups, so a base without these findings reports as it does there.
_ONLY_WHEN_FOUND = {"source-changed", "conflict"}
_IN_ID_ORDER = {"aging", "broken-supersession", "drifted", "unchecked", "source-changed"}


class Thresholds(Struct, rename="camel"):
    expiring_days: int
    unverified_days: int
    aging_days: int


class HealthFinding(Struct, rename="camel", omit_defaults=True):
    concept_id: str
    title: str | None
    status: Status
    note: str
    reference: Reference | None = None


class Group(Struct):
    check: str
    headline: str
    count: int
    findings: list[HealthFinding]


def finding(check: str, record: Record, note: str) -> Finding:
    return Finding(check, record.id, note, "warning")


def examine(graph: Graph, now: datetime, limits: Thresholds) -> Iterator[Finding]:
    for record in graph.records.values():
        yield from _orphaned(graph, record)
        yield from _broken_supersession(graph, record)
        if record.live:
            yield from _expiry(record, now, limits)
            yield from _age(record, now, limits)
            if others := rivals(graph, record):
                yield finding("conflict", record, f"{record.meta.key}: against {few(others)}")


def in_groups(graph: Graph, found: list[Finding]) -> list[Group]:
    def row(concept_id: str, note: str, reference: Reference | None = None) -> HealthFinding:
        meta = graph.records[concept_id].meta
        return HealthFinding(concept_id, meta.title, meta.status, note, reference)

    by_check = grouped((each.check, row(each.concept_id, each.note)) for each in found)
    by_check["superseded-but-cited"] = [
        row(record.id, f"links to {cited.target}, which is {cited.target_standing}", cited)
        for record in graph.records.values()
        if record.live
        for cited in outdated_references(graph, record)
    ]
    for check in _IN_ID_ORDER & by_check.keys():
        by_check[check].sort(key=lambda each: each.concept_id)
    return [
        Group(check, headline, len(by_check.get(check, [])), by_check.get(check, []))
        for check, headline in HEADLINES.items()
        if check in by_check or check not in _ONLY_WHEN_FOUND
    ]


def _expiry(record: Record, now: datetime, limits: Thresholds) -> Iterator[Finding]:
    if not (written := record.meta.stale_after):
        return
    expiry = parse_moment(written)
    if expiry is None:
        yield finding("expired", record, f"stale_after is not a date: {written}")
    elif expiry < now:
        yield finding("expired", record, f"stale since {written}")
    elif (expiry - now).total_seconds() <= limits.expiring_days * DAY:
        yield finding("expiring", record, f"stale after {written}")


def _age(record: Record, now: datetime, limits: Thresholds) -> Iterator[Finding]:
    written = parse_moment(record.written_at)
    age = (now - written).days if written else 0
    if not record.meta.verified and age > limits.unverified_days:
        yield finding("unverified", record, f"not verified in {age} days")
    if record.meta.status in ("open", "proposed") and age > limits.aging_days:
        yield finding("aging", record, f"{record.meta.status} for {age} days")


def _orphaned(graph: Graph, record: Record) -> Iterator[Finding]:
    linked = any(edge.rel in RELS for edge in graph.inbound.get(record.id, ()))
    if not linked and not graph.successors(record.id):
        yield finding("orphaned", record, "no record links to it")


def _broken_supersession(graph: Graph, record: Record) -> Iterator[Finding]:
    check, named = "broken-supersession", record.meta.superseded_by
    for problem in supersession_problems(graph, record):
        yield finding(check, graph.records[problem.concept_id], problem.note)
    if record.meta.status == "superseded":
        for warning in chain_warnings(graph, record):
            reported_above = warning.kind == "broken-chain" and warning.missing == named
            if warning.kind != "superseded" and not reported_above:
                yield finding(check, record, str(warning))
    elif named:
        note = f"names {named} as its replacement, but its status is {record.meta.status}"
        yield finding(check, record, note)
