"""`annotate`: what an editor shows in one file."""

import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Annotated

from msgspec import Meta, json

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.worktree import MAX_FILE_BYTES
from strauss_kb.core.disk.files import printable
from strauss_kb.core.drift import governing
from strauss_kb.core.drift.assessment import Assessment, Assessor
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import compare
from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.finding import Finding, Severity
from strauss_kb.core.format.fingerprints import Baseline, baseline_of
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import flatten, headline
from strauss_kb.core.format.vocabulary import Standing
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.warnings import Grade
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.bases import bases_over, for_file
from strauss_kb.core.verb.command import NOT_A_FLAG, BaseParams, PathText, Result, arg, command
from strauss_kb.core.verb.problems import existing_snapshot, problems_of
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.editors.places import Place, Places

_KEY_OF_CHECK = {
    "type": "type",
    "assumption": "strauss_assumption",
    "superseded_by": "strauss_superseded_by",
    "supersession_cycle": "strauss_superseded_by",
    "supersedes": "strauss_supersedes",
    "backlink": "strauss_supersedes",
    "link_rel": "strauss_links",
    "link_target": "strauss_links",
}


class Annotate(BaseParams, kw_only=True):
    file: Annotated[
        PathText, arg("A source file or a record's file.", word="one", completes="path")
    ]
    text: Annotated[
        Annotated[str, Meta(max_length=MAX_FILE_BYTES)] | None,
        Meta(description="Unsaved text to give places in. The saved file is still what is judged."),
        NOT_A_FLAG,
    ] = None


class About(Result):
    concept_id: str
    title: str | None
    why: str | None
    standing: Standing
    replaced_by: list[str] = []


class Drift(Result):
    kind: str  # as in `check`
    message: str
    acceptable: bool  # by `settle --holds`
    grade: Grade
    digest: str  # of all that accepting it would stamp


class Anchored(Result):
    place: Place
    anchor: str
    whole_file: bool
    bundle_path: str
    record: About
    drift: Drift | None
    others_drifted: int  # of the record's anchors


class PlacedFinding(Result):
    place: Place
    severity: Severity
    check: str
    note: str


class Mention(Result):
    place: Place
    target: str
    target_line: int
    record: About | None = None


class Annotations(Result, kw_only=True):
    workspace: str
    bundle_paths: list[str]
    anchored: list[Anchored]
    findings: list[PlacedFinding]
    mentions: list[Mention]


@command(view="annotated")
def annotate(request: Request, params: Annotate) -> Annotations:
    """What an editor shows in one file, by line and column.

    In code: the anchored ranges, with their records and drift. In a record: its anchors, its
    `validate` findings, and where the ids and anchors in it lead.
    """
    given = params.bundle_path
    file = request.path(params.file)
    request = request if given else for_file(request, file)
    bases = [request.bundle(given)] if given else bases_over(request, [file])
    found = Annotations(
        workspace=printable(str(request.workspace)),
        bundle_paths=[printable(str(base)) for base in bases],
        anchored=[],
        findings=[],
        mentions=[],
    )
    if params.text is None and not file.is_file():
        raise KbError("not-found", f"{params.file} is not a file; check the path")
    for base in bases:
        if file.suffix == ".md" and os.path.realpath(file.parent) == os.path.realpath(base):
            _in_record(request, existing_snapshot(request, str(base)), file, params.text, found)
        else:
            own = request.for_base(str(base))
            names = (file, Path(os.path.realpath(file)))
            is_its_own = any(name.is_relative_to(own.code_root) for name in names)
            if not (given or is_its_own) and names[1].is_relative_to(request.top):
                continue
            path = own.repo_path(params.file)
            found.anchored += _in_code(own, request.snapshot(str(base)), path, params.text)
    return found


def _in_code(
    request: Request, snapshot: Snapshot, path: str, text: str | None
) -> Iterator[Anchored]:
    checker = request.checker(snapshot)
    anchors = grouped(
        (each.record.id, each)
        for each in governing.bearing_on(checker, path)
        if each.anchor.side != "old" and not each.record.forgotten
    )
    if not anchors:
        return
    assessor, codebase = Assessor(checker), checker.codebase
    places = Places(_saved_text(codebase, path) if text is None else text)
    source = codebase.tree.source(path) if text is None else SourceFile(path, text)
    for id_, own in anchors.items():
        found = ((each.anchor, _located(checker, each, source)) for each in own)
        here = [(anchor, places.lines(*(at[:2] if at else (1, 1)))) for anchor, at in found]
        yield from _anchored(assessor, snapshot, snapshot.graph.records[id_], here)


