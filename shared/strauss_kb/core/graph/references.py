"""Links from a live record to one that no longer holds."""

from collections.abc import Iterator

from msgspec import Struct, field

from strauss_kb.core.format.record import Record
from strauss_kb.core.format.vocabulary import RELS, Standing
from strauss_kb.core.graph.chains import replacements
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.index import grouped


class Reference(Struct, rename="camel", kw_only=True):
    source: str = field(name="from")
    target: str
    target_standing: Standing
    rels: list[str]
    replaced_by: list[str]


def outdated_references(graph: Graph, record: Record) -> Iterator[Reference]:
    """Links to superseded or rejected records, other than those this one replaced."""
    known = ((edge.target, edge.rel) for edge in graph.outbound(record.id) if edge.rel in RELS)
    for target_id, rels in grouped(known).items():
        target = graph.records.get(target_id)
        if target and not target.live and record.id not in graph.successors(target_id):
            yield Reference(
                source=record.id,
                target=target_id,
                target_standing=target.standing,
                rels=rels,
                replaced_by=replacements(graph, target),
            )
