"""Merging two versions of a value, given what both began from."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import msgspec

from strauss_kb.core.format.text import headline

Side = Literal["base", "ours", "theirs"]
Rule = Callable[[Any, Any, Any], Any]


class Clash(NamedTuple):
    """Both sides changed it, in different ways. None stands for a key that is absent."""

    base: Any
    ours: Any
    theirs: Any

    def in_words(self, name: str) -> str:
        if any(isinstance(each, dict | list | tuple) for each in self[1:]):
            return f"the two sides give it a different {headline(name)}"
        one, other = ("absent" if e in (None, "") else f"“{headline(str(e))}”" for e in self[1:])
        return f"its {headline(name)} is {one} on one side and {other} on the other"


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
    """With each clash, at any depth, settled for that side."""
    seen = {}
    for key, value in fields.items():
        if not isinstance(value, Clash):
            seen[key] = seen_from(side, value) if isinstance(value, dict) else value
        elif getattr(value, side) is not None:
            seen[key] = getattr(value, side)
    return seen


def clashes_in(fields: Mapping[str, Any]) -> Iterator[tuple[str, Clash]]:
    """Each with its dotted path."""
    for key, value in fields.items():
        if isinstance(value, Clash):
            yield key, value
        elif isinstance(value, dict):
            yield from ((f"{key}.{path}", clash) for path, clash in clashes_in(value))
