"""Why a reader should think twice about a record."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import few, flatten
from strauss_kb.core.format.times import parse_moment
from strauss_kb.core.graph.chains import chain
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.pages import Page
from strauss_kb.core.graph.provenance import rivals

Kind = Literal[
    "broken-chain",
    "chain-cycle",
    "forked-chain",
    "superseded",
    "rejected",
    "unsettled",
    "unresolved-question",
    "stale",
    "unverified",
    "drifted",
    "unchecked",
    "source-changed",
    "conflict",
    # What the change under review did to the record.
    "restamped",
    "unanchored",
    "deleted",
]


Grade = Literal["changed", "gone", "wrong-code", "nearby", "light", "moved", "unchecked"]


class AnchorDrift(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    file: str
    symbol: str | None = None
    span: Span | None = None
    diff_size: int | None
    reason: str | None = None
    repo: str | None = None
    remote_state: str | None = None
    drift_class: str | None = field(default=None, name="class")
    candidates: tuple[str, ...] = ()
    grade: Grade | None = None  # where it says more than the class

    def __str__(self) -> str:
        what = self.grade or self.reason or self.remote_state or self.drift_class
        return f"{Anchor(self.file, self.symbol, self.span).label} ({what})"


class SourceChange(Struct, frozen=True):
    id: str
    resource: str
    reason: str

    def __str__(self) -> str:
        return f"{self.resource} ({self.reason})"


class RecordWarning(Struct, frozen=True, rename="camel", omit_defaults=True):
    kind: Kind
    missing: str | None = None
    through: tuple[str, ...] = ()
    heads: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    status: str | None = None
    stale_after: str | None = None
    anchors: tuple[AnchorDrift, ...] = ()
    sources: tuple[SourceChange, ...] = ()
    rivals: tuple[str, ...] = field(default=(), name="with")
    claim: str | None = None  # as it was before the change

    def __str__(self) -> str:
        phrases = {
            "broken-chain": f"replacement {self.missing} is missing",
            "chain-cycle": f"supersession cycle through {few(self.through)}",
            "forked-chain": f"supersession forks to {few(self.heads)}",
            "superseded": f"superseded by {few(self.by)}",
            "unsettled": f"unsettled ({self.status})",
            "unresolved-question": "unresolved question",
            "stale": f"stale since {self.stale_after}",
            "conflict": f"conflict with {few(self.rivals)}",
            "restamped": f"this change accepted its own drift under “{self.claim}”",
            "unanchored": f"this change stopped watching code under “{self.claim}”",
            "deleted": f"this change deleted the record that said “{self.claim}”",
        }
        if places := self.anchors or self.sources:
            return flatten(f"{self.kind}: {few(tuple(map(str, places)))}")
        return flatten(phrases.get(self.kind, self.kind))


def warnings(graph: Graph, record: Record, now: datetime) -> list[RecordWarning]:
    found = []
    match record.standing:
        case "superseded":
            found = chain_warnings(graph, record)
        case "rejected":
            found.append(RecordWarning("rejected"))
        case "unsettled":
            found.append(RecordWarning("unsettled", status=record.meta.status))
        case "open":
            found.append(RecordWarning("unresolved-question"))
    if is_stale(record, now):
        found.append(RecordWarning("stale", stale_after=record.meta.stale_after))
    if others := rivals(graph, record):
        found.append(RecordWarning("conflict", rivals=others))
    if not record.meta.verified:
        found.append(RecordWarning("unverified"))
    return found


def chain_warnings(graph: Graph, record: Record) -> list[RecordWarning]:
    heads, missing, cycle = chain(graph, record.id)
    found = [RecordWarning("broken-chain", missing=id_) for id_ in missing]
    if cycle:
        found.append(RecordWarning("chain-cycle", through=cycle))
    if len(heads) > 1:
        found.append(RecordWarning("forked-chain", heads=heads))
    if heads:
        found.append(RecordWarning("superseded", by=heads))
    return found


def is_stale(record: Record, now: datetime) -> bool:
    expiry = _expiry(record)
    return expiry is not None and expiry < now


def stale_records(graph: Graph, now: datetime) -> list[Record]:
    return [r for page in graph.records.pages for expiry, r in _expiries(page) if expiry < now]


@once_per_page
def _expiries(page: Page) -> list[tuple[datetime, Record]]:
    return [(expiry, record) for record in page if (expiry := _expiry(record))]


def _expiry(record: Record) -> datetime | None:
    return parse_moment(record.meta.stale_after) if record.meta.stale_after else None
