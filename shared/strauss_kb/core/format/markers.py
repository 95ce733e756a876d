"""The sides of a file that git left conflict markers in."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_MARKER = re.compile(rb"(?:(<{7}|\|{7}|>{7})(?: .*)?|(={7}))\r?\n?")
_FOLLOWS = {b"<": (b">",), b"|": (b"<",), b"=": (b"<", b"|"), b">": (b"=",)}


class Sides(NamedTuple):
    base: bytes  # with nothing in place of each conflict, unless it is in the diff3 style
    ours: bytes
    theirs: bytes
    has_base: bool


def sections(lines: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each line that is no marker, after the first character of the last marker, or `>`."""
    within = b">"
    for line in lines:
        if _MARKER.fullmatch(line) and within in _FOLLOWS[line[:1]]:
            within = line[:1]
            yield within, b""
        else:
            yield within, line


def sides_of(data: bytes) -> Sides | None:
    """None if it has no conflict, or one that is not whole."""
    found = list(sections(data.splitlines(keepends=True)))
    kinds = {kind for kind, _ in found}
    if b"<" not in kinds or found[-1][0] != b">":
        return None
    base, ours, theirs = (
        b"".join(line for kind, line in found if kind in (own, b">")) for own in (b"|", b"<", b"=")
    )
    return Sides(base, ours, theirs, b"|" in kinds)
