"""Reading records whole: one, all, or a list of them."""

from typing import Annotated, Any

from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.record import Link
from strauss_kb.core.format.vocabulary import Standing, Status
from strauss_kb.core.graph import budget
from strauss_kb.core.graph.selection import selected
from strauss_kb.core.graph.warnings import RecordWarning
from strauss_kb.core.verb.command import (
    BaseParams,
    ConceptId,
    Count,
    RepoRoot,
    Result,
    Selection,
    TypeWord,
    arg,
    command,
)
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.reading.edges import Backlink, backlinks_of


class Show(BaseParams, kw_only=True):
    concept_id: ConceptId
    repo_root: RepoRoot = None


class Shown(Result):
    concept_id: str
    type: str
    title: str | None
    description: str | None
    status: Status
    standing: Standing
    superseded_by: list[str]
    warnings: list[RecordWarning]
    tags: tuple[str, ...]
    anchors: tuple[Anchor, ...]
    links: tuple[Link, ...]
    backlinks: list[Backlink]
    frontmatter: dict[str, Any]
    body: str


@command(view="shown")
def show(request: Request, params: Show) -> Shown:
    """One record in full, with its standing and warnings.

    Use this rather than the file, where a superseded record reads like a current one.
    """
    snapshot = request.snapshot(params.bundle_path)
    record = snapshot.record(params.concept_id)
    checker = request.checker(snapshot, params.repo_root)
    request.surfaced(snapshot, [record.id])
    backlinks = backlinks_of(checker, record)
    return summed_up(Shown, checker, record, backlinks=backlinks, frontmatter=record.fields)


class Load(BaseParams, kw_only=True):
    type: TypeWord = None
    budget_tokens: Annotated[
        Count | None, arg("Refuse past this many tokens. Default: 25000.", flag="budget")
    ] = None
    all: Annotated[bool, arg("Load whatever it costs.")] = False
    repo_root: RepoRoot = None


class LoadedRecord(Result):
    concept_id: str
    title: str | None
    standing: Standing
    superseded_by: list[str]
    warnings: list[RecordWarning]
    anchors: tuple[Anchor, ...]
    body: str


class Loaded(Result, kw_only=True):
    loaded: bool
    record_count: int
    tokens_loaded: int | None = None
    approx_tokens: int | None = None
    budget_tokens: int | None
    records: list[LoadedRecord] | None = None
    superseded: list[budget.Stub] | None = None
    message: str | None = None
    digest: str


@command(view="loaded")
def load(request: Request, params: Load) -> Loaded:
    """The whole base, each record with its standing.

    Only `current` records are what the team holds; superseded ones come as stubs. Over budget it
    refuses rather than cuts: then use catalog, query or pack.
    """
    if params.all and params.budget_tokens:
        raise KbError("invalid-input", "load: give a budget or `all`, not both")
    snapshot = request.snapshot(params.bundle_path)
    checker = request.checker(snapshot, params.repo_root)
    graph = checker.graph
    count, cost = budget.weight(graph, params.type)
    limit = None if params.all else params.budget_tokens or budget.DEFAULT_BUDGET
    result = Loaded(
        loaded=limit is None or cost <= limit,
        record_count=count,
        budget_tokens=limit,
        digest=budget.digest(graph, params.type),
    )
    if not result.loaded:
        result.approx_tokens = cost
        result.message = (
            f"This base is about {cost} tokens, past the budget of {limit}, and part of a base "
            "would pass for all of it. Use kb_catalog, then kb_pack or kb_query; or raise "
            "--budget (budgetTokens), or pass --all (all: true)."
        )
        return result
    records = selected(graph.records, params.type)
    request.surfaced(snapshot, (record.id for record in records))
    result.tokens_loaded = cost
    result.records = [
        summed_up(LoadedRecord, checker, r) for r in records if r.standing != "superseded"
    ]
    result.superseded = [budget.stub(graph, r) for r in records if r.standing == "superseded"]
    return result


class Listed(Result):
    concept_id: str
    title: str | None
    description: str | None
    status: Status
    anchors: tuple[Anchor, ...]


@command(view="listed")
def list_(request: Request, params: Selection) -> list[Listed]:
    """Every record's id, title, status and anchors, without bodies."""
    prefix = f"{params.type}." if params.type else ""
    return [
        Listed(r.id, r.meta.title, r.meta.description, r.meta.status, r.meta.anchors)
        for r in selected(request.snapshot(params.bundle_path).graph.records, None, params.tags)
        if r.id.startswith(prefix)
    ]
