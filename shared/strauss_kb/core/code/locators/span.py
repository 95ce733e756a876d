"""An anchor on a run of lines. It follows what they say, wherever in their definition that goes."""

import re
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from strauss_kb.core.code.digests import checksum, digest, marks_of, may_hold, sketch
from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.locators.located import Located, Verdict
from strauss_kb.core.code.outlines.outline import Definition, Leaf, Outline
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import V2, Fingerprint

_BY_LINES = "lines"
_REACHES = (4, 8, 16, 32, 64)
_SCOPES = ("function", "method", "constructor")
_CONTINUING = re.compile(r"\d+ (?:[&?]?\.|->|\|[>|]?|&&|\?\??)")  # after the leaf's nesting
# Not in a comment, nor after an operator, where the statement goes on without it too.
_ESCAPED_BREAK = re.compile(r"(?!.*\s(?:#|//) ).*[^\s&|,]\s*\\\s*")
_REMOVED = Unresolved("span-removed")


class _Place(NamedTuple):
    """What tells the span from its twins. Runs of leaves are known by their sums."""

    size: int
    own: int
    reach: int  # how many leaves on each side are its neighbours
    before: int
    after: int
    ordinal: int  # among its twins
    twins: int  # itself included
    runs_on: int = 1  # 0 if its last statement or value ends with it


class _Stream:
    def __init__(self, leaves: list[Leaf], source: SourceFile) -> None:
        self.leaves, self.source = leaves, source
        self._sums = [0, *accumulate(checksum(leaf.text) for leaf in leaves)]

    def sum(self, start: int, end: int) -> int:
        return (self._sums[min(end, len(self.leaves))] - self._sums[max(start, 0)]) & 0xFFFFFF

    def digest(self, start: int, size: int) -> str:
        first, *rest = self.leaves[start : start + size]
        return V2 + digest([first.text, *(f"\0{leaf.joint}\0{leaf.text}" for leaf in rest)])

    def copies(self, size: int, own: int, value: str) -> list[int]:
        starts = range(len(self.leaves) - size + 1)
        return [s for s in starts if self.sum(s, s + size) == own and self.digest(s, size) == value]

    def neighbours(self, start: int, size: int, reach: int) -> tuple[int, int]:
        return self.sum(start - reach, start), self.sum(start + size, start + size + reach)

    def is_line_break(self, at: int) -> bool:
        return at in (0, len(self.leaves)) or self.leaves[at - 1].end < self.leaves[at].start

    def runs_on(self, start: int, end: int) -> bool:
        """Whether a statement or a value that is in those leaves goes on after them."""
        if end >= len(self.leaves):
            return False
        following, line = self.leaves[end], self.leaves[end - 1].end
        if following.depth > min(leaf.depth for leaf in self.leaves[start:end]):
            return True
        if not self.is_line_break(end):
            return False
        is_operator = _CONTINUING.fullmatch(following.text) and not following.joint.strip(")")
        return bool(is_operator or _ESCAPED_BREAK.fullmatch(self.source.text_of(line, line)))

    def located(self, start: int, end: int) -> Located:
        inside = self.leaves[start:end]
        return Located(min(leaf.start for leaf in inside), max(leaf.end for leaf in inside))


def fits(anchor: Anchor) -> bool:
    return anchor.span is not None


def locate(source: SourceFile, anchor: Anchor) -> Located | Unresolved:
    span = anchor.span
    if not (span and 1 <= span.start <= span.end <= len(source.lines)):
        return Unresolved("span-out-of-range")
    if not source.text_of(span.start, span.end).strip():
        return Unresolved("span-is-blank")
    return Located(span.start, span.end)


def fingerprint(source: SourceFile, anchor: Anchor, located: Located) -> Fingerprint:
    inside, means, by = list[int](), "", ""
    with suppress(GrammarUnavailable):
        names = outlined(source.path, source.text)
        if scope := _scope_of(names.outline, located):
            means = names.of(scope)
        stream = _stream(source, means, by) or _Stream([], source)
        inside = _inside(stream, located)
    if not inside:  # comments, or a part of one long string
        means, by, stream = "", _BY_LINES, _lines_of(source)
        inside = _inside(stream, located)
    start, size = inside[0], inside[-1] - inside[0] + 1
    value, own = stream.digest(start, size), stream.sum(start, start + size)
    others = [at for at in stream.copies(size, own, value) if at != start]

    def tells_apart(reach: int) -> bool:
        ours = stream.neighbours(start, size, reach)
        return all(stream.neighbours(other, size, reach) != ours for other in others)

    def marks_its_place(reach: int) -> bool:
        """Once it is edited, only its neighbours say where it is."""
        edges = _edges(stream, reach, *stream.neighbours(start, size, reach))
        return min(map(len, edges)) == 1

    reaches = [*filter(tells_apart, _REACHES)] or [0]
    reach = next(filter(marks_its_place, reaches), reaches[0])
    neighbours = stream.neighbours(start, size, reach)
    twins = [at for at in others if stream.is_line_break(at) and stream.is_line_break(at + size)]
    among_twins = sum(at < start for at in twins), len(twins) + 1
    place = _Place(
        size, own, reach, *neighbours, *among_twins, int(stream.runs_on(start, start + size))
    )
    words = sketch(source.text_of(located.start, located.end))
    return Fingerprint(value, means=means, by=by, place=" ".join(map(str, place)), words=words)


