"""New records."""

from typing import Annotated

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.compose import DecisionInput, RecordInput
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.vocabulary import NO_DECISION, TypeName
from strauss_kb.core.verb.command import NOT_A_FLAG, BaseParams, RepoRoot, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.shorthand import DecisionFlags, RecordFlags
from strauss_kb.errors import KbError
from strauss_kb.features.search.api import name_close_records
from strauss_kb.features.writing.api import Written, drafted, with_stamps, write_draft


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


class Claimed(Result):
    concept_id: str


# An agent would seldom come back to stamp what it wrote.
_STAMP = {"resolve": True}


@command(view="written", effect="writes", stdin="input", shorthand=RecordFlags, mcp_defaults=_STAMP)
def write(request: Request, params: Write) -> Written:
    """Write one record: a decision, fact, risk or any other type.

    Search first. When the meaning of a record has changed, write a new one and name the old in
    `supersedes`.
    """
    return _write(request, params, drafted(request, params.type, params.input))


@command(
    view="written", effect="writes", stdin="input", shorthand=DecisionFlags, mcp_defaults=_STAMP
)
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
    codebase = request.codebase(params.repo_root) if params.resolve else None
    written = write_draft(request, params.bundle_path, draft, codebase)
    if not params.resolve and any(not anchor.hash for anchor in draft.record.meta.anchors):
        with_stamps(request, draft, request.codebase(params.repo_root), only_look=True)
        request.notice(_how_to_stamp(params, written.concept_id))
    written.close_ids = name_close_records(request, params.bundle_path, written.concept_id)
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
