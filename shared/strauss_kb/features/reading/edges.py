"""A record's edges as a reader sees them: listed with their standing, or drawn."""

from collections.abc import Iterable

from msgspec import field

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.vocabulary import Standing
from strauss_kb.core.graph.warnings import RecordWarning
from strauss_kb.core.verb.command import Result
from strauss_kb.features.reading.mermaid import Node, diagram


def drawn(
    checker: RecordChecker,
    records: list[Record],
    edges: Iterable[tuple[str, str, str]],
    left_out: int = 0,
) -> str:
    nodes = [Node(r.id, r.meta.title, r.standing, _has_drifted(checker, r)) for r in records]
    return diagram(nodes, edges, left_out)


def _has_drifted(checker: RecordChecker, record: Record) -> bool:
    return any(warning.kind == "drifted" for warning in checker.code_warnings(record))


class Backlink(Result, kw_only=True):
    source: str = field(name="from")
    rel: str
    title: str | None
    standing: Standing
    warnings: list[RecordWarning]


def backlinks_of(checker: RecordChecker, target: Record) -> list[Backlink]:
    return [
        summed_up(Backlink, checker, checker.graph.records[source], source=source, rel=rel)
        for source, _, rel in sorted(checker.graph.inbound.get(target.id, ()))
    ]
