"""`validate-source`: the records that a changed source puts in doubt."""

from typing import Annotated

from strauss_kb.core.drift.sources import current_hash
from strauss_kb.core.graph.provenance import rivals
from strauss_kb.core.verb.command import BaseParams, PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.sources import SourceHash, records_from, require_source, stale_among


class ValidateSource(BaseParams, kw_only=True):
    source_id: Annotated[
        PathText | None, arg("The source. Default: all.", word="one", completes="path")
    ] = None
    hash: SourceHash = None


class SourceValidated(Result):
    source_id: str | None
    current_hash: str | None
    checked: int
    stale_ids: list[str]
    conflict_ids: list[str]
    stale_count: int
    conflict_count: int


@command(view="source_validated")
def validate_source(request: Request, params: ValidateSource) -> SourceValidated:
    """Which records were taken from an older version of a source, or contradict another.

    A file in the repository is compared by itself. For any other source, give its hash.
    """
    require_source(params.source_id, params.hash)
    checker = request.checker(request.snapshot(params.bundle_path))
    graph, name = checker.graph, None
    if params.source_id:
        name, records = records_from(request, graph, params.source_id)
    else:
        records = [r for r in graph.records.values() if r.live and r.meta.sources]
    stale = [record.id for record in stale_among(request, checker, records, name, params.hash)]
    conflicts = [record.id for record in records if rivals(graph, record)]
    now = params.hash or (current_hash(checker.codebase.tree, name) if name else None)
    return SourceValidated(name, now, len(records), stale, conflicts, len(stale), len(conflicts))
