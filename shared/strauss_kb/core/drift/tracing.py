"""Following a vanished definition or file through git's history to the work tree."""

from collections.abc import Iterator
from functools import cache

from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.arrivals import Arrivals
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import compare
from strauss_kb.core.drift.history import AnchorHistory, Departure, PastVersion
from strauss_kb.core.drift.kinship import HARDLY_EDITED
from strauss_kb.core.drift.likeness import Unit, address_of, likeness, units_at, units_in, whole
from strauss_kb.core.drift.successors import Successors
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline

MAX_STEPS = 5  # commits that each gave it a new address
_RECOGNISABLE = 0.3  # likeness, below which code may as well be other code


class Tracer:
    def __init__(self, codebase: Codebase, history: AnchorHistory) -> None:
        self._codebase, self._history = codebase, history
        self._known = cache(lambda *between: Successors(Arrivals(codebase, *between)))

    def _successors(self, unit: Unit, since: str, until: str = "") -> Successors:
        return self._known(family_of(unit.path), since, until)

    def place_of(self, seen: PastVersion) -> Anchor | None:
        new = self._followed(seen, MAX_STEPS)
        return self._anchor_on(new, seen) if new else None

    def _followed(self, seen: PastVersion, steps: int) -> Unit | None:
        """The commit that took it away says best where to, as later edits blur the likeness."""
        departure = self._history.departure(seen)
        by_steps = self._by_way_of(departure, steps) if departure else None
        if _is_alike(by_steps, seen, _RECOGNISABLE):
            return by_steps
        at_once = self._successor(seen)
        if not at_once or (departure and self._is_a_newcomer(at_once, departure)):
            return by_steps
        if by_steps and _is_alike(at_once, seen, HARDLY_EDITED):
            return None  # it was rewritten beside a copy, or other code took over its address
        return by_steps or at_once

    def likest(self, seen: PastVersion) -> Iterator[Anchor]:
        for gone in units_of(seen):
            found = self._successors(gone, seen.ref).likest(gone)
            yield from filter(None, (self._anchor_on(new, seen) for new in found))

    def _successor(self, seen: PastVersion, until: str = "") -> Unit | None:
        """Overloads that went different ways have no one address."""
        found = (self._successors(gone, seen.ref, until).of(gone) for gone in units_of(seen))
        places = {(new.path, new.chain): new for new in found if new}
        return places.popitem()[1] if len(places) == 1 else None

    def _by_way_of(self, departure: Departure, steps: int) -> Unit | None:
        """As if it had been stamped again at the address that it had after that commit."""
        before, commit = departure
        new = self._successor(before, commit) if steps else None
        source = self._codebase.source_at(commit, new.path) if new else None
        if not (new and isinstance(source, SourceFile)):
            return None
        address = address_of(source, new, with_overloads=True) if new.chain else None
        if new.types is not None and len(units_of(before)) == 1:
            address = f"{address}({', '.join(new.types)})"
        anchor = Anchor(new.path, address)
        if not (stamp := compare(Baseline(anchor), source).current_fingerprint):
            return None
        now = self._codebase.check(Baseline(anchor, stamp))
        if not (now.source and now.located):
            later = self._history.last_seen(now.baseline)
            return self._followed(later, steps - 1) if later else None
        name = new.name if address else ""
        if again := self._history.first_departure(now.baseline, name, commit):
            return self._by_way_of(again, steps - 1)
        return next(iter(_covered(now.source, address)), None)

    def _is_a_newcomer(self, new: Unit, departure: Departure) -> bool:
        """What came after the deletion must be plainly the same code, with no past of its own."""
        before, commit = departure
        source = self._codebase.source_at(commit, new.path)
        if isinstance(source, SourceFile) and (not new.chain or new.identity in units_in(source)):
            return False
        is_plain = any(
            e.is_substantial or (e.chain and e.chain == new.chain) for e in units_of(before)
        )
        return not is_plain or self._successors(new, commit).has_a_past(new)

    def _anchor_on(self, new: Unit, seen: PastVersion) -> Anchor | None:
        """An anchor on all overloads stays one."""
        source, are_many = self._codebase.tree.source(new.path), len(units_of(seen)) > 1
        if not isinstance(source, SourceFile):  # it went during the search
            return None
        if as_before := address_in(seen.check.baseline):
            there = [each.identity for each in units_at(source, as_before)]
            if new.identity in there and there == [each.identity for each in units_of(seen)]:
                return Anchor(new.path, as_before)
        address = address_of(source, new, with_overloads=are_many) if new.chain else None
        return Anchor(new.path, address)


def units_of(seen: PastVersion) -> list[Unit]:
    assert seen.check.source
    return _covered(seen.check.source, address_in(seen.check.baseline))


def address_in(baseline: Baseline) -> str | None:
    """Of the definition that it is on, or that its span lies in."""
    return (baseline.fingerprint and baseline.fingerprint.means) or baseline.anchor.symbol


def _is_alike(new: Unit | None, seen: PastVersion, least: float) -> bool:
    return new is not None and any(likeness(e, new) >= least for e in units_of(seen))


def _covered(source: SourceFile, address: str | None) -> list[Unit]:
    return units_at(source, address) if address else [whole(source)]
