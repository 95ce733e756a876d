"""Which anchors' code has moved into one file. A hook asks, so it must not check them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from posixpath import basename

from strauss_kb.core.code.digests import marks_in, may_hold, sketch
from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.assessment import Assessment
from strauss_kb.core.drift.checker import RecordChecker, stamped_records
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline, baseline_of, baselines
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_graph, once_per_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.pages import Page

MAX_SHARING_A_MARK = 40  # a word that more anchors have says nothing about any of them
MANY_FILES = 100  # for more, checking every anchor once is quicker than sifting them for each


@dataclass(eq=False, slots=True)
class _Stamp:
    record: Record
    number: int
    baseline: Baseline
    path: str


def moved_into(
    checker: RecordChecker, path: str
) -> Iterator[tuple[Record, AnchorCheck, AnchorCheck]]:
    """Each record, with its check at the old address and at the new."""
    if checker.codebase.pace.must_hurry:
        return
    path, known = canonical(path), checker.lost_to
    for record, check in _suspects(checker, path) if known is None else known.get(path, ()):
        arrival = checker.moves.arrival(check) if _is_lost(check) else None
        if arrival and check.anchor.path != path == arrival.anchor.path:
            _grade(checker, record, check, arrival)
            yield record, check, arrival


def new_name(checker: RecordChecker, record: Record, anchor: Anchor) -> Anchor | None:
    """Its code's address, if that has changed within its file."""
    if not (record.live and anchor.hash and anchor.symbol):
        return None
    baseline = baseline_of(record, anchor)
    if checker.codebase.tree.is_quiet(anchor.path, baseline):
        return None
    check = checker.codebase.check(baseline)
    arrival = checker.moves.arrival(check) if _is_lost(check) else None
    if not (arrival and arrival.anchor.path == anchor.path):
        return None
    _grade(checker, record, check, arrival)
    return arrival.anchor


def _grade(
    checker: RecordChecker, record: Record, check: AnchorCheck, arrival: AnchorCheck
) -> None:
    checker.graded[check.baseline] = Assessment.of_arrival(record, check, arrival).gravest


def expect_files(checker: RecordChecker, count: int) -> None:
    """Call it before asking about many."""
    if count <= MANY_FILES:
        return
    from strauss_kb.core.drift.search_party import SearchParty

    with SearchParty(checker.moves) as party:
        live = checker.studied((r for r in stamped_records(checker.graph) if r.live), party.scout)
        lost = [(r, c) for r in live for c in checker.notable(r) if _is_lost(c)]
        party.finish(check for _, check in lost)
    checker.lost_to = grouped(
        (arrival.anchor.path, (record, check))
        for record, check in lost
        if (arrival := checker.moves.arrival(check))
    )


def _is_lost(check: AnchorCheck) -> bool:
    return check.drift_class == "gone" or check.may_have_left


def _suspects(checker: RecordChecker, path: str) -> Iterator[tuple[Record, AnchorCheck]]:
    codebase, indexes = checker.codebase, _indexes(checker.graph, family_of(path))
    if not (indexes and isinstance(source := codebase.tree.source(path), SourceFile)):
        return
    marks = source.marks | {basename(path)}
    suspects = {each for index in indexes for mark in index.keys() & marks for each in index[mark]}
    is_quiet = codebase.tree.is_quiet
    in_doubt = (each for each in suspects if not is_quiet(each.path, each.baseline))
    for each in sorted(in_doubt, key=attrgetter("record.id", "number")):
        if each.path != path and may_hold(marks, _words(each.baseline)):
            yield each.record, codebase.check(each.baseline)


@once_per_graph
def _indexes(graph: Graph, family: str) -> list[dict[str, list[_Stamp]]]:
    return [index for page in graph.records.pages if (index := _by_mark(page).get(family))]


@once_per_page
def _by_mark(page: Page) -> dict[str, dict[str, list[_Stamp]]]:
    """For each family of files."""
    entries = grouped(
        ((family_of(stamp.path), mark), stamp)
        for record in page
        if record.live and record.meta.anchors
        for number, baseline in enumerate(baselines(record))
        if baseline.anchor.hash and baseline.anchor.side != "old"
        for stamp in [_Stamp(record, number, baseline, baseline.anchor.path)]
        for mark in set(marks_in(_words(baseline))) or [basename(stamp.path)]
    )
    telling = (
        (family, (mark, holders))
        for (family, mark), holders in entries.items()
        if len(holders) <= MAX_SHARING_A_MARK
    )
    return {family: dict(marks) for family, marks in grouped(telling).items()}


def _words(baseline: Baseline) -> str:
    """An earlier release's stamp has only its symbol to go by."""
    return baseline.words or sketch(baseline.anchor.symbol or "")
