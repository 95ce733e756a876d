"""Where in a changed file a record's anchors lie."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from msgspec import Struct

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.code.locators.table import locate
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.governing import anchored_in
from strauss_kb.core.format.anchor import Anchor, Positive, Text
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.record import Record
from strauss_kb.core.git.changes import Diff, FileChange, Hunk, Version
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

    def placed(self, change: FileChange) -> list[tuple[Record, list[Place]]]:
        """The records anchored to the file, under its new name or its old one, by id."""
        anchors = grouped(
            (record.id, Place(anchor, self._ranges(anchor, change)))
            for path in dict.fromkeys(_names(change))
            for record, anchor in anchored_in(self._checker, path)
        )
        return [(self._checker.graph.records[id_], anchors[id_]) for id_ in sorted(anchors)]

    def _ranges(self, anchor: Anchor, change: FileChange) -> list[tuple[int, int]]:
        if anchor.span:
            return [(anchor.span.start, anchor.span.end)]
        if not anchor.symbol:
            return []
        new_path, old_path = _names(change)
        old = anchor.side == "old"
        if not self._resolving:
            return [] if old else self._known.get((new_path, anchor.symbol), [])
        version, path = (self._diff.old, old_path) if old else (self._diff.new, new_path)
        found = version and locate(self._source(version, path), anchor)
        return [(found.start, found.end)] if isinstance(found, Located) else []


def _names(change: FileChange) -> tuple[str, str]:
    return canonical(change.path), canonical(change.old_path)
