"""The bases that speak for a workspace: its own, the pinned ones and those around a file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from strauss_kb.core.disk.files import describe
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.governing import Governing
from strauss_kb.core.drift.notes import Note
from strauss_kb.core.git.layout import is_linked_work_tree
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.all_bases import bases_below, name_of
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.pins import Pin, Pins
from strauss_kb.core.workspace.root import BASE
from strauss_kb.errors import KbError

MAX_PROBLEMS_NAMED = 10


class OpenBase(NamedTuple):
    name: str | None  # its path; None for the default base
    snapshot: Snapshot
    checker: RecordChecker

    def spelled(self, files: Iterable[Path]) -> list[str]:
        """Those that its anchors can name, as they would."""
        root = self.checker.codebase.root
        return [file.relative_to(root).as_posix() for file in files if file.is_relative_to(root)]

    def shown(self, request: Request, found: Governing) -> Governing:
        """With its anchors spelled from the caller's workspace."""
        root = self.checker.codebase.root
        if root == request.own_workspace:
            return found
        return found._replace(at=tuple(respelled(a, root, request.own_workspace) for a in found.at))


def respelled(label: str, root: Path, start: Path) -> str:
    """A path or an anchor's label under `root`, from `start`."""
    if root == start:
        return label
    path, mark, rest = label.partition("#")
    return os.path.relpath(root / path, start) + "/" * path.endswith("/") + mark + rest


def for_file(request: Request, file: Path) -> Request:
    """The file decides the workspace if it has a base of its own outside ours, or a work tree."""
    around = request.workspaces_around(file.parent)
    if request.workspace in around:
        return request
    around = request.workspaces_around(Path(os.path.realpath(file.parent)))
    if not around or request.workspace in around:
        return request
    if around[-1].is_relative_to(request.workspace) and not is_linked_work_tree(around[-1]):
        return request  # our anchors reach into a submodule
    nearest = next((each for each in around if os.path.isdir(each / BASE)), None)
    return request.in_workspace(nearest) if nearest else request


def bases_over(request: Request, files: Iterable[Path]) -> list[Path]:
    """Every base above a file or below a folder, then the workspace's own and pinned.

    The caller's workspace stands for no target at all, so nothing below it is looked for.
    """
    is_folder = {file: os.path.isdir(file) for file in files}
    starts = dict.fromkeys(file if is_folder[file] else file.parent for file in is_folder)
    found = [base for start in starts for base in request.bases_around(start)]
    if folders := [file for file in is_folder if is_folder[file] and file != request.own_workspace]:
        try:
            found += bases_below(request, folders)
        except KbError as error:
            request.notice(describe(error))
    known = request.known_bases()
    if not (others := [base for base in dict.fromkeys(found) if base not in known]):
        return known
    real = set(map(os.path.realpath, known))
    return [*(base for base in others if os.path.realpath(base) not in real), *known]


def note_surfaced(request: Request, bases: list[OpenBase], notes: Sequence[Note]) -> None:
    for base in bases:
        if ids := dict.fromkeys(n.concept_id for n in notes if n.bundle_path == base.name):
            request.surfaced(base.snapshot, ids)


def open_bases(
    request: Request, only: str | None = None, over: Iterable[Path] = (), or_default: bool = True
) -> list[OpenBase]:
    """One base that cannot be read does not hide the others."""
    default, opened = request.own_workspace / BASE, []
    for path in (
        [request.bundle(only)] if only else bases_over(request, over) or [default] * or_default
    ):
        try:
            snapshot = request.snapshot(str(path))
        except (OSError, KbError) as error:
            request.notice(describe(error))
            continue
        name = None if path == default else _name(request, path, only)
        opened.append(OpenBase(name, snapshot, request.checker(snapshot)))
    return opened


def _name(request: Request, base: Path, only: str | None) -> str:
    """A pin goes by its path from the workspace, as in the manifests."""
    if only or any(pin.absolute == base for pin in request.pins.winners):
        return os.path.relpath(base, request.own_workspace)
    return name_of(request, base)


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
