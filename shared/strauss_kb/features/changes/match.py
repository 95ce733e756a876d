"""`match`: the records that a change touches."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from posixpath import dirname
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import structs

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import counted, few
from strauss_kb.core.format.times import parse_moment
from strauss_kb.core.format.vocabulary import CONCEPT_ID, Confidence, Materiality, Standing, Status
from strauss_kb.core.git.changes import Diff, Hunk
from strauss_kb.core.graph.warnings import RecordWarning
from strauss_kb.core.verb.all_bases import name_of
from strauss_kb.core.verb.bases import respelled
from strauss_kb.core.verb.command import NOT_A_FLAG, Piped, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.features.changes.diffing import ChangeParams, diffed
from strauss_kb.features.changes.placing import Placer, Precision, SymbolRange, landing

if TYPE_CHECKING:
    from strauss_kb.features.changes.fates import Story

_ORDER: tuple[Standing, ...] = ("current", "unsettled", "open", "superseded", "rejected")
_WARNINGS_SHOWN = ("drifted", "unchecked", "stale", "source-changed", "conflict")


class Match(ChangeParams, kw_only=True):
    symbol_ranges: Annotated[
        list[SymbolRange] | None, arg("Where symbols are. If given, none is resolved."), NOT_A_FLAG
    ] = None
    include_non_current: Annotated[
        bool, arg("Also open, unsettled, superseded and rejected records.")
    ] = False


class MatchedRecord(Result, kw_only=True):
    concept_id: str
    type: str
    title: str | None
    standing: Standing
    status: Status
    superseded_by: list[str]
    materiality: Materiality | None = None
    confidence: Confidence | None = None
    tags: list[str] = []
    anchor: Anchor
    warnings: list[RecordWarning] = []
    bundle_path: str | None = None  # left out for the base that was asked


class MatchedHunk(Result):
    file_path: str
    hunk: dict[str, Any]
    precision: Precision
    records: list[MatchedRecord]
    renamed_from: str | None = None


@command(view="matched", piped=Piped(("files", "symbolRanges"), unless="git"))
def match(request: Request, params: Match) -> list[MatchedHunk]:
    """Which records are anchored to each hunk of a change.

    Give files, git, staged or uncommitted. Only current records, unless asked.
    """
    if params.bundle_path or params.repo_root:
        return _match(request, params)
    here, default = request.workspace, request.bundle(None)
    with diffed("match", params, request.codebase(None), with_lines=False) as diff:
        paths = {dirname(path): None for c in diff.files for path in (c.path, c.old_path)}
    folders = dict.fromkeys(request.path(str(here / path)) for path in paths)
    inside = (folder for folder in folders if folder.is_relative_to(here))
    around = dict.fromkeys(b for folder in inside for b in request.bases_around(folder))
    others = [base for base in around if base != default]
    rows = _match(request, params, diff) if default in around or not others else []
    for base in others:
        rows += _in_another(request.for_base(str(base)), params, base)
    return rows


def _in_another(request: Request, params: Match, base: Path) -> Iterator[MatchedHunk]:
    """Paths come and go as the caller's workspace spells them."""
    here, root = request.workspace, request.code_root
    files = params.files and [
        structs.replace(
            file,
            file_path=respelled(file.file_path, here, root),
            renamed_from=file.renamed_from and respelled(file.renamed_from, here, root),
        )
        for file in params.files
    ]
    ranges = params.symbol_ranges and [
        structs.replace(each, file=respelled(each.file, here, root))
        for each in params.symbol_ranges
    ]
    own = structs.replace(params, bundle_path=str(base), files=files, symbol_ranges=ranges)
    name = name_of(request, base)
    for row in _match(request, own):
        row.file_path = respelled(row.file_path, root, here)
        row.renamed_from = row.renamed_from and respelled(row.renamed_from, root, here)
        row.records = [structs.replace(record, bundle_path=name) for record in row.records]
        if not row.file_path.startswith("../"):
            yield row


