"""`check`: the gate for CI and commit hooks."""

import os
from collections.abc import Iterator
from copy import copy
from typing import Annotated, Literal

from strauss_kb.core.disk.files import printable
from strauss_kb.core.drift.assessment import Assessment, Assessor, in_doubt
from strauss_kb.core.drift.checker import RecordChecker, stamped_records, watched_records
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.since import BranchChanges
from strauss_kb.core.format.finding import Finding
from strauss_kb.core.graph.validation import forks
from strauss_kb.core.store.base import Base
from strauss_kb.core.verb.all_bases import (
    AllBases,
    aimed_in_prose,
    each_base,
    name_the_others,
)
from strauss_kb.core.verb.command import BaseParams, PathText, RepoRoot, arg, command
from strauss_kb.core.verb.problems import existing_snapshot, manifest_problems, problems_of
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import work_tree
from strauss_kb.errors import KbError
from strauss_kb.features.changes.text import Checked, CheckFinding, as_github, as_text
from strauss_kb.features.changes.unwatched import Asked, unstamped_count, unwatched


class Check(BaseParams, kw_only=True):
    since: Annotated[
        PathText | None, arg("Judge only what changed since this branch left that git ref.")
    ] = None
    format: Annotated[Literal["text", "json", "github", "sarif"] | None, arg("How to report.")] = (
        None
    )
    fetch: Annotated[bool, arg("Fetch the other repositories that anchors name.")] = False
    allow: Annotated[
        Literal["light"] | None, arg("Let changes to annotations and local names pass.")
    ] = None
    require_stamps: Annotated[bool, arg("Fail on an anchor that has no stamp.")] = False
    repo_root: RepoRoot = None
    all_bases: AllBases = False


def as_sarif(result: Checked) -> str:
    from strauss_kb.features.changes.sarif import sarif_log

    return sarif_log(result)


@command(
    view="checked",
    fetches=True,
    text=as_text,
    formats={"text": as_text, "github": as_github, "sarif": as_sarif},
    exit_code=lambda params, result: not result.ok,
)
def check(request: Request, params: Check) -> Checked:
    """Validate the base and check live records against the code.

    Exits 1 on a validation error, or on anchored code that has changed or gone.
    """
    if params.all_bases:
        parts = [_check(each, own, name) for name, each, own in each_base(request, params)]
        return Checked.of_all(parts)
    if not params.bundle_path:
        name_the_others(request)
        if request.notices and not os.path.isdir(request.bundle(None)):
            raise KbError("not-found", f"there is no base here, and {request.notices[-1]}")
    return _check(request, params, None)


def _check(request: Request, params: Check, name: str | None) -> Checked:
    snapshot = existing_snapshot(request, params.bundle_path)
    records = [record for record in stamped_records(snapshot.graph) if record.live]
    stamped = [anchor for record in records for anchor in record.meta.anchors if anchor.hash]
    checker = request.checker(snapshot, params.repo_root, fetching=stamped if params.fetch else ())
    codebase, assessor = checker.codebase, Assessor(checker)
    branch = (
        BranchChanges(codebase, snapshot.path, params.since, request.notice)
        if params.since
        else None
    )
    problems = [*problems_of(snapshot), *forks(snapshot.graph)]
    found = [p for p in problems if not branch or branch.caused_problem(p)]
    found += manifest_problems(request, snapshot)
    found += (_drift(codebase, each, params.allow) for each in assessor.of_all(records, branch))
    if branch and branch.record_ids:
        found += _hidden(assessor, request.cached(params.bundle_path).base, branch)
    found += _changed_sources(checker, branch)
    if checker.doubt:  # a gate that checked nothing must not pass
        found.append(Finding("repo-root", "anchors", checker.doubt, "error", "."))
    if request.uses_state and (not name or codebase.root == request.workspace):
        from strauss_kb.features.state.api import check_findings

        found += check_findings(request, branch)
    root = codebase.root if params.repo_root else request.workspace
    findings = [CheckFinding.of(each, snapshot.path, root) for each in found]
    if not checker.doubt:
        findings += unwatched(checker, branch, Asked(snapshot.path, root, params.require_stamps))
    is_default = request.bundle(params.bundle_path) == request.bundle(None)
    findings = [*map(copy, findings)] if params.bundle_path else findings
    for each in findings if params.bundle_path else ():
        each.bundle_path = name
        if not is_default:
            each.message = aimed_in_prose(each.message, name or params.bundle_path)
    top = work_tree(root, request.caller)
    errors = sum(finding.severity == "error" for finding in findings)
    return Checked(
        ok=not errors,
        record_count=len(snapshot.graph.records),
        anchors_checked=0 if checker.doubt else len(stamped),
        anchors_unstamped=unstamped_count(snapshot.graph),
        errors=errors,
        warnings=len(findings) - errors,
        findings=findings,
        folder=printable(os.path.relpath(root, top)),
    )


def _hidden(assessor: Assessor, base: Base, branch: BranchChanges) -> Iterator[Finding]:
    from strauss_kb.features.changes.fates import BaseChanges

    for id_, story in BaseChanges(assessor, base, branch.start).stories(branch.record_ids).items():
        for warning in story.warnings:
            step = f"`strauss-kb review --since {branch.start[:12]}` shows it"
            yield Finding(warning.kind, id_, f"{warning}; {step}", "warning")


def _changed_sources(checker: RecordChecker, branch: BranchChanges | None) -> Iterator[Finding]:
    for record in (record for record in watched_records(checker.graph) if record.live):
        for change in checker.changed_sources(record):
            path = change.resource
            if not branch or branch.touched_record(record.id) or branch.touched_file(path):
                note = f"{in_doubt(record)}: its source is {change}; remember it again or forget it"
                file = str(checker.codebase.root / path) if change.reason == "changed" else None
                yield Finding("source-changed", record.id, note, "warning", file)


def _drift(codebase: Codebase, found: Assessment, allowed: str | None) -> Finding:
    now, file, line = found.now, None, None
    if now.source and codebase.in_work_tree(now.anchor):
        file = str(codebase.root / now.anchor.path)
        line = now.located.start if now.located else None
    place = found.destination.label if found.destination else None
    severity = "warning" if found.grade == allowed else found.severity
    return Finding(
        found.kind, found.record.id, found.sentence, severity, file, line, place, found.grade
    )
