"""Merging two versions of a value, given what both began from."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

import msgspec

Side = Literal["base", "ours", "theirs"]
Rule = Callable[[Any, Any, Any], Any]


class Clash(NamedTuple):
    """Both sides changed it, in different ways. None stands for a key that is absent."""

    base: Any
    ours: Any
    theirs: Any


class Merged(NamedTuple):
    data: bytes  # with markers around each disagreement
    disagreements: list[str]


def merged(base: Any, ours: Any, theirs: Any, both_changed: Rule = Clash) -> Any:
    if ours == theirs or theirs == base:
        return ours
    return theirs if ours == base else both_changed(base, ours, theirs)


def by_key(base: Any, ours: Any, theirs: Any, rules: Mapping[str, Rule] = {}) -> dict[Any, Any]:
    """Key by key, ours first. What is not a mapping counts as an empty one."""
    base, ours, theirs = (each if isinstance(each, dict) else {} for each in (base, ours, theirs))
    values = {
        key: merged(base.get(key), ours.get(key), theirs.get(key), rules.get(key, Clash))
        for key in ours | theirs
    }
    return {key: value for key, value in values.items() if value is not None}


def as_set(base: Any, ours: Any, theirs: Any) -> list[Any] | None:
    """What either side added stays, and what either removed goes."""
    sides = (keyed(listed(each), identity) for each in (base, ours, theirs))
    return list(by_key(*sides).values()) or None


def listed(value: Any) -> list[Any]:
    """By hand, a list of one is often written as the item alone."""
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def keyed(items: Iterable[Any], key: Callable[[Any], Hashable]) -> dict[Any, Any]:
    return {key(item): item for item in items}


def identity(value: object) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def seen_from(side: Side, fields: Mapping[str, Any]) -> dict[str, Any]:
    return {k: getattr(v, side) if isinstance(v, Clash) else v for k, v in fields.items()}
