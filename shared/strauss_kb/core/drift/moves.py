"""Finding where anchored code went, and whether it arrived unchanged."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from posixpath import basename

from msgspec import structs

from strauss_kb.core.code.digests import may_hold
from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.locators import symbol as symbols
from strauss_kb.core.code.locators.located import Shift, Verdict
from strauss_kb.core.code.locators.table import judge, locate
from strauss_kb.core.code.outlines.addresses import split_signature
from strauss_kb.core.code.outlines.outline import AROUND
from strauss_kb.core.code.outlines.table import family_of, outlined
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift import likeness, sliding
from strauss_kb.core.drift.areas import AREA_HASH
from strauss_kb.core.drift.arrivals import Arrivals
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck, compare, concluded
from strauss_kb.core.drift.history import AnchorHistory, PastVersion
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.fingerprints import Baseline

MAX_NAMESAKES = 5


class Moves:
    def __init__(self, codebase: Codebase) -> None:
        self.codebase, self.history = codebase, AnchorHistory(codebase)
        self._arrivals = cache(lambda commit, family: Arrivals(codebase, commit, family))
        self._files = cache(lambda family: [f for f in codebase.files if family_of(f) == family])
        # Thousands of records may share one anchor.
        self.arrival, self.namesakes = cache(self._arrival), cache(self._namesakes)

    def free_arrival(self, check: AnchorCheck, others: Iterable[Baseline]) -> AnchorCheck | None:
        """Unless another of the record's anchors is there already, and is not moving on itself."""
        found = self.arrival(check) if check.has_drifted else None
        if not (found and found.located):
            return None
        there = (other for other in others if other.anchor.address == found.anchor.address)
        return found if all(self.arrival(self.codebase.check(each)) for each in there) else None

    def _arrival(self, check: AnchorCheck) -> AnchorCheck | None:
        """The stamp held against its code's one new place. It matches if the code only moved."""
        anchor = check.anchor
        if not self.codebase.in_work_tree(anchor) or anchor.hash == AREA_HASH:
            return None
        if anchor.span and check.source and not check.baseline.is_current:
            return sliding.slid(check, self.history) if check.has_drifted else None
        if check.reason not in ("file-missing", "symbol-not-found"):
            return None  # it is still where it was; a copy elsewhere is only a twin
        with suppress(GrammarUnavailable):
            seen = self.history.last_seen(check.baseline)
            return self._traced(check, seen) if seen else self._only_copy(check)
        return None

    def _namesakes(self, check: AnchorCheck) -> tuple[str, ...]:
        """Where a symbol that is gone may have gone to, when no place is a clear winner."""
        if check.drift_class != "gone" or not check.anchor.symbol:
            return ()
        name = _chain(check.baseline)[-1]
        found = (
            Anchor(source.path, address).label
            for source in self._files_like(check.baseline)
            if name in source.text and source.path != check.anchor.path
            for address in _addresses(source, name)
        )
        return tuple(label for label, _ in zip(found, range(MAX_NAMESAKES), strict=False))

    def _traced(self, check: AnchorCheck, seen: PastVersion) -> AnchorCheck | None:
        baseline, source = check.baseline, seen.check.source
        assert source
        address = _address(baseline)
        gone = likeness.unit_at(source, address) if address else likeness.whole(source)
        if gone is None:
            return self._only_copy(check, unless_at=seen.ref)
        news = self._arrivals(seen.ref, family_of(source.path))
        found = likeness.successor(gone, news.arrived(gone), news.departed(gone))
        if found and isinstance(there := self.codebase.tree.source(found.path), SourceFile):
            if not baseline.is_current and seen.check.state == "match":
                # An earlier stamp has the old name in it, so it is made again from its code.
                baseline = Baseline(baseline.anchor, seen.check.current_fingerprint)
            return _at(baseline, there, found.address)
        # It may have been copied first, and deleted in a later commit.
        stamped_on = self.history.head_when_stamped(baseline)
        if stamped_on in (None, seen.ref) or self.history.at(stamped_on, baseline).located is None:
            return None
        return self._only_copy(check, unless_at=stamped_on)

    def _only_copy(self, check: AnchorCheck, unless_at: str | None = None) -> AnchorCheck | None:
        """With no history to compare, only the very code will do."""
        found = [each for each in self._candidates(check) if each.located]
        if unless_at:
            found = [e for e in found if not self.history.at(unless_at, e.baseline).located]
        same = [each for each in found if each.state == "match" or each.shifts]
        return same[0] if len(same) == 1 else None

    def _candidates(self, check: AnchorCheck) -> Iterator[AnchorCheck]:
        baseline, stored = check.baseline, check.baseline.fingerprint
        for source in self._files_like(baseline):
            if not _address(baseline):
                is_alike = stored or basename(source.path) == basename(baseline.anchor.path)
                if is_alike or compare(Baseline(baseline.anchor), source).state == "match":
                    yield _at(baseline, source, None)
            elif (name := _chain(baseline)[-1]) in source.text:
                yield from (_at(baseline, source, each) for each in _addresses(source, name))
        if check.source and stored and stored.is_current and not check.anchor.span:
            for unit in likeness.units_only_in(check.source, None):
                is_telling = len(unit.features) >= likeness.SUBSTANTIAL and unit.nature != "data"
                if is_telling and unit.name != _chain(baseline)[-1]:
                    yield _at(baseline, check.source, unit.address)

    def _files_like(self, baseline: Baseline) -> Iterator[SourceFile]:
        words = baseline.fingerprint.words if baseline.fingerprint else ""
        for source in map(self.codebase.tree.source, self._files(family_of(baseline.anchor.path))):
            if isinstance(source, SourceFile) and (not words or may_hold(source.marks, words)):
                yield source


