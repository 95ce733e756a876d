"""`anchor-resolve`: stamp anchors, or compare them with the code."""

from typing import Annotated

from strauss_kb.core.drift.stamping import Policy
from strauss_kb.core.format.anchor import Text
from strauss_kb.core.verb.command import BaseParams, Offline, RepoRoot, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.resolving import Resolution, resolve_records
from strauss_kb.errors import KbError


class Resolve(BaseParams):
    concept_id: Annotated[Text | None, arg("The record's id.", word="one", completes="id")] = None
    all: Annotated[bool, arg("Every live record that has anchors. The result is a list.")] = False
    rebaseline: Annotated[bool, arg("Accept the code as it is now. Read it first.")] = False
    restamp: Annotated[bool, arg("Date matching anchors afresh.")] = False
    check: Annotated[bool, arg("Write nothing.")] = False
    offline: Offline = False
    repo_root: RepoRoot = None


def each_of(result: Resolution | list[Resolution]) -> list[Resolution]:
    return result if isinstance(result, list) else [result]


def _fails(params: Resolve, result: Resolution | list[Resolution]) -> bool:
    return not all(record.ok for record in each_of(result))


@command(view="resolved", effect="writes", fetches=True, exit_code=_fails)
def anchor_resolve(request: Request, params: Resolve) -> Resolution | list[Resolution]:
    """Stamp a record's anchors, or report how the code has moved on.

    A drifted anchor keeps its baseline until you have read the change and pass `rebaseline`.
    This neither verifies a record nor changes its standing.
    """
    if params.all == bool(params.concept_id):
        raise KbError("invalid-input", "anchor-resolve: give a record's id, or --all")
    if params.check and (params.rebaseline or params.restamp):
        raise KbError(
            "invalid-input", "anchor-resolve: --check writes nothing; drop it or the other"
        )
    snapshot = request.snapshot(params.bundle_path)
    if params.concept_id:
        records = [snapshot.record(params.concept_id)]
    else:
        records = [r for r in snapshot.graph.records.values() if r.live and r.meta.anchors]
    wanted = () if params.offline else (anchor for r in records for anchor in r.meta.anchors)
    codebase = request.codebase(params.repo_root, fetching=wanted)
    policy = Policy(params.rebaseline, params.restamp, params.check)
    found = resolve_records(request, params.bundle_path, records, codebase, policy)
    return found if params.all else found[0]
