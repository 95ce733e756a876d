"""Files that moved whole, as when a folder is renamed. Their paths tell even twins apart."""

from collections.abc import Callable, Hashable
from itertools import takewhile
from posixpath import basename, dirname

from strauss_kb.core.drift.arrivals import Arrivals, Side
from strauss_kb.core.drift.kinship import HARDLY_EDITED
from strauss_kb.core.drift.likeness import Unit, likeness, stem_of, whole
from strauss_kb.core.graph.derived import once_per_object
from strauss_kb.core.graph.index import grouped

_ALIKE = 0.5  # enough to be an edited version

_Trait = Callable[[Side, str], Hashable]  # what a file keeps when it moves


class RenamedFiles:
    def __init__(self, changes: Arrivals) -> None:
        self._old, self._new = changes.old, changes.new

    def counterpart(self, gone: Unit) -> Unit | None:
        """What has its address in its file's new place."""
        path = None if gone.path in self._new.files else self._new_path(gone.path)
        return self._in(path, gone) if path else None

    def may_be_a_copy(self, gone: Unit, same: Unit) -> bool:
        """Whether something else that is new, and has no other past, has much of it too."""
        return self._is_in_a_near_file(gone, same) or self._has_an_edited_namesake(gone)

    def _has_an_edited_namesake(self, gone: Unit) -> bool:
        """However far away. Values and keys are repeated too often to go by."""
        if gone.nature not in ("function", "type"):
            return False
        paths = (path for path in self._new.likeliest_paths(gone) if not self._has_a_past(path))
        arrived = (each for path in paths for each in self._new.units_of_its_nature(gone, path))
        return any(e.chain == gone.chain and _ALIKE <= likeness(gone, e) < 1 for e in arrived)

    def _is_in_a_near_file(self, gone: Unit, same: Unit) -> bool:
        rivals = ((self._in(path, gone), alike) for path, alike in self._near(gone.path, same.path))
        return any(rival and max(likeness(gone, rival), alike) >= _ALIKE for rival, alike in rivals)

    @once_per_object
    def _near(self, old: str, new: str) -> list[tuple[str, float]]:
        """The files with no past that are as near to the old one as `new` is, and how alike."""
        least, then = _nearness(old, new), whole(self._old.files[old])
        return [
            (path, likeness(then, whole(self._new.files[path])))
            for path in self._new.likeliest_paths(then)
            if _nearness(old, path) >= least and not self._has_a_past(path)
        ]

    def _in(self, path: str, gone: Unit) -> Unit | None:
        if not gone.chain:
            return whole(self._new.files[path])
        new = self._new.units(path).get(gone.identity)
        return new if new and new.nature == gone.nature else None

    @once_per_object
    def _has_a_past(self, new: str) -> bool:
        alike = (self._by(self._old, t).get(t(self._new, new), []) for t in (_its_stem, _its_lines))
        nearest = (_nearest(new, paths) for paths in alike)
        return any(path and self._new_path(path) == new for path in nearest)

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
        ours = trait(self._old, path)
        new = _nearest(path, self._by(self._new, trait).get(ours, []))
        return new if new and _nearest(new, self._by(self._old, trait)[ours]) == path else None

    @once_per_object
    def _by(self, side: Side, trait: _Trait) -> dict[Hashable, list[str]]:
        """The files that only this side has."""
        other = self._new if side is self._old else self._old
        return grouped((trait(side, path), path) for path in side.files if path not in other.files)


def _its_stem(side: Side, path: str) -> Hashable:
    return stem_of(path)


def _its_lines(side: Side, path: str) -> Hashable:
    return tuple(side.own_lines[path])


def _nearest(path: str, others: list[str]) -> str | None:
    """Of two that are as near, the one that ends like it."""
    parts = path.split("/")[::-1]
    ranks = grouped(
        ((_nearness(path, each), _in_common(parts, each.split("/")[::-1])), each) for each in others
    )
    best = ranks[max(ranks)] if ranks else []
    return best[0] if len(best) == 1 else None


def _nearness(path: str, other: str) -> int:
    """The folders that both begin and end with, and one for the file's name."""
    ours, theirs = dirname(path).split("/"), dirname(other).split("/")
    folders = _in_common(ours, theirs) + _in_common(ours[::-1], theirs[::-1])
    return folders + (stem_of(path) == stem_of(other))


def _in_common(these: list[str], those: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, these, those)))
