"""The bases that speak for a workspace: its own and the pinned ones."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from strauss_kb.commands.request import Request
from strauss_kb.disk.files import describe
from strauss_kb.drift.judge import Judge
from strauss_kb.errors import KbError
from strauss_kb.store.snapshot import Snapshot
from strauss_kb.workspace.notes import Note


class OpenBase(NamedTuple):
    name: str | None  # its path from the workspace; None for the default base
    snapshot: Snapshot
    judge: Judge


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
            request.notice(describe(error) if isinstance(error, OSError) else error.message)
            continue
        name = None if path == default else os.path.relpath(path, request.workspace)
        opened.append(OpenBase(name, snapshot, request.judge(snapshot)))
    return opened
