"""Which anchors' code has moved into one file. A hook asks, so it must not check them all."""

from collections.abc import Iterator
from posixpath import basename

from strauss_kb.core.code.digests import marks_in, may_hold, sketch
from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.format.fingerprints import Baseline, baselines
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.pages import Page

MAX_SHARING_A_MARK = 40  # a word that more anchors have says nothing about any of them


def moved_into(
    checker: RecordChecker, path: str
) -> Iterator[tuple[Record, AnchorCheck, AnchorCheck]]:
    """Each record, with its check at the old address and at the new."""
    codebase, path, records = checker.codebase, canonical(path), checker.graph.records
    indexes = [index for page in records.pages if (index := _by_mark(page).get(family_of(path)))]
    if not (indexes and isinstance(source := codebase.tree.source(path), SourceFile)):
        return
    marks = source.marks | {basename(path)}
    suspects = {each for index in indexes for mark in index.keys() & marks for each in index[mark]}
    for id_, number, words in sorted(suspects):
        if (id_, number) in checker.in_place or not may_hold(marks, words):
            continue
        if records[id_].meta.anchors[number].path != path:
            check = codebase.check(baselines(records[id_])[number])
            if check.drift_class != "gone":
                checker.in_place.add((id_, number))
            arrival = checker.moves.arrival(check) if check.drift_class == "gone" else None
            if arrival and arrival.anchor.path == path:
                yield records[id_], check, arrival


@once_per_page
def _by_mark(page: Page) -> dict[str, dict[str, list[tuple[str, int, str]]]]:
    """For each family of files."""
    entries = grouped(
        ((family_of(baseline.anchor.path), mark), (record.id, number, words))
        for record in page
        if record.live and record.meta.anchors
        for number, baseline in enumerate(baselines(record))
        if baseline.anchor.hash and baseline.anchor.side != "old"
        for words in [_words(baseline)]
        for mark in set(marks_in(words)) or [basename(baseline.anchor.path)]
    )
    telling = (
        (family, (mark, holders))
        for (family, mark), holders in entries.items()
        if len(holders) <= MAX_SHARING_A_MARK
    )
    return {family: dict(marks) for family, marks in grouped(telling).items()}


def _words(baseline: Baseline) -> str:
    """An earlier release's stamp has only its symbol to go by."""
    stored = baseline.fingerprint
    return (stored and stored.words) or sketch(baseline.anchor.symbol or "")
