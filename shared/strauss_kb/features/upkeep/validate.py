"""`validate`: everything that is wrong with a base's files."""

from collections.abc import Iterator
from typing import Annotated

from strauss_kb.core.format.finding import Finding
from strauss_kb.core.format.vocabulary import CONCEPT_ID
from strauss_kb.core.graph.chains import reachable
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.verb.command import BaseParams, arg, command
from strauss_kb.core.verb.problems import (
    existing_snapshot,
    has_errors,
    manifest_problems,
    problems_of,
    staged_for,
)
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.supersession import list_superseded, mark_superseded


class Validate(BaseParams, kw_only=True):
    fix: Annotated[
        bool,
        arg("First resolve conflict markers, complete supersessions and tidy up after a crash."),
    ] = False


@command(
    view="validated",
    effect="writes",
    idempotent=True,
    exit_code=lambda params, result: has_errors(result),
)
def validate(request: Request, params: Validate) -> list[Finding]:
    """Find unreadable files, broken pointers and half-done writes.

    Exits 1 on an error; warnings alone pass. It changes nothing unless `fix` is set.
    """
    if params.fix:
        _fix(request, params.bundle_path)
    snapshot = existing_snapshot(request, params.bundle_path)
    return problems_of(snapshot) + manifest_problems(request, snapshot)


def _fix(request: Request, bundle: str | None) -> None:
    from strauss_kb.features.merging.api import resolve_conflicts
    from strauss_kb.features.writing.api import follow_renames

    resolve_conflicts(request, bundle)
    follow_renames(request, bundle)
    with request.transaction(bundle) as change:
        for old, new in _half_done(change.snapshot.graph):
            if change.record(old).meta.status != "superseded":
                mark_superseded(request, change, old, new)
            if old not in change.record(new).meta.supersedes:
                list_superseded(change, old, new)
            request.notice(f"fixed: {new} now supersedes {old}")
        # Under the lock, no staging file belongs to a write that is still going on.
        for target in dict.fromkeys(map(staged_for, change.snapshot.staging)):
            request.notice(f"fixed: removed what a cut-short write to {target} left")
            if CONCEPT_ID.fullmatch(target):
                change.log("validate:fix", target, reason="a write to it was cut short")
    request.cached(bundle).base.remove_staging(change.snapshot.staging)


def _half_done(graph: Graph) -> Iterator[tuple[str, str]]:
    """Pairs with one pointer of the two. A revived record or a cycle needs a person instead."""
    for old in graph.records.values():
        marked = old.meta.status == "superseded"
        for new in graph.successors(old.id):
            listed = new in graph.replacers.get(old.id, ())
            unfinished = not listed if marked else not old.meta.superseded_by
            if unfinished and old.id not in reachable(graph, new):
                yield old.id, new