def _address(baseline: Baseline) -> str | None:
    """Of the definition that it is on, or that its span lies in."""
    return (baseline.fingerprint and baseline.fingerprint.means) or baseline.anchor.symbol


def _chain(baseline: Baseline) -> list[str]:
    return split_signature(_address(baseline) or "")[0].split(".")


def _addresses(source: SourceFile, name: str) -> list[str]:
    with suppress(GrammarUnavailable):
        names = outlined(source.path, source.text)
        if found := names.named(name):
            return list(dict.fromkeys(map(names.of, found)))
    return [name] if hasattr(locate(source, Anchor(source.path, name)), "start") else []


def _at(baseline: Baseline, source: SourceFile, address: str | None) -> AnchorCheck:
    anchor, stored = baseline
    if anchor.span:
        within = stored and structs.replace(stored, means=address or "")
        found = compare(Baseline(structs.replace(anchor, file=source.path), within), source)
        if not found.located:
            return found
        place = structs.replace(found.anchor, span=Span(found.located.start, found.located.end))
        return found._replace(baseline=Baseline(place, within))
    there = baseline.at(structs.replace(anchor, file=source.path, symbol=address))
    there = there._replace(
        fingerprint=there.fingerprint and structs.replace(there.fingerprint, means="")
    )
    verdict = judge(source, there)
    pairs = zip(_chain(there)[::-1], _chain(baseline)[::-1], strict=False)
    renames = {new: old for new, old in pairs if new != old}
    if renames and not verdict.same and there.fingerprint and there.is_current:
        verdict = symbols.judge(source, there.anchor, there.fingerprint, renames)
    shifts = tuple(s for s in verdict.shifts if _outlasts_a_move(s, anchor.path, source.path))
    return concluded(there, source, Verdict(verdict.located, verdict.same, shifts))


def _outlasts_a_move(shift: Shift, old_path: str, new_path: str) -> bool:
    """Code in another file imports what used to be beside it, and by other relative paths."""
    if shift.key == AROUND or old_path == new_path:
        return True
    before, after, paths = (
        set(re.findall(r"\w+", each))
        for each in (shift.before, shift.after, f"{old_path} {new_path}")
    )
    return bool(before and after) and not before ^ after <= paths | {"self", "super", "crate"}