def _match(request: Request, params: Match, known: Diff | None = None) -> list[MatchedHunk]:
    snapshot = request.snapshot(params.bundle_path)
    checker = request.checker(snapshot, params.repo_root)

    @cache
    def described(concept_id: str, anchor: Anchor) -> MatchedRecord:
        record = checker.graph.records[concept_id]
        warnings = [each for each in checker.warnings(record) if each.kind in _WARNINGS_SHOWN]
        warnings += stories[concept_id].warnings if concept_id in stories else []
        return summed_up(
            MatchedRecord,
            checker,
            record,
            anchor=anchor,
            warnings=warnings,
            tags=[*record.meta.tags],
        )

    rows = []
    left_out: set[str] = set()
    with diffed("match", params, checker.codebase, known, with_lines=False) as diff:
        stories = _stories(request, params, checker, diff)
        if unwatched := _as_they_were(stories):
            checker = RecordChecker(
                checker.graph.after(unwatched), checker.now, checker.codebase, None
            )
        placer = Placer(checker, diff, params.symbol_ranges)
        placer.study()
        given = None if diff.old else params.files
        for n, change in enumerate(diff.files):
            request.progress(f"matched {n} of {len(diff.files)} files")
            echoes = given[n].hunks if given else map(_echo, change.hunks)
            placed = sorted(placer.placed(change), key=lambda each: _rank(each[0]))
            for echo, hunk in zip(echoes, change.hunks, strict=True):
                found = [(r, place) for r, places in placed if (place := landing(places, hunk))]
                if not params.include_non_current:
                    left_out.update(r.id for r, _ in found if r.standing != "current")
                if found := [(r, place) for r, place in found if r.id not in left_out]:
                    exact = all(place.precision == "symbol" for _, place in found)
                    records = [described(r.id, place.anchor) for r, place in found]
                    precision: Precision = "symbol" if exact else "file"
                    rows.append(
                        MatchedHunk(change.path, echo, precision, records, change.renamed_from)
                    )
            if not change.hunks and (ids := sorted(r.id for r, _ in placed if r.live)):
                how = (
                    f"was renamed from {change.renamed_from}" if change.renamed_from else "changed"
                )
                request.notice(f"{change.path} {how} with no hunk to match; it anchors {few(ids)}")
    if left_out:
        request.notice(
            f"left out {counted(len(left_out), 'record')} not current ({few(sorted(left_out))}); "
            "--include-non-current shows them"
        )
    return rows


def _stories(
    request: Request, params: Match, checker: RecordChecker, diff: Diff
) -> dict[str, "Story"]:
    """What the change did to the records whose files it touches."""
    base = request.cached(params.bundle_path).base
    files = (checker.codebase.root / c.old_path for c in diff.files if c.old_path.endswith(".md"))
    ids = [f.stem for f in files if f.parent == base.path and CONCEPT_ID.fullmatch(f.stem)]
    if not (ids and diff.old and diff.old.revision):
        return {}
    from strauss_kb.core.drift.assessment import Assessor
    from strauss_kb.features.changes.fates import BaseChanges

    return BaseChanges(Assessor(checker), base, diff.old.revision).stories(ids)


def _as_they_were(stories: dict[str, "Story"]) -> dict[str, Record]:
    """A change cannot get out from under a record by deleting it or its anchor."""
    return {
        id_: story.before
        for id_, story in stories.items()
        if story.before and {"deleted", "unanchored"}.intersection(story.hidden)
    }


def _rank(record: Record) -> tuple[int, float]:
    written = parse_moment(record.written_at)
    return _ORDER.index(record.standing), written.timestamp() if written else 0


def _echo(hunk: Hunk) -> dict[str, Any]:
    side = {"side": "old"} if hunk.side == "old" else {}
    return {"startLine": hunk.start_line, "endLine": hunk.end_line, **side}