def _located(
    checker: RecordChecker, found: governing.Anchored, source: SourceFile | Unresolved
) -> Located | None:
    if not found.now:
        check = compare(baseline_of(found.record, found.anchor), source)
        if check.located:
            return check.located
    place = governing.place_of(checker, found)
    is_here = isinstance(source, SourceFile) and place.path == canonical(source.path)
    return compare(Baseline(place), source).located if is_here else None


def _in_record(
    request: Request, snapshot: Snapshot, file: Path, text: str | None, found: Annotations
) -> None:
    graph, assessor = snapshot.graph, Assessor(request.checker(snapshot))
    codebase = assessor.checker.codebase
    if text is None:
        text = _saved_text(request.codebase(str(snapshot.path)), file.name)
    places = Places(text)
    anchors, ids = places.anchors(), list(places.ids())
    if record := graph.records.get(file.stem):
        found.anchored += _anchored(assessor, snapshot, record, anchors)
    found.findings += [
        PlacedFinding(
            _place_of(each, places, anchors, ids), each.severity, each.check, flatten(each.note)
        )
        for each in problems_of(snapshot)
        if (each.file or f"{each.concept_id}.md") == file.name
    ]
    for anchor, place in anchors:
        if codebase.in_work_tree(anchor) and isinstance(
            codebase.tree.source(anchor.path), SourceFile
        ):
            at = codebase.tree.locate(anchor)
            line = at.start if isinstance(at, Located) else 1
            found.mentions.append(Mention(place, printable(str(codebase.root / anchor.path)), line))
    found.mentions += [
        Mention(
            place,
            printable(f"{snapshot.path}/{id_}.md"),
            1,
            _about(assessor.checker, graph.records[id_]),
        )
        for id_, place in ids
        if id_ in graph.records
    ]


def _saved_text(codebase: Codebase, path: str) -> str:
    source = codebase.tree.source(path)
    return source.text.removeprefix("\ufeff") if isinstance(source, SourceFile) else ""


def _anchored(
    assessor: Assessor, snapshot: Snapshot, record: Record, here: list[tuple[Anchor, Place]]
) -> Iterator[Anchored]:
    failing = {v.anchor: v for v in assessor.checker.notable(record)} if record.live else {}
    for anchor, place in here:
        drift = None
        if check := failing.get(anchor):
            found = assessor.assess(record, check)
            drift = Drift(
                found.kind, found.sentence, found.can_be_accepted, found.grade, _digest(found)
            )
        yield Anchored(
            place=place,
            anchor=flatten(anchor.label),
            whole_file=not (anchor.symbol or anchor.span),
            bundle_path=printable(str(snapshot.path)),
            record=_about(assessor.checker, record),
            drift=drift,
            others_drifted=len(failing.keys() - {anchor}),
        )


def _digest(found: Assessment) -> str:
    stamp = json.encode(found.now.current_fingerprint, order="deterministic")
    return sha256(stamp).hexdigest()[:16]


def _about(checker: RecordChecker, record: Record) -> About:
    about = summed_up(About, checker, record, replaced_by=heads(checker.graph, record))
    about.title, about.why = about.title and headline(about.title), about.why and flatten(about.why)
    return about


def _place_of(
    problem: Finding,
    places: Places,
    anchors: list[tuple[Anchor, Place]],
    ids: list[tuple[str, Place]],
) -> Place:
    """The anchor or id that the note names, else the key that was checked."""
    if problem.line:
        return places.lines(problem.line, problem.line)
    key = places.key(_KEY_OF_CHECK[problem.check]) if problem.check in _KEY_OF_CHECK else None
    if problem.check.startswith("anchor_"):
        named = (
            at for a, at in anchors if any(f" {n} " in problem.note for n in (a.label, a.repo))
        )
    else:
        words = problem.note.replace(",", " ").split()
        named = (at for id_, at in ids if id_ in words and at.line >= (key.line if key else 1))
    return next(named, key or places.lines(1, 1))
