"""Where an anchor lands in a file, and how the code there compares with a stamp."""

from typing import Literal, NamedTuple

from strauss_kb.core.code.outlines.outline import AROUND, Digests
from strauss_kb.core.code.source import Unresolved
from strauss_kb.core.format.fingerprints import V2, Fingerprint

Lines = tuple[int, int]
Remark = Literal["overloaded", "wrong-code", "resolver-changed", None]


class Located(NamedTuple):
    start: int
    end: int
    others: tuple[Lines, ...] = ()  # further overloads, or a declaration apart from its body
    address: str = ""  # of a definition, in full
    kind: str = ""  # of a definition, or "pattern"

    @property
    def parts(self) -> list[Lines]:
        return sorted([(self.start, self.end), *self.others])

    def touches(self, start: int, end: int) -> bool:
        return any(first <= end and start <= last for first, last in self.parts)

    def overlaps(self, other: "Located") -> bool:
        return any(self.touches(*part) for part in other.parts)


class Shift(NamedTuple):
    """A change in what stands outside a definition."""

    key: str  # of its context
    before: str
    after: str

    def __str__(self) -> str:
        before, after = (f"`{each}`" if each else "nothing" for each in (self.before, self.after))
        if self.key == AROUND:
            return f"it now stands under {after} in place of {before}"
        return f"{self.key} is now imported from {after} in place of {before}"


class Verdict(NamedTuple):
    located: Located | Unresolved
    same: bool = False  # the code itself
    shifts: tuple[Shift, ...] = ()
    nearby: tuple[str, ...] = ()  # helpers that have changed or gone
    remark: Remark = None
    light: bool = False  # it differs, but only in what cannot change how it runs


def agrees(stored: Fingerprint, now: Digests) -> bool:
    return not {stored.value.removeprefix(V2), stored.tokens}.isdisjoint(filter(None, now))
