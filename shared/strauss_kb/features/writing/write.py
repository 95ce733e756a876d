"""New records."""

from typing import Annotated, Literal

from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.stamping import AnchorResult, Policy
from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.compose import DecisionInput, RecordInput, compose
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.record import Stamp
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.vocabulary import NO_DECISION, TypeName
from strauss_kb.core.store.transaction import Transaction
from strauss_kb.core.verb.command import NOT_A_FLAG, BaseParams, RepoRoot, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.resolving import plan
from strauss_kb.core.verb.shorthand import DecisionFlags, RecordFlags
from strauss_kb.core.verb.supersession import mark_superseded
from strauss_kb.errors import KbError, offering


class _Writing(BaseParams, kw_only=True):
    resolve: Annotated[bool, arg("Stamp the anchors now, so that drift is noticed.")] = False
    repo_root: RepoRoot = None


class Write(_Writing, kw_only=True):
    type: Annotated[TypeName, arg("What kind of record.", word="one")]
    input: Annotated[RecordInput, NOT_A_FLAG]


class WriteDecision(_Writing, kw_only=True):
    input: Annotated[DecisionInput, NOT_A_FLAG]


class NoDecision(BaseParams, kw_only=True):
    reason: Annotated[Text, arg("Why there was nothing to decide.", word="rest")]


class Written(Result):
    concept_id: str
    action: Literal["created", "superseded-prior"]
    superseded_ids: list[str]
    resolved: list[AnchorResult] | None = None


class Claimed(Result):
    concept_id: str


@command(view="written", effect="writes", stdin="input", shorthand=RecordFlags)
def write(request: Request, params: Write) -> Written:
    """Write one record: a decision, fact, risk or any other type.

    Search first. When the meaning of a record has changed, write a new one and name the old in
    `supersedes`.
    """
    return _write(request, params, drafted(request, params.type, params.input))


@command(view="written", effect="writes", stdin="input", shorthand=DecisionFlags)
def write_decision(request: Request, params: WriteDecision) -> Written:
    """Write a decision, with the alternative that was rejected.

    Record what a later reader could not work out from the code.
    """
    return _write(request, params, drafted(request, "decision", params.input.as_record()))


@command(view="claimed", effect="writes")
def no_decision(request: Request, params: NoDecision) -> Claimed:
    """State that a piece of work had nothing to decide.

    Replaces decision.none.
    """
    reason = params.reason.strip()
    given = RecordInput(
        slug="none", title="No decision to record", why=reason, sections={"Decision": reason}
    )
    draft = drafted(request, "decision", given)
    with request.transaction(params.bundle_path, create=True) as change:
        if change.holds(NO_DECISION) and change.record(NO_DECISION).meta.title != given.title:
            raise KbError("conflict", f"{NO_DECISION} holds a real decision; rename its file first")
        change.create(draft, overwrite=True)
    return Claimed(NO_DECISION)


def _write(request: Request, params: _Writing, draft: Draft) -> Written:
    resolved = None
    if params.resolve:
        draft, resolved = with_stamps(request, draft, request.codebase(params.repo_root))
    written = write_draft(request, params.bundle_path, draft)
    written.resolved = resolved
    if not params.resolve and any(not anchor.hash for anchor in draft.record.meta.anchors):
        request.notice(_how_to_stamp(params, written.concept_id))
    return written


def _how_to_stamp(params: _Writing, concept_id: str) -> str:
    from shlex import join

    words = ["strauss-kb", "anchor-resolve", concept_id]
    for flag, path in (("--bundle", params.bundle_path), ("--repo-root", params.repo_root)):
        words += [flag, path] if path else []
    return (
        "drift goes unnoticed until the anchors are stamped: "
        f"run `{join(words)}`, or write with --resolve"
    )


def with_stamps(
    request: Request, draft: Draft, codebase: Codebase
) -> tuple[Draft, list[AnchorResult]]:
    found, changes = plan(draft.record, codebase, Policy(), timestamp(request.now))
    for anchor, result in zip(draft.record.meta.anchors, found.results, strict=True):
        if result.state == "unresolved":
            near = offering(result.candidates)
            request.notice(
                f"{anchor.label} is not stamped ({result.reason}).{near} "
                "If it is mistyped, `strauss-kb anchor-set` corrects it."
            )
    return draft.revised(changes) if changes else draft, found.results


def drafted(request: Request, type_name: str, given: RecordInput) -> Draft:
    return compose(type_name, given, Stamp(request.actor, timestamp(request.now)))


def write_draft(
    request: Request, bundle: str | None, draft: Draft, *, overwrite: bool = False
) -> Written:
    with request.transaction(bundle, create=True) as change:
        return add_record(request, change, draft, overwrite=overwrite)


def add_record(
    request: Request, change: Transaction, draft: Draft, *, overwrite: bool = False
) -> Written:
    change.create(draft, overwrite=overwrite)
    for anchor in draft.record.meta.anchors:
        if anchor.file.startswith("/") or ".." in anchor.file.split("/"):
            request.notice(f"the anchor {anchor.file} is not a path from the repository's root")
    marked = []
    for old in draft.record.meta.supersedes:
        if change.has_record(old):
            mark_superseded(request, change, old, draft.record.id)
            marked.append(old)
        else:
            request.notice(f"not marked superseded: {change.snapshot.not_found(old)}")
    return Written(draft.record.id, "superseded-prior" if marked else "created", marked)
