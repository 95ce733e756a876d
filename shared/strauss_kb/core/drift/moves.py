"""Finding where anchored code went, and whether it arrived unchanged."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from strauss_kb.core.code.answers import key_of
from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.outlines.addresses import split_signature
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.areas import AREA_HASH
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck, Outcome
from strauss_kb.core.drift.copies import Copies, is_a_copy, may_be_an_edit
from strauss_kb.core.drift.history import AnchorHistory, PastVersion
from strauss_kb.core.drift.relocation import addresses_of, chain_of, held_at
from strauss_kb.core.drift.search_state import SearchState
from strauss_kb.core.drift.sliding import slid
from strauss_kb.core.drift.tracing import Tracer, units_of
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.graph.derived import once_per_object

MAX_PLACES_OFFERED = 5

T = TypeVar("T")


class _Arrival(NamedTuple):
    there: Baseline
    outcome: Outcome
    file: str  # its identity


class _Search(NamedTuple):
    arrival: _Arrival | None = None
    likest: tuple[str, ...] = ()  # where it may be, if no place is a clear winner


class Moves:
    def __init__(self, codebase: Codebase) -> None:
        self.codebase, self.history = codebase, AnchorHistory(codebase)
        self.copies = Copies(codebase)
        self._tracer, self._state = Tracer(codebase, self.history), SearchState(codebase)

    def unsearched(self, checks: Iterable[AnchorCheck]) -> list[AnchorCheck]:
        """Those whose arrival would take a search."""
        lost = dict.fromkeys(filter(self.may_have_moved, checks))
        return [each for each in lost if self._key("arrival", each) not in self.codebase.answers]

    def free_arrival(self, check: AnchorCheck, others: Iterable[Baseline]) -> AnchorCheck | None:
        """Unless another of the record's anchors is there already, and is not moving on itself."""
        found = self.arrival(check) if check.has_drifted else None
        if not (found and found.located):
            return None
        there = (other for other in others if other.anchor.address == found.anchor.address)
        return found if all(self.arrival(self.codebase.check(each)) for each in there) else None

    @once_per_object  # thousands of records may share one anchor
    def arrival(self, check: AnchorCheck) -> AnchorCheck | None:
        """The stamp held against its code's one new place. It matches if the code only moved."""
        if not (found := self._searched(check).arrival):
            return None
        source = self.codebase.tree.source(found.there.anchor.path)
        return found.outcome.of(found.there, source) if isinstance(source, SourceFile) else None

    def places_for(self, check: AnchorCheck, earlier: SourceFile) -> list[Baseline]:
        """Its new place. If it has none now, those that it may have had in that earlier file."""
        if arrival := self.arrival(check):
            return [arrival.baseline]
        copies = self.copies.within(earlier, check.baseline)
        seen = self.history.last_seen(check.baseline) if copies else None
        then = seen and (self._stamped_on(check.baseline) or seen.ref)  # twins were there already
        return [each for each in copies if not (then and self.history.at(then, each).located)]

    def _stamped_on(self, baseline: Baseline) -> str | None:
        """The commit that was HEAD then, if it had the code."""
        commit = self.history.head_when_stamped(baseline)
        return commit if commit and self.history.at(commit, baseline).located else None

    def _searched(self, check: AnchorCheck) -> _Search:
        if not self.may_have_moved(check):
            return _Search()
        search = self._recall("arrival", check, _Search, partial(self._search, check)) or _Search()
        if search.arrival and not self._is_as_it_was(search.arrival):
            return self._search(check)  # git was told to overlook that file
        return search

    def may_have_moved(self, check: AnchorCheck) -> bool:
        """If it is still where it was, a copy elsewhere is only a twin."""
        if not self.codebase.in_work_tree(check.anchor) or check.anchor.hash == AREA_HASH:
            return False
        return check.has_drifted if _may_slide(check) else check.may_have_left

    def _is_as_it_was(self, found: _Arrival) -> bool:
        source = self.codebase.tree.source(found.there.anchor.path)
        return isinstance(source, SourceFile) and source.identity == found.file

    def _key(self, what: str, check: AnchorCheck) -> bytes:
        state = self._state.of(check.baseline)
        return key_of(what, state, check.baseline, check.source and check.source.identity)

    def _recall(
        self, what: str, check: AnchorCheck, kind: type[T], work: Callable[[], T]
    ) -> T | None:
        """A search is made once for each state of the code. None if there is no time for it."""
        codebase = self.codebase

        def recall() -> T:
            key = self._key(what, check)
            return codebase.answers.recall(key, kind, work, lambda _: not codebase.has_stumbled)

        codebase.pace.progress(f"looking for {check.anchor.label}")
        with suppress(GrammarUnavailable):
            return None if codebase.pace.must_hurry else codebase.pace.in_time(recall)
        return None

    def _search(self, check: AnchorCheck) -> _Search:
        seen = None
        check = self.history.as_if_stamped_today(check) if check.anchor.span else check
        if check.anchor.span and check.source and (check.located or _may_slide(check)):
            found = slid(check, check.source)
        elif not check.may_have_left:  # a span that was taken out of its function
            found = None
        elif check.located:  # only a prototype is left
            found = self._its_body(check)
        elif seen := self.history.last_seen(check.baseline):
            found = self._traced(check, seen)
        else:
            found = self._only_copy(check)
        if found and found.source:
            return _Search(_Arrival(found.baseline, found.outcome, found.source.identity))
        # Now, while the changed files are parsed, or `settle` would have to read them all again.
        likest = self._tracer.likest(seen) if seen and not check.anchor.span else ()
        return _Search(likest=tuple(each.label for each in likest))

    @once_per_object
    def candidates(self, check: AnchorCheck) -> tuple[str, ...]:
        """For code with no new place: the likest new code, its namesakes, and near names."""
        if check.drift_class != "gone" or not self.codebase.in_work_tree(check.anchor):
            return check.candidates
        likest = self._searched(check).likest
        namesakes = (e for e in self._namesakes(check) if split_signature(e)[0] not in likest)
        places = [*dict.fromkeys((*likest, *namesakes))][:MAX_PLACES_OFFERED]
        near = (e for e in check.candidates if Anchor(check.anchor.path, e).label not in places)
        return *places, *near

    def _namesakes(self, check: AnchorCheck) -> list[str]:
        if not check.anchor.symbol:
            return []
        name = chain_of(check.baseline)[-1]
        found = (
            Anchor(source.path, address).label
            for source in self.copies.files_like(check.baseline, name)
            if source.path != check.anchor.path
            for address in addresses_of(source, name)
        )
        first = islice(found, MAX_PLACES_OFFERED)
        return self._recall("namesakes", check, list[str], lambda: [*first]) or []

    def _its_body(self, check: AnchorCheck) -> AnchorCheck | None:
        then = self.history.when_stamped(check.baseline)
        had_one = then and then.check.located and then.check.located.kind != "prototype"
        found = self._at_its_place(check.baseline, then) if then and had_one else None
        name = chain_of(check.baseline)[-1]
        return found if found and chain_of(found.baseline)[-1] == name else None

    def _at_its_place(self, baseline: Baseline, seen: PastVersion) -> AnchorCheck | None:
        place = self._tracer.place_of(seen)
        if not (place and isinstance(there := self.codebase.tree.source(place.path), SourceFile)):
            return None
        if not baseline.is_current and seen.check.state == "match" and not seen.check.remark:
            # An earlier stamp has the old name in it, so it is made again from its code.
            baseline = Baseline(baseline.anchor, seen.check.current_fingerprint)
        return held_at(self.codebase, baseline, there, place.symbol, seen.ref)

    def _traced(self, check: AnchorCheck, seen: PastVersion) -> AnchorCheck | None:
        baseline = check.baseline
        if not units_of(seen):
            return self._only_copy(check, unless_at=seen.ref)
        if found := self._at_its_place(baseline, seen):
            return found
        if not (is_a_copy(seen.check) or seen.check.light):  # so any copy is out of date
            return None
        # It may have been copied first, and deleted in a later commit.
        if (stamped_on := self._stamped_on(baseline)) in (None, seen.ref):
            return None
        copy = self._only_copy(check, unless_at=stamped_on)
        # One that is newer has just been weighed, and refused.
        return copy if copy and self.history.at(seen.ref, copy.baseline).located else None

    def _only_copy(self, check: AnchorCheck, unless_at: str | None = None) -> AnchorCheck | None:
        """With no history to compare, only the very code will do."""
        found = [each for each in self.copies.candidates(check) if each.located]
        if unless_at:
            found = [e for e in found if not self.history.at(unless_at, e.baseline).located]
        same = [*filter(is_a_copy, found)]
        # Beside an edited version, the one that is the same may be an old copy.
        is_in_doubt = any(may_be_an_edit(each, check.baseline) for each in found)
        return same[0] if len(same) == 1 and not is_in_doubt else None


def _may_slide(check: AnchorCheck) -> bool:
    """A span from an earlier release does not follow its lines by itself."""
    return bool(check.anchor.span and check.source and not check.baseline.is_current)
