"""`pack`: one record's neighbourhood as markdown, within a budget."""

from collections.abc import Iterator
from typing import Annotated, Literal

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import counted, embedded, flatten, headline
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.vocabulary import RELS, TYPES
from strauss_kb.core.graph import budget
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.walks import Neighbourhood
from strauss_kb.core.verb.command import BaseParams, ConceptId, Count, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.reading.edges import drawn
from strauss_kb.features.reading.mermaid import MAX_NODES

MAX_EXCLUDED_NAMED = 100
_TYPE_ORDER = list(dict.fromkeys(["decision", "constraint", "requirement", *TYPES]))


class Pack(BaseParams, kw_only=True):
    concept_id: ConceptId
    hops: Annotated[Count, arg("How many edges away to go.")] = 2
    max_nodes: Annotated[Count, arg("At most this many records.")] = 20
    budget_tokens: Annotated[Count, arg("Refuse past this many tokens.", flag="budget")] = (
        budget.DEFAULT_BUDGET
    )
    format: Annotated[Literal["markdown", "mermaid"], arg("mermaid draws it.")] = "markdown"


@command()
def pack(request: Request, params: Pack) -> str:
    """One record and its neighbours in full, with what was left out named.

    Each heading ends in the record's standing.
    """
    snapshot = request.snapshot(params.bundle_path)
    graph, root = snapshot.graph, snapshot.record(params.concept_id)
    kept, excluded, walked_all = _choose(graph, root, params)
    checker = request.checker(snapshot)
    if params.format == "mermaid":
        return drawn(checker, kept, _edges_among(graph, kept), len(excluded))
    cost = budget.tokens(graph, kept)
    if cost > params.budget_tokens:
        raise KbError(
            "too-large",
            f"pack: {counted(len(kept), 'record')} come to about {cost} tokens, past the budget "
            f"of {params.budget_tokens}; lower --hops or --max-nodes, or raise --budget",
        )
    request.surfaced(snapshot, (record.id for record in kept))
    whole = [record for record in kept if record.standing != "superseded"]
    stubs = [_stub(graph, record) for record in kept if record.standing == "superseded"]
    blocks = [
        f"# KB Pack — {root.id}\n"
        f"bundle: {request.bundle_as_given(params.bundle_path)}\n"
        f"budget: ~{cost} of {params.budget_tokens} tokens, {counted(len(kept), 'record')}\n"
        f"packed: {timestamp(request.now)}",
        f"## Records ({len(whole)})",
        *(_entry(checker, record) for record in whole),
    ]
    if stubs:
        blocks.append("\n".join([f"## Superseded ({len(stubs)})", *stubs]))
    if excluded:
        blocks.append(_excluded(excluded, walked_all))
    return "\n\n".join(blocks) + "\n"


def _choose(graph: Graph, root: Record, params: Pack) -> tuple[list[Record], list[str], bool]:
    """The records kept, the ids left out (nearest first), and whether those are all there are."""
    walk = Neighbourhood(graph, root.id, RELS)
    while walk.frontier:
        kept = sum(how.depth <= params.hops for how in walk.reached.values())
        if len(walk.reached) - min(kept, params.max_nodes) > MAX_EXCLUDED_NAMED:
            break
        walk.grow()

    def rank(id_: str) -> tuple[int, int, str, str]:
        meta = graph.records[id_].meta
        order = _TYPE_ORDER.index(meta.type) if meta.type in TYPES else len(TYPES)
        return walk.reached[id_].depth, order, (meta.title or "").casefold(), id_

    ranked = sorted(walk.reached, key=rank)
    near = [id_ for id_ in ranked[: params.max_nodes] if walk.reached[id_].depth <= params.hops]
    return [graph.records[id_] for id_ in near], ranked[len(near) :], not walk.frontier


def _edges_among(graph: Graph, records: list[Record]) -> Iterator[tuple[str, str, str]]:
    """Links, supersession, and one edge for a shared anchor or source, as all would be a mesh."""
    ids = [record.id for record in records[:MAX_NODES]]
    for position, id_ in enumerate(ids):
        yield from graph.outbound(id_)
        yield from ((new, id_, "supersedes") for new in graph.successors(id_))
        near = Neighbourhood(graph, id_, RELS)
        near.grow()
        earlier = [other for other in ids[:position] if other in near.reached]
        if earlier and (kind := near.reached[earlier[0]].via[0]) in ("anchor", "source"):
            yield earlier[0], id_, f"same {kind}"


def _entry(checker: RecordChecker, record: Record) -> str:
    title = f" — {headline(record.meta.title)}" if record.meta.title else ""
    lines = [f"### {record.id}{title} [{record.standing}]"]
    if found := checker.warnings(record):
        lines.append(f"warnings: {'; '.join(map(str, found))}")
    if record.meta.anchors:
        lines.append(f"anchors: {flatten(', '.join(a.label for a in record.meta.anchors))}")
    return "\n".join([*lines, "", embedded(record.body)]).rstrip()


def _stub(graph: Graph, record: Record) -> str:
    written = f" ({flatten(record.written_at)})" if record.written_at else ""
    return f"- {record.id} → {', '.join(heads(graph, record)) or '(no surviving head)'}{written}"


def _excluded(ids: list[str], walked_all: bool) -> str:
    at_least = "" if walked_all else "at least "
    lines = [f"## Excluded ({at_least}{len(ids)})"]
    lines += [f"- {id_}" for id_ in sorted(ids[:MAX_EXCLUDED_NAMED])]
    if len(ids) > MAX_EXCLUDED_NAMED:
        lines.append(f"… and {at_least}{len(ids) - MAX_EXCLUDED_NAMED} more, no nearer than these")
    return "\n".join(lines)
