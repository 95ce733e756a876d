"""What the classes and files around two units say of their being one."""

from posixpath import basename, dirname

from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.arrivals import MAX_FILES_PARSED, Arrivals
from strauss_kb.core.drift.likeness import Unit, likeness, stem_of, units_in, whole
from strauss_kb.core.drift.naming import (
    begin_alike,
    body_echoes_name,
    follows_its_class,
    is_short_for,
)

Home = tuple[str, tuple[str, ...]]  # a file, and the scopes in it

CLEAR_LEAD = 0.1
HARDLY_EDITED = 0.8
_MOST_MEMBERS, _FEW_MEMBERS = 0.75, 2
_MANY_KIN = 2  # other files that begin a definition with the same line


class Kinship:
    def __init__(self, changes: Arrivals) -> None:
        self._changes = changes

    def parents(self, gone: Unit) -> frozenset[str]:
        """Of its class, as that is now if it is still there."""
        sides = self._changes.new, self._changes.old
        owners = (side.units(gone.path).get(gone.owner) for side in sides)
        owner = next(filter(None, owners), None) if gone.nature == "function" else None
        return owner.parents if owner else frozenset()

    def namesakes(self, gone: Unit, new: Unit) -> list[Unit]:
        """Those that arrived beside the new one, under the old one's name."""
        if not new.chain:
            return []
        before = self._changes.old.units(new.path)
        return [
            each
            for key, each in self._changes.new.units(new.path).items()
            if key not in before
            and (each.chain, each.nature) == ((*new.chain[:-1], gone.name), new.nature)
        ]

    def are_alone(self, gone: Unit, new: Unit) -> bool:
        """Whether neither has an overload, so that its name is all the address that it needs."""
        return all(
            sum(each.chain == unit.chain for each in side.units(unit.path).values()) == 1
            for unit, side in ((gone, self._changes.old), (new, self._changes.new))
        )

    def has_its_members(self, gone: Unit, new: Unit) -> bool:
        """Whether two classes' names begin alike, and most of their members' names are the same."""
        if not begin_alike(gone.name, new.name):
            return False
        if gone.name in map(stem_of, self._changes.new.paths_with(gone.name)):
            return False  # a file that has its very name has the better claim
        these, those = self._changes.old.members(gone), self._changes.new.members(new)
        shared = len(these & those)
        return shared > _FEW_MEMBERS and shared >= _MOST_MEMBERS * max(len(these), len(those))

    def was_pulled_up(self, gone: Unit, new: Unit) -> bool:
        """So that whoever called the one now calls the other."""
        is_inherited = gone.name == new.name and new.class_name in self.parents(gone)
        if not (is_inherited and len(gone.types or ()) == len(new.types or ())):
            return False
        old, now = self._changes.old, self._changes.new
        if any(each.chain == gone.chain for each in now.units(gone.path).values()):
            return False
        overridden = (each for each in old.units(new.path).values() if each.chain == new.chain)
        return all(gone.own_words and not each.own_words for each in overridden)

    def went_with_its_file(self, gone: Unit, new: Unit) -> bool:
        """One that is named after its class, and has left one folder and appeared in another."""
        old, now = self._changes.old.files, self._changes.new.files
        return (
            (gone.chain, gone.types) == (new.chain, new.types)
            and gone.chain[:-1][:1] == (stem_of(gone.path),) == (stem_of(new.path),)
            and gone.path not in now
            and new.path not in old
        )

    def knows_its_class(self, gone: Unit, new: Unit) -> bool:
        return gone.class_name in whole(self._changes.new.files[new.path]).words

    def are_related(self, gone: Unit, new: Unit) -> bool:
        """Whether either's file names the other's class, as when code is pulled up or extracted."""
        if len(gone.chain) == 1 or len(new.chain) == 1 or gone.chain == new.chain:
            return True
        old, now = self._changes.old.files, self._changes.new.files
        left, reached = whole(now.get(gone.path) or old[gone.path]), whole(now[new.path])
        was, is_now = gone.chain[-2], new.chain[-2]
        if gone.path not in now and new.path in old and was in whole(old[new.path]).words:
            return True  # a class that was folded into one that used it
        if is_now in left.words or was not in reached.words:
            return is_now in left.words
        return gone.is_substantial or any(
            was in line and is_now in line for line in now[new.path].lines
        )

    def is_a_sibling(self, gone: Unit, new: Unit, *, is_in_place: bool) -> bool:
        """Whether it was written after the same pattern, for another purpose."""
        alike, stayed = likeness(gone, new), self._changes.new.units(gone.path)
        only_in_length = is_short_for(gone.name, new.name) or is_short_for(new.name, gone.name)
        echoes = body_echoes_name(gone, new) and body_echoes_name(new, gone)
        # A class that is renamed often changes its file too, and so is not in place.
        is_hardly_edited = is_in_place or (gone.nature == "type" and alike >= HARDLY_EDITED)
        if echoes and not (is_hardly_edited and (only_in_length or follows_its_class(gone, new))):
            return True  # as `readInt` and `readLong`, whose bodies differ as their names do
        if not gone.chain:
            return False
        return (not is_in_place and self._changes.left_its_users_behind(gone, new)) or any(
            each.nature == gone.nature and key in stayed and likeness(each, new) >= alike
            for key, each in self._changes.old.units(gone.path).items()
        )

    def is_another_of_its_kind(self, gone: Unit, new: Unit, home: Home | None) -> bool:
        """Among many that share a name or a body, sharing them too says nothing."""
        if not gone.chain or gone.path == new.path or home == (new.path, new.chain[:-1]):
            return False
        kin = self._changes.kin_of(gone, new)
        return len(kin) >= _MANY_KIN and not (
            self.was_pulled_up(gone, new)
            or (self.went_with_its_file(gone, new) and _keeps_a_telling_stem(gone, new, kin))
            or self._changes.took_over_a_use(gone, new)
            or self._changes.is_imported_from_there(gone, new)
            or _stands_out(gone, new, kin)
        )


def _stands_out(gone: Unit, new: Unit, kin: list[SourceFile]) -> bool:
    """Whether it is hardly edited, and has the file's name or is clearly liker than the kin."""
    if (alike := likeness(gone, new)) < HARDLY_EDITED:
        return False
    likeliest = sorted(kin, key=lambda source: gone.text not in source.text)[:MAX_FILES_PARSED]
    namesakes = (
        e for source in likeliest for e in units_in(source).values() if e.name == gone.name
    )
    return _keeps_a_telling_stem(gone, new, kin) or (
        gone.is_substantial and all(alike - likeness(gone, e) >= CLEAR_LEAD for e in namesakes)
    )


def _keeps_a_telling_stem(gone: Unit, new: Unit, kin: list[SourceFile]) -> bool:
    """Where every plugin's file has the same name, that of its folder tells them apart."""
    is_common = any(stem_of(source.path) == stem_of(gone.path) for source in kin)
    folders = {basename(dirname(each.path)) for each in (gone, new)}
    return stem_of(gone.path) == stem_of(new.path) and not (is_common and len(folders) > 1)
