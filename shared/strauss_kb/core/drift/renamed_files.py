"""Files that moved whole, as when a folder is renamed. Their paths tell even twins apart."""

from collections.abc import Callable, Hashable
from itertools import takewhile
from posixpath import basename, dirname

from strauss_kb.core.drift.arrivals import Arrivals, Side
from strauss_kb.core.drift.kinship import HARDLY_EDITED
from strauss_kb.core.drift.likeness import Unit, likeness, stem_of, whole
from strauss_kb.core.graph.derived import once_per_object
from strauss_kb.core.graph.index import grouped

_Trait = Callable[[Side, str], Hashable]  # what a file keeps when it moves


class RenamedFiles:
    def __init__(self, changes: Arrivals) -> None:
        self._old, self._new = changes.old, changes.new

    def successor(self, gone: Unit) -> Unit | None:
        """It has the same address, in the file's new place."""
        if gone.path in self._new.files or not (path := self._new_path(gone.path)):
            return None
        if not gone.chain:
            return whole(self._new.files[path])
        new = self._new.units(path).get(gone.identity)
        return new if new and new.nature == gone.nature else None

    @once_per_object
    def _new_path(self, path: str) -> str | None:
        if (new := self._partner(path, _its_stem)) and self._is_much_the_same(path, new):
            return new
        return self._partner(path, _its_lines) if any(self._old.own_lines[path]) else None

    def _is_much_the_same(self, path: str, new: str) -> bool:
        """Plugins look alike, so an edited one must keep the name of its folder."""
        then, now = self._old.files[path], self._new.files[new]
        return then.text == now.text or (
            basename(dirname(path)) == basename(dirname(new))
            and likeness(whole(then), whole(now)) >= HARDLY_EDITED
        )

    def _partner(self, path: str, trait: _Trait) -> str | None:
        """Of the files that left and arrived with its trait, each is the other's nearest."""
        left, arrived = (each.get(trait(self._old, path), []) for each in self._by(trait))
        new = _nearest(path, arrived)
        return new if new and _nearest(new, left) == path else None

    @once_per_object
    def _by(self, trait: _Trait) -> list[dict[Hashable, list[str]]]:
        return [
            grouped((trait(side, path), path) for path in side.files if path not in other.files)
            for side, other in ((self._old, self._new), (self._new, self._old))
        ]


def _its_stem(side: Side, path: str) -> Hashable:
    return stem_of(path)


def _its_lines(side: Side, path: str) -> Hashable:
    return tuple(side.own_lines[path])


def _nearest(path: str, others: list[str]) -> str | None:
    """The one that begins and ends with the most of the same folders."""
    ours = dirname(path).split("/")

    def rank(other: str) -> tuple[int, bool]:
        theirs = dirname(other).split("/")
        shared = _in_common(ours, theirs) + _in_common(ours[::-1], theirs[::-1])
        return shared, basename(other) == basename(path)

    ranks = grouped((rank(each), each) for each in others)
    best = ranks[max(ranks)] if ranks else []
    return best[0] if len(best) == 1 else None


def _in_common(these: list[str], those: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, these, those)))
