"""`anchor-resolve`: stamp anchors, or compare them with the code."""

from collections.abc import Iterable
from typing import Annotated

from strauss_kb.commands.command import BaseParams, Offline, RepoRoot, Result, arg, command
from strauss_kb.commands.request import Request
from strauss_kb.disk.files import describe
from strauss_kb.drift.codebase import Codebase
from strauss_kb.drift.stamping import AnchorResult, Policy, resolve
from strauss_kb.drift.verdict import UNCHECKED_REASONS
from strauss_kb.errors import KbError
from strauss_kb.format.anchor import Text
from strauss_kb.format.fingerprints import as_fields, baselines
from strauss_kb.format.record import Record
from strauss_kb.format.text import counted
from strauss_kb.format.times import timestamp

GRAMMAR_HINT = "A grammar would not load; reinstall strauss-kb to restore it."


class Resolve(BaseParams, kw_only=True):
    concept_id: Annotated[Text | None, arg("The record's id.", word="one")] = None
    all: Annotated[bool, arg("Every live record that has anchors. The result is a list.")] = False
    rebaseline: Annotated[bool, arg("Accept the code as it is now. Read it first.")] = False
    restamp: Annotated[bool, arg("Date matching anchors afresh.")] = False
    check: Annotated[bool, arg("Write nothing.")] = False
    offline: Offline = False
    repo_root: RepoRoot = None


class Resolution(Result):
    concept_id: str
    results: list[AnchorResult]
    note: str | None = None
    frozen: bool = False
    hints: list[str] = []


def each_of(result: Resolution | list[Resolution]) -> list[Resolution]:
    return result if isinstance(result, list) else [result]


def _fails(params: Resolve, result: Resolution | list[Resolution]) -> bool:
    return any(anchor.fails for record in each_of(result) for anchor in record.results)


@command(effect="writes", exit_code=_fails)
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


def resolve_records(
    request: Request, bundle: str | None, records: list[Record], codebase: Codebase, policy: Policy
) -> list[Resolution]:
    at = timestamp(request.now)
    # Parsing and fetching happen here, before the lock; under it, their answers are remembered.
    plans = {record.id: plan(record, codebase, policy, at) for record in records}
    due = [concept_id for concept_id, (_, changes) in plans.items() if changes]
    try:
        if due:
            with request.transaction(bundle) as change:
                for concept_id in due:
                    plans[concept_id] = plan(change.record(concept_id), codebase, policy, at)
                    if changes := plans[concept_id][1]:
                        change.revise(concept_id, changes)
                        change.log("anchor-resolve", concept_id)
    except OSError as error:
        _did_not_land((plans[id_][0] for id_ in due), "write-failed", describe(error))
    except KbError as error:
        if error.code != "frozen":
            raise
        _did_not_land((plans[id_][0] for id_ in due), "frozen", error.message)
    return [resolution for resolution, _ in plans.values()]


def plan(
    record: Record, codebase: Codebase, policy: Policy, at: str
) -> tuple[Resolution, dict[str, object]]:
    """What was found, and the keys to change."""
    before = baselines(record)
    outcomes = [resolve(codebase.check(baseline), policy, at) for baseline in before]
    found, after = Resolution(record.id, [r for r, _ in outcomes]), [b for _, b in outcomes]
    reasons = [result.reason for result in found.results if result.reason in UNCHECKED_REASONS]
    if not before:
        found.note = "This record has no anchors."
    elif reasons:
        found.note = f"{counted(len(reasons), 'anchor')} could not be reached, so not checked."
    if "resolver-unavailable" in reasons:
        found.hints = [GRAMMAR_HINT]
    return found, as_fields(record, after) if after != before else {}


def _did_not_land(resolutions: Iterable[Resolution], reason: str, cause: str) -> None:
    for resolution in resolutions:
        for result in resolution.results:
            result.did_not_land(reason)
        if any(result.outcome == "failed" for result in resolution.results):
            resolution.note, resolution.frozen = f"Not written: {cause}", reason == "frozen"
