"""Adding a record, and making a base, for this feature and for others."""

from typing import Literal

from msgspec import structs

from strauss_kb.core.disk.files import make_directory
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.drift.stamping import AnchorResult, Policy
from strauss_kb.core.format.compose import RecordInput, compose
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.paths import leaves_root
from strauss_kb.core.format.record import Authorship
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.vocabulary import FORGOTTEN_TAG
from strauss_kb.core.graph.renames import renames
from strauss_kb.core.store.transaction import Transaction, refresh_generated
from strauss_kb.core.verb.command import Result
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.resolving import plan, restamped
from strauss_kb.core.verb.supersession import mark_superseded
from strauss_kb.core.workspace.root import ignore_local_pins
from strauss_kb.errors import offering
from strauss_kb.features.writing.formatters import keep_formatters_off as keep_formatters_off
from strauss_kb.features.writing.rewriting import repoint


class Written(Result):
    concept_id: str
    action: Literal["created", "superseded-prior"]
    superseded_ids: list[str]
    resolved: list[AnchorResult] | None = None
    close_ids: list[str] = []


def with_stamps(
    request: Request, draft: Draft, codebase: Codebase, *, only_look: bool = False
) -> tuple[Draft, list[AnchorResult]]:
    """Either way, the writer hears at once of an anchor that points at nothing."""
    policy = Policy(read_only=only_look)
    found, restamps = plan(draft.record, Moves(codebase), policy, timestamp(request.now))
    for anchor, result in zip(draft.record.meta.anchors, found.results, strict=True):
        if result.unresolved or (result.state == "unresolved" and not only_look):
            problem = "points at nothing" if only_look else "is not stamped"
            request.notice(
                f"{anchor.label} {problem} ({result.reason}).{offering(result.candidates)} "
                "If it is mistyped, `strauss-kb anchor-set` corrects it."
            )
        elif result.took and result.took.caution:
            request.notice(f"{anchor.label} is {result.took.caution} ({result.took})")
    return draft.revised(restamped(draft.record, restamps)) if restamps else draft, found.results


def drafted(request: Request, type_name: str, given: RecordInput) -> Draft:
    return compose(type_name, given, Authorship(request.actor, timestamp(request.now)))


def write_draft(
    request: Request,
    bundle: str | None,
    draft: Draft,
    stamp_from: Codebase | None,
    *,
    overwrite: bool = False,
) -> Written:
    resolved = None
    if stamp_from:
        draft, resolved = with_stamps(request, draft, stamp_from)
    with request.transaction(bundle, create=True) as change:
        written = add_record(request, change, draft, overwrite=overwrite)
    return structs.replace(written, resolved=resolved)


def add_record(
    request: Request, change: Transaction, draft: Draft, *, overwrite: bool = False
) -> Written:
    change.create(draft, overwrite=overwrite)
    for anchor in draft.record.meta.anchors:
        if leaves_root(anchor.file):
            request.notice(f"the anchor {anchor.file} is not a path from the repository's root")
    marked = []
    for old in draft.record.meta.supersedes:
        if change.has_record(old):
            mark_superseded(request, change, old, draft.record.id)
            marked.append(old)
        else:
            request.notice(f"not marked superseded: {change.snapshot.not_found(old)}")
    return Written(draft.record.id, "superseded-prior" if marked else "created", marked)


def retire(change: Transaction, concept_id: str, reason: str) -> None:
    """It no longer holds and nothing replaces it, so briefs and hooks leave it out."""
    tags = list(dict.fromkeys([*change.record(concept_id).meta.tags, FORGOTTEN_TAG]))
    change.revise(concept_id, {"strauss_status": "rejected", "tags": tags})
    change.log("forget", concept_id, reason=reason)


def follow_renames(request: Request, bundle: str | None) -> None:
    """Mend the references to old ids that a merge has brought in."""
    with request.transaction(bundle) as change:
        if renamed := renames(change.snapshot.graph):
            for concept_id in repoint(change, renamed):
                change.log("validate:fix", concept_id, reason="it used the old id of a record")
                request.notice(f"fixed: {concept_id} now uses the new id of a renamed record")


def create_base(request: Request, bundle: str | None) -> None:
    """Safe to repeat."""
    base, umask = request.cached(bundle).base, request.caller.umask
    ignore_local_pins(request.workspace, umask)
    make_directory(base.path, umask)
    with locked(base.path):
        refresh_generated(base, umask, request.notice)
    keep_formatters_off(request, base.path)
