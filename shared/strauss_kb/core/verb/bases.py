"""The bases that speak for a workspace: its own and the pinned ones."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from strauss_kb.core.disk.files import describe
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.notes import Note
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.pins import Pin, Pins
from strauss_kb.errors import KbError

MAX_PROBLEMS_NAMED = 10


class OpenBase(NamedTuple):
    name: str | None  # its path from the workspace; None for the default base
    snapshot: Snapshot
    checker: RecordChecker


def note_surfaced(request: Request, bases: list[OpenBase], notes: Sequence[Note]) -> None:
    for base in bases:
        if ids := dict.fromkeys(n.concept_id for n in notes if n.bundle_path == base.name):
            request.surfaced(base.snapshot, ids)


def open_bases(request: Request, only: str | None = None) -> list[OpenBase]:
    """One base that cannot be read does not hide the others."""
    default, opened = request.bundle(None), []
    for path in [request.bundle(only)] if only else request.known_bases() or [default]:
        try:
            snapshot = request.snapshot(str(path))
        except (OSError, KbError) as error:
            request.notice(describe(error))
            continue
        name = None if path == default else os.path.relpath(path, request.workspace)
        opened.append(OpenBase(name, snapshot, request.checker(snapshot)))
    return opened


def report_problems(request: Request, pins: Pins) -> None:
    for fault in pins.faults[:MAX_PROBLEMS_NAMED]:
        request.notice(fault.note)
    if (more := len(pins.faults) - MAX_PROBLEMS_NAMED) > 0:
        request.notice(f"{more} more faults in the pin manifests; `strauss-kb validate` names all")


def pinned_snapshot(request: Request, pin: Pin) -> Snapshot:
    """A base that cannot be opened is named and counts as missing, so it hides no other."""
    try:
        return request.snapshot(str(pin.absolute))
    except (KbError, OSError) as error:
        cause = describe(error)
        request.notice(f"skipped the pin {pin.path}: {cause}")
        return Snapshot(pin.absolute, False, Graph({}))
