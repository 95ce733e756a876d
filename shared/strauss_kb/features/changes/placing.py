"""Where in a changed file a record's anchors lie."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from msgspec import Struct

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.code.locators.table import locate
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.governing import Anchored, anchored_in, bearing_on, place_of
from strauss_kb.core.drift.moved_in import expect_files
from strauss_kb.core.format.anchor import Anchor, Positive, Text
from strauss_kb.core.format.fingerprints import baseline_of
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.record import Record
from strauss_kb.core.git.changes import Diff, FileChange, Hunk, Version
from strauss_kb.core.git.repository import INDEX
from strauss_kb.core.graph.index import grouped

Precision = Literal["symbol", "file"]


class SymbolRange(Struct, rename="camel"):
    file: Text
    symbol: Text
    start_line: Positive
    end_line: Positive


class Place(NamedTuple):
    anchor: Anchor
    ranges: Sequence[tuple[int, int]]  # none for a whole file, or a symbol that was not found

    @property
    def lost(self) -> bool:
        return bool(self.anchor.symbol) and not self.ranges

    @property
    def precision(self) -> Precision:
        return "symbol" if self.ranges else "file"

    def covers(self, hunk: Hunk) -> bool:
        return (self.anchor.side or "new") == hunk.side and (
            not self.ranges or any(hunk.overlaps(*lines) for lines in self.ranges)
        )


def landing(places: Iterable[Place], hunk: Hunk) -> Place | None:
    """The first anchor on the hunk. A lost symbol could be anywhere, so it comes last."""
    return min((p for p in places if p.covers(hunk)), key=lambda p: p.lost, default=None)


class Placer:
    def __init__(
        self, checker: RecordChecker, diff: Diff, known: Sequence[SymbolRange] | None = None
    ) -> None:
        """With `known` ranges, no symbol is looked for in the code."""
        self._checker = checker
        self._diff = diff
        self._resolving = known is None
        self._known = grouped(
            ((canonical(each.file), each.symbol), (each.start_line, each.end_line))
            for each in known or ()
        )
        self._source = cache(Version.source)

    def study(self) -> None:
        """Get ready for all the files of the diff."""
        checker, new = self._checker, self._diff.new
        found = [e for change in self._diff.files for e in anchored_in(checker, change.path)]
        checker.studied({each.record for each in found})
        expect_files(checker, len(self._diff.files))
        placed = [each for each in found if self._resolving and each.anchor.side != "old"]
        placed = [each for each in placed if each.anchor.symbol or each.anchor.span]
        if new.revision and new.revision != INDEX:
            new.git.read_ahead(new.revision, {each.anchor.path for each in placed})
        checker.codebase.comparer.study(
            (baseline_of(record, anchor), self._source(new, anchor.path))
            for record, anchor, _ in placed
        )

    def placed(self, change: FileChange) -> list[tuple[Record, list[Place]]]:
        """The records anchored to the file, under its new name or its old one, by id."""
        new_path, old_path = _names(change)
        found = [*bearing_on(self._checker, new_path)]
        if old_path != new_path:
            known = {each[:2] for each in found}
            found += (e for e in anchored_in(self._checker, old_path) if e[:2] not in known)
        anchors = grouped(
            (each.record.id, Place(each.anchor, self._ranges(each, change))) for each in found
        )
        return [(self._checker.graph.records[id_], anchors[id_]) for id_ in sorted(anchors)]

    def _ranges(self, found: Anchored, change: FileChange) -> list[tuple[int, int]]:
        anchor, (new_path, old_path) = found.anchor, _names(change)
        if not (anchor.symbol or anchor.span):
            return []
        old = anchor.side == "old"
        stated = [(anchor.span.start, anchor.span.end)] if anchor.span else []
        if not self._resolving:
            return stated or ([] if old else self._known.get((new_path, anchor.symbol or ""), []))
        version, path = (self._diff.old, old_path) if old else (self._diff.new, new_path)
        if not version:
            return stated
        source = self._source(version, path)
        located = self._checker.codebase.comparer.compare(
            baseline_of(found.record, anchor), source
        ).located
        if found.now or not located:
            place = place_of(self._checker, found)
            moved = place.path == path and locate(source, place)
            located = moved if isinstance(moved, Located) else located
        return located.parts if located else stated


def _names(change: FileChange) -> tuple[str, str]:
    return canonical(change.path), canonical(change.old_path)
