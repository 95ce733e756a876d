"""`check`: the gate for CI and commit hooks."""

import os
from collections.abc import Iterator
from typing import Annotated, Literal

from strauss_kb.core.drift.checker import RecordChecker, stamped_records, watched_records
from strauss_kb.core.drift.classes import Classifier, what_happened
from strauss_kb.core.drift.since import BranchChanges
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import flatten, headline
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.pages import Page
from strauss_kb.core.verb.command import BaseParams, PathText, RepoRoot, arg, command
from strauss_kb.core.verb.problems import existing_snapshot, manifest_problems, problems_of
from strauss_kb.core.verb.request import Request
from strauss_kb.features.changes.text import Checked, Finding, as_github, as_sarif, as_text


class Check(BaseParams, kw_only=True):
    since: Annotated[
        PathText | None, arg("Judge only what changed since this branch left that git ref.")
    ] = None
    format: Annotated[Literal["text", "json", "github", "sarif"] | None, arg("How to report.")] = (
        None
    )
    fetch: Annotated[bool, arg("Fetch the other repositories that anchors name.")] = False
    repo_root: RepoRoot = None


@command(
    view="checked",
    text=as_text,
    formats={"text": as_text, "github": as_github, "sarif": as_sarif},
    exit_code=lambda params, result: not result.ok,
)
def check(request: Request, params: Check) -> Checked:
    """Validate the base and check live records against the code.

    Exits 1 on a validation error, or on anchored code that has changed or gone.
    """
    snapshot = existing_snapshot(request, params.bundle_path)
    records = [record for record in stamped_records(snapshot.graph) if record.live]
    stamped = [anchor for record in records for anchor in record.meta.anchors if anchor.hash]
    checker = request.checker(snapshot, params.repo_root, fetching=stamped if params.fetch else ())
    codebase, classifier = checker.codebase, Classifier(checker)
    branch = (
        BranchChanges(codebase, snapshot.path, params.since, request.notice)
        if params.since
        else None
    )
    folder = os.path.relpath(snapshot.path, codebase.root)

    findings = [
        Finding(
            p.severity,
            p.check,
            p.concept_id,
            flatten(p.note),
            os.path.normpath(f"{folder}/{p.file or p.concept_id + '.md'}"),
            p.line or 1,
        )
        for p in problems_of(snapshot) + manifest_problems(request, snapshot)
        if not branch or p.check == "manifest" or branch.caused_problem(p)
    ]
    for record in records:
        findings += _drift(classifier, record, f"{folder}/{record.id}.md", branch)
    findings += _changed_sources(checker, folder, branch)
    if request.uses_state:
        from strauss_kb.features.state.api import check_findings

        findings += check_findings(request, codebase.root, branch)
    errors = sum(finding.severity == "error" for finding in findings)
    return Checked(
        ok=not errors,
        record_count=len(snapshot.graph.records),
        anchors_checked=len(stamped),
        anchors_unstamped=sum(map(_unstamped, snapshot.graph.records.pages)),
        errors=errors,
        warnings=len(findings) - errors,
        findings=findings,
    )


@once_per_page
def _unstamped(page: Page) -> int:
    return sum(not anchor.hash for record in page if record.live for anchor in record.meta.anchors)


def _changed_sources(
    checker: RecordChecker, folder: str, branch: BranchChanges | None
) -> Iterator[Finding]:
    for record in (record for record in watched_records(checker.graph) if record.live):
        for change in checker.changed_sources(record):
            path = change.resource
            if not branch or branch.touched_record(record.id) or branch.touched_file(path):
                claim = f"“{headline(record.meta.title or record.id)}” may no longer hold"
                message = flatten(
                    f"{claim}: its source is {change}; remember it again or forget it"
                )
                file = path if change.reason == "changed" else f"{folder}/{record.id}.md"
                yield Finding("warning", "source-changed", record.id, message, file, 1)


def _drift(
    classifier: Classifier, record: Record, record_file: str, branch: BranchChanges | None
) -> Iterator[Finding]:
    for found in classifier.checker.failing(record):
        if branch and not branch.touched_record(record.id) and not branch.changed_code(found):
            continue
        kind, what = what_happened(classifier, record, found)
        in_view = found.source and classifier.checker.codebase.in_work_tree(found.anchor)
        yield Finding(
            severity="error" if kind in ("changed", "gone") else "warning",
            check=kind,
            concept_id=record.id,
            message=flatten(f"{found.anchor.label} {what}"),
            file=found.anchor.path if in_view else record_file,
            line=found.located.start if in_view and found.located else 1,
        )
