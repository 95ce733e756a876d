"""Following edges from one record: its history, its dependants, and who points at it."""

from typing import Annotated, Literal

from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.times import in_time_order
from strauss_kb.core.format.vocabulary import CAUSAL_RELS, RelName, Standing, Status
from strauss_kb.core.graph.walks import EDGE_KINDS, EdgeKind, Neighbourhood, dependants
from strauss_kb.core.graph.warnings import RecordWarning
from strauss_kb.core.verb.command import (
    COMMA_SEPARATED,
    BaseParams,
    ConceptId,
    Count,
    Result,
    arg,
    command,
)
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.reading.edges import Backlink, backlinks_of, drawn


class Trace(BaseParams, kw_only=True):
    concept_id: ConceptId
    edges: Annotated[list[EdgeKind], arg("Edges to follow. Default: all.", word="rest")] = []
    depth: Annotated[Count, arg("How many edges away to go.")] = 3


class Step(Result):
    concept_id: str
    at: str | None
    status: Status
    title: str | None
    depth: int
    via: list[EdgeKind]
    body: str


@command(view="timeline")
def trace(request: Request, params: Trace) -> list[Step]:
    """How a position was reached: related records, oldest first.

    It includes superseded and rejected records with their bodies, so mind each status.
    """
    snapshot = request.snapshot(params.bundle_path)
    graph = snapshot.graph
    if params.concept_id not in graph.records:
        request.notice(snapshot.not_found(params.concept_id).message)
        return []
    walk = Neighbourhood(graph, params.concept_id, CAUSAL_RELS, params.edges or EDGE_KINDS)
    while walk.frontier and walk.depth < params.depth:
        walk.grow()
    reached = ((graph.records[id_], how) for id_, how in walk.reached.items())
    steps = [
        Step(r.id, r.written_at, r.meta.status, r.meta.title, *how, r.body) for r, how in reached
    ]
    return sorted(steps, key=lambda step: (in_time_order(step.at), step.depth))


class Impact(BaseParams, kw_only=True):
    concept_id: ConceptId
    depth: Annotated[Count | None, arg("How many links away to go. Default: no limit.")] = None
    rels: Annotated[list[RelName], arg("Follow only these rels."), COMMA_SEPARATED] = []
    format: Annotated[Literal["json", "mermaid"] | None, arg("mermaid draws it.")] = None


class Via(Result):
    source: str
    target: str
    rel: str


class Impacted(Result):
    concept_id: str
    title: str | None
    standing: Standing
    warnings: list[RecordWarning]
    depth: int
    via: list[Via]


class ImpactSet(Result):
    root: str
    impacted: list[Impacted]
    stopped: list[str]
    truncated: bool
    unexpanded: list[str]


@command(view="impact")
def impact(request: Request, params: Impact) -> ImpactSet | str:
    """What depends on a record, directly or not.

    Ask before superseding or rejecting it.
    """
    if "related_to" in params.rels:
        raise KbError("invalid-input", "impact: related_to claims no dependence; try `backlinks`")
    snapshot = request.snapshot(params.bundle_path)
    graph, root = snapshot.graph, snapshot.record(params.concept_id).id
    found, stopped, unexpanded = dependants(graph, root, params.rels or CAUSAL_RELS, params.depth)
    checker, rows = request.checker(snapshot), []
    for id_, (depth, via) in sorted(found.items(), key=lambda item: (item[1].depth, item[0])):
        edges = [Via(*edge) for edge in via]
        rows.append(summed_up(Impacted, checker, graph.records[id_], depth=depth, via=edges))
    if params.format == "mermaid":
        records = [graph.records[id_] for id_ in (root, *(row.concept_id for row in rows))]
        return drawn(checker, records, (edge for each in found.values() for edge in each.via))
    return ImpactSet(root, rows, stopped, bool(unexpanded), unexpanded)


class OneRecord(BaseParams, kw_only=True):
    concept_id: ConceptId


class Backlinks(Result):
    target: str
    backlinks: list[Backlink]


@command(view="backlinks")
def backlinks(request: Request, params: OneRecord) -> Backlinks:
    """The records that link to this one, by any rel."""
    snapshot = request.snapshot(params.bundle_path)
    record = snapshot.record(params.concept_id)
    return Backlinks(record.id, backlinks_of(request.checker(snapshot), record))
