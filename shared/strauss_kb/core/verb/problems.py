"""What is wrong with a base's files, and with the manifests over it."""

import os
from collections.abc import Iterator

from strauss_kb.core.disk.files import printable
from strauss_kb.core.disk.publish import STAGING_NAME
from strauss_kb.core.graph.validation import Problem, problems
from strauss_kb.core.store.owned import owned_file_faults
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError


def has_errors(found: list[Problem]) -> bool:
    return any(problem.severity == "error" for problem in found)


def manifest_problems(request: Request, snapshot: Snapshot) -> list[Problem]:
    return [
        Problem(
            "manifest",
            fault.file.name,
            fault.note,
            "error" if fault.severe else "warning",
            printable(os.path.relpath(fault.file, snapshot.path)),
        )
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


def problems_of(snapshot: Snapshot) -> list[Problem]:
    return [*_file_problems(snapshot), *problems(snapshot.graph)]


def _file_problems(snapshot: Snapshot) -> Iterator[Problem]:
    for each in snapshot.unreadable:
        yield Problem("parse", each.file[:-3], str(each), "error", each.file, each.line)
    for name, fault in owned_file_faults(snapshot.path).items():
        yield Problem("store_file", name, f"{name}: {fault}", "error", name)
    for name in map(printable, snapshot.staging):
        note = f"{name} was left by a write that was cut short; check the record, then use --fix"
        yield Problem("staging", staged_for(name), note, "error", name)
