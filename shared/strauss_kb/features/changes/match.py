"""`match`: the records that a change touches."""

from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import counted, few
from strauss_kb.core.format.times import parse_moment
from strauss_kb.core.format.vocabulary import CONCEPT_ID, Confidence, Materiality, Standing, Status
from strauss_kb.core.git.changes import Diff, Hunk
from strauss_kb.core.graph.warnings import RecordWarning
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
    with diffed("match", params, checker.codebase) as diff:
        stories = _stories(request, params, checker, diff)
        if unwatched := _as_they_were(stories):
            checker = RecordChecker(
                checker.graph.after(unwatched), checker.now, checker.codebase, None
            )
        placer = Placer(checker, diff, params.symbol_ranges)
        given = None if diff.old else params.files
        for n, change in enumerate(diff.files):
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
    files = (checker.codebase.root / change.old_path for change in diff.files)
    ids = [
        file.stem
        for file in files
        if file.parent == base.path and CONCEPT_ID.fullmatch(file.stem) and file.suffix == ".md"
    ]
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