def judge(source: SourceFile, anchor: Anchor, stored: Fingerprint) -> Verdict:
    try:
        place = _Place(*map(int, stored.place.split()))
    except (TypeError, ValueError):
        return Verdict(locate(source, anchor))
    stream = _stream(source, stored.means, stored.by)
    if stream is None:
        return Verdict(Unresolved("symbol-not-found"))
    start = _unchanged(stream, place, stored) if place.size > 0 else None
    if start is not None:
        found, stated = stream.located(start, start + place.size), locate(source, anchor)
        is_in_place = isinstance(stated, Located) and _inside(stream, stated) == _inside(
            stream, found
        )
        return Verdict(stated if is_in_place else found, same=True)
    return Verdict(_edited(stream, place) or _as_stated(source, anchor, stream))


def _scope_of(outline: Outline, located: Located) -> Definition | None:
    """The outermost function around it."""
    around = (d for d in outline.definitions if d.start <= located.start <= located.end <= d.end)
    return next((each for each in around if each.kind in _SCOPES), None)


def _stream(source: SourceFile, means: str, by: str) -> _Stream | None:
    if by == _BY_LINES:
        return _lines_of(source)
    names = outlined(source.path, source.text)
    if not means:
        return _Stream(names.outline.leaves(None), source)
    found = names.resolve(means, exactly=True)
    if isinstance(found, Unresolved):
        return None
    return _Stream([leaf for each in found for leaf in names.outline.leaves(each)], source)


def _lines_of(source: SourceFile) -> _Stream:
    return _Stream(Outline(source.text).leaves(None), source)


def _inside(stream: _Stream, located: Located) -> list[int]:
    found = [at for at, leaf in enumerate(stream.leaves) if located.touches(leaf.start, leaf.end)]
    spills = (stream.leaves[at].start < located.start < stream.leaves[at].end for at in found)
    return [] if all(spills) else found


def _unchanged(stream: _Stream, place: _Place, stored: Fingerprint) -> int | None:
    """Where the stamped leaves are now. A twin must never stand in for them."""
    sides = {}
    for at in stream.copies(place.size, place.own, stored.value):
        if not place.runs_on and stream.runs_on(at, at + place.size):
            continue
        before, after = stream.neighbours(at, place.size, place.reach)
        left, right = (
            bool(place.reach) and s for s in (before == place.before, after == place.after)
        )
        # A formatter may join it to its neighbours. Anything else on its lines is an edit.
        if (left or stream.is_line_break(at)) and (right or stream.is_line_break(at + place.size)):
            sides[at] = left + right
    best = max(sides, key=sides.__getitem__, default=None)
    if best is None or sides[best] == 2:
        return best
    if len(sides) < place.twins:
        return None
    if len(sides) == place.twins and place.ordinal in range(place.twins):
        best = list(sides)[place.ordinal]
    elif not sides[best]:
        return None
    if (gap := _gap(stream, place)) and gap[0] < gap[1]:
        return best if gap[0] <= best < gap[1] else None
    return best if sides[best] or not _is_a_twin(stream, place, best, stored.words) else None


def _is_a_twin(stream: _Stream, place: _Place, copy: int, words: str) -> bool:
    """Whether the span seems to be beside its one remaining neighbour, edited or swapped."""
    start, size = _beside_a_neighbour(stream, place), place.size
    if start is None or not 0 <= start <= len(stream.leaves) - size:
        return False
    if abs(copy - start) <= size:  # a line like it was added, as to a list of routes
        return False
    if not (stream.is_line_break(start) and stream.is_line_break(start + size)):
        return False
    there = stream.source.text_of(*stream.located(start, start + size)[:2])
    if words and may_hold(marks_of(there), words):
        return True
    leaves, ours, theirs = [*stream.leaves], slice(start, start + size), slice(copy, copy + size)
    leaves[ours], leaves[theirs] = leaves[theirs], leaves[ours]
    restored = _Stream(leaves, stream.source).neighbours(start, size, place.reach)
    return restored == (place.before, place.after)


def _edges(stream: _Stream, reach: int, before: int, after: int) -> tuple[list[int], list[int]]:
    """Where its neighbours before it end now, and where those after it begin."""
    places = range(len(stream.leaves) + 1) if reach else ()
    return (
        [at for at in places if stream.sum(at - reach, at) == before],
        [at for at in places if stream.sum(at, at + reach) == after],
    )


def _gap(stream: _Stream, place: _Place) -> tuple[int, int] | None:
    starts, ends = _edges(stream, place.reach, place.before, place.after)
    gaps = [(start, end) for start in starts[:50] for end in ends[:50] if start <= end]
    return min(gaps, key=lambda gap: abs(gap[1] - gap[0] - place.size), default=None)


def _edited(stream: _Stream, place: _Place) -> Located | Unresolved | None:
    """What stands between its neighbours now, or beside the one that is left."""
    if gap := _gap(stream, place):
        return stream.located(*gap) if gap[0] < gap[1] else _REMOVED
    start = _beside_a_neighbour(stream, place)
    return None if start is None else stream.located(max(start, 0), start + place.size)


def _beside_a_neighbour(stream: _Stream, place: _Place) -> int | None:
    starts, ends = _edges(stream, place.reach, place.before, place.after)
    if len(starts) == 1 and starts[0] < len(stream.leaves):
        return starts[0]
    return ends[0] - place.size if len(ends) == 1 and ends[0] > 0 else None


def _as_stated(source: SourceFile, anchor: Anchor, stream: _Stream) -> Located | Unresolved:
    found = locate(source, anchor)
    return _REMOVED if isinstance(found, Located) and not _inside(stream, found) else found
