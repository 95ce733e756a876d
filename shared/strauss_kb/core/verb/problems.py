"""What is wrong with a base's files, and with the manifests over it."""

import os
from collections.abc import Iterator

from msgspec import structs

from strauss_kb.core.disk.files import printable
from strauss_kb.core.disk.publish import STAGING_NAME
from strauss_kb.core.format.finding import Finding
from strauss_kb.core.graph.validation import problems
from strauss_kb.core.store.owned import conflicted_files, owned_file_faults
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError


def has_errors(found: list[Finding]) -> bool:
    return any(problem.severity == "error" for problem in found)


def manifest_problems(request: Request, snapshot: Snapshot) -> list[Finding]:
    return [
        structs.replace(fault, file=printable(os.path.relpath(fault.file or "", snapshot.path)))
        for pins in request.pins_over(snapshot.path)
        for fault in pins.faults
    ]


def staged_for(name: str) -> str:
    return STAGING_NAME.sub(r"\1", printable(name)).removesuffix(".md")


def existing_snapshot(request: Request, bundle: str | None) -> Snapshot:
    snapshot = request.cached(bundle).base.snapshot_between_writes()
    if not snapshot.exists:
        raise KbError("not-found", snapshot.absence)
    return snapshot


def problems_of(snapshot: Snapshot) -> list[Finding]:
    return [*_file_problems(snapshot), *problems(snapshot.graph)]


def _file_problems(snapshot: Snapshot) -> Iterator[Finding]:
    for each in snapshot.unreadable:
        yield Finding("parse", each.file[:-3], str(each), "error", each.file, each.line)
    for name, fault in owned_file_faults(snapshot.path).items():
        yield Finding("store_file", name, f"{name}: {fault}", "error", name)
    for name in conflicted_files(snapshot.path):
        note = f"{name} has git conflict markers; `strauss-kb validate --fix` resolves them"
        yield Finding("store_file", name, note, "error", name)
    for name in map(printable, snapshot.staging):
        note = f"{name} was left by a write that was cut short; check the record, then use --fix"
        yield Finding("staging", staged_for(name), note, "error", name)
