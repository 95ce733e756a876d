"""Merging anchors and their stamps. No code is accepted that one of the sides did not stamp."""

from msgspec import structs

from strauss_kb.core.format.fingerprints import Baseline, baselines
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.three_way import keyed, merged

MAX_RIVALS = 8

_ByAddress = dict[object, Baseline]


def merged_baselines(base: Record | None, ours: Record, theirs: Record) -> list[Baseline]:
    then = keyed(baselines(base) if base else (), _address)
    one, other = (_by_origin(then, baselines(each)) for each in (ours, theirs))
    found = (merged(then.get(key), one.get(key), other.get(key), _both) for key in one | other)
    return list(keyed(filter(None, found), _address).values())


def _address(baseline: Baseline) -> object:
    return baseline.anchor.address


def _by_origin(then: _ByAddress, now: list[Baseline]) -> _ByAddress:
    """An anchor that followed its code is still the anchor that it was."""
    left = {key: old for key, old in then.items() if key not in map(_address, now)}
    arrived = [each for each in now if _address(each) not in then]
    origins = {}
    for new in arrived:
        same = (key for key, old in left.items() if _code(old) == _code(new))
        only_one = next(iter(left)) if len(left) == len(arrived) == 1 else None
        if (key := next(same, only_one)) is not None:
            origins[_address(new)] = key
            del left[key]
    return {origins.get(_address(each), _address(each)): each for each in now}


def _code(baseline: Baseline) -> object:
    return baseline.fingerprint.value if baseline.fingerprint else baseline.anchor.hash


def _both(base: Baseline | None, ours: Baseline | None, theirs: Baseline | None) -> Baseline | None:
    if not (ours and theirs):
        return None  # one side stopped watching it, which `review` shows
    if base and _address(ours) == _address(base) != _address(theirs):
        ours, theirs = theirs, ours  # the side that knows where the code is now
    elif _address(ours) == _address(theirs):
        ours, theirs = sorted((ours, theirs), key=_precedence)
    if not (ours.fingerprint and theirs.fingerprint):
        return ours
    own, other = ours.fingerprint, theirs.fingerprint
    if _address(ours) != _address(theirs) and not ours.anchor.span:
        other = structs.replace(other, means=own.means)
    known = {ours.mark, base.mark if base else ""}
    every = (structs.replace(each, rivals=()) for each in (other, *other.rivals, *own.rivals))
    rivals = {mark: f for f in every if (mark := Baseline(ours.anchor, f).mark) not in known}
    kept = tuple(rivals[mark] for mark in sorted(rivals))[:MAX_RIVALS]
    return Baseline(ours.anchor, structs.replace(own, rivals=kept))


def _precedence(baseline: Baseline) -> tuple[object, ...]:
    """The same whichever side is ours, so that two people who merge them get the same bytes."""
    stamped_at = baseline.anchor.resolved_at or ""
    return (
        not baseline.is_current,
        not baseline.fingerprint,
        not baseline.anchor.hash,
        baseline.mark,
        stamped_at,
    )
