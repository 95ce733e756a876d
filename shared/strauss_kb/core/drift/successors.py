"""Which new definition or file a vanished one has become. A wrong guess is worse than none."""

from math import inf
from posixpath import basename, dirname

from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.arrivals import MAX_FILES_PARSED, Arrivals
from strauss_kb.core.drift.likeness import Unit, likeness, stem_of, units_in, whole
from strauss_kb.core.drift.naming import (
    begin_alike,
    body_echoes_name,
    differs_by_a_word,
    follows_its_class,
    has_its_name,
    has_its_telling_signature,
    has_its_very_name,
    is_its_implementation,
    is_short_for,
)
from strauss_kb.core.graph.derived import once_per_object
from strauss_kb.core.graph.index import grouped

Home = tuple[str, tuple[str, ...]]  # a file, and the scopes in it

CLEAR_LEAD = 0.1
# How alike two units must be, by what else speaks for their being one.
_CARRIED = -1.0  # with its class or file, under the same name and parameters
_ONLY_NAMESAKE = 0.0  # in its class, with other parameters
_SAME_DOC = 0.1
_SAME_USERS_AND_WORDS = 0.2  # which tells twins apart
_NEW_PARAMETERS = _MERGED = _PULLED_UP = _SAME_MEMBERS = _NEW_FOLDER = 0.3
_SAME_USERS = 0.35
_MOVED = 0.45
_MOVED_AND_SMALL = 0.65
_MOVED_FAR = 0.55
_RENAMED = 0.5
_RENAMED_AND_MOVED = 0.65
_HARDLY_EDITED = 0.8
_MOST_MEMBERS, _FEW_MEMBERS = 0.75, 2
_WITNESSES = 2  # methods that show by their code where their class went
_MANY_KIN = 2  # other files that begin a definition with the same line
_TELLING_USE = 2  # words beside the name
_DOUBT = 5  # features: the smaller a unit is, the less of it may differ


class Successors:
    def __init__(self, changes: Arrivals) -> None:
        self._changes = changes

    @once_per_object
    def of(self, gone: Unit) -> Unit | None:
        """The clear winner among those to which nothing else has as good a claim."""
        if gone.path not in self._changes.old.files:
            return None
        home, new = self._home(gone), self._changes.new
        if home and (home[1] or gone.nature == "data"):
            beside = new.units(home[0]).values()
            if carried := [each for each in beside if _is_carried(gone, each, home)]:
                return carried[0] if len(carried) == 1 else None
        if gone.nature == "data":  # a key's name and place are all that it is
            return None
        likeliest = home or self._merged_into(gone)
        parents = self._parents(gone)
        above = (path for path in new.paths_with(gone.name) if stem_of(path) in parents)
        arrived = new.units_like(gone, gone.path, *(likeliest[:1] if likeliest else ()), *above)
        claims = {each: self._claim(gone, each, home) for each in arrived}
        free = [e for e in claims if claims[e] > -CLEAR_LEAD and not self._is_taken(e, gone)]
        best = max(free, key=claims.__getitem__, default=None)
        if best is None or claims[best] < 0:
            return None
        is_clear = all(
            claims[best] - claims[each] >= CLEAR_LEAD
            and not (each.chain and (each.chain, each.types) == (best.chain, best.types))
            for each in free
            if each is not best
        )
        return best if is_clear and not self._is_another_of_its_kind(gone, best, home) else None

    def _is_another_of_its_kind(self, gone: Unit, new: Unit, home: Home | None) -> bool:
        """Among many that share a name or a body, sharing them too says nothing."""
        if not gone.chain or gone.path == new.path or home == (new.path, new.chain[:-1]):
            return False
        kin = self._changes.kin_of(gone, new)
        return len(kin) >= _MANY_KIN and not (
            self._was_pulled_up(gone, new)
            or (self._went_with_its_file(gone, new) and _keeps_a_telling_stem(gone, new, kin))
            or self._changes.took_over_a_use(gone, new)
            or self._changes.is_imported_from_there(gone, new)
            or _stands_out(gone, new, kin)
        )

    def _home(self, gone: Unit) -> Home | None:
        """Where the class or file that held it is now."""
        if not gone.chain:
            return None
        old, new = self._changes.old, self._changes.new
        owner = old.units(gone.path).get(gone.owner) if gone.chain[:-1] else None
        if gone.path in new.files and (owner is None or owner.identity in new.units(gone.path)):
            return gone.path, gone.chain[:-1]
        found = self.of(owner or whole(old.files[gone.path]))
        return (found.path, found.chain or gone.chain[:-1]) if found else None

    def _claim(self, gone: Unit, new: Unit, home: Home | None) -> float:
        """Below zero, it is no claim."""
        alike = likeness(gone, new)
        at_home = home == (new.path, new.chain[:-1])
        may_go_by_doc = gone.is_substantial or (at_home and gone.nature == "function")
        has_its_doc = may_go_by_doc and self._changes.took_over_its_doc(gone, new)
        if alike < _NEW_PARAMETERS - CLEAR_LEAD and not (has_its_doc or has_its_name(gone, new)):
            return -inf
        if gone.name != new.name and any(new.name in e.words for e in self._namesakes(gone, new)):
            return -inf  # its body was extracted, and what calls that is the successor
        needed = self._needed(gone, new, home, alike)
        if has_its_doc:  # in another class, it may be an override with a copy of the comment
            needed = min(needed, _SAME_DOC if at_home else _MERGED)
        return alike - needed

    def _needed(self, gone: Unit, new: Unit, home: Home | None, alike: float) -> float:
        at_home = home == (new.path, new.chain[:-1])
        if gone.is_constructor or new.is_constructor:  # it goes only where its class goes
            was_merged = not home and gone.types == new.types and is_short_for(new.name, gone.name)
            goes_along = gone.is_constructor == new.is_constructor and (at_home or was_merged)
            if not goes_along and gone.chain != new.chain:
                return inf
            if goes_along and was_merged:
                return _MERGED
        if has_its_name(gone, new):
            return self._needed_of_a_namesake(gone, new, home, alike)
        return self._needed_if_renamed(gone, new, alike, at_home=at_home)

    def _needed_of_a_namesake(
        self, gone: Unit, new: Unit, home: Home | None, alike: float
    ) -> float:
        there = new.path, new.chain[:-1]
        at_home = home == there
        if at_home and gone.types == new.types:
            return _CARRIED
        if at_home:
            return _ONLY_NAMESAKE if self._are_alone(gone, new) else _NEW_PARAMETERS
        if gone.types == new.types and not home and self._merged_into(gone) == there:
            return _MERGED
        if not gone.chain:
            return _SAME_USERS
        if new.is_abstract and gone.own_words and not gone.is_abstract:  # its body is not there
            return inf
        if self._was_pulled_up(gone, new):
            return _PULLED_UP
        if self._went_with_its_file(gone, new):
            return _NEW_FOLDER
        if is_its_implementation(gone, new) and self._knows_its_class(gone, new):
            return _ONLY_NAMESAKE
        if self._are_related(gone, new):
            if has_its_telling_signature(gone, new):
                return _SAME_USERS
            return _MOVED if gone.is_substantial else _MOVED_AND_SMALL
        if self._changes.took_over_a_use(gone, new):
            return _MOVED
        is_extracted = gone.types == new.types and new.path not in self._changes.old.files
        is_telling = gone.is_substantial or (is_extracted and len(gone.own_words) > 2)
        return _doubt(gone, alike) + _MOVED_FAR if is_telling else inf

    def _needed_if_renamed(self, gone: Unit, new: Unit, alike: float, *, at_home: bool) -> float:
        is_equal = alike == 1
        is_in_place = at_home and gone.types == new.types and alike >= _HARDLY_EDITED
        rivals = () if is_in_place else self._namesakes(gone, new)
        if any(likeness(gone, each) >= _NEW_PARAMETERS for each in rivals):
            return inf
        if gone.nature == "type" and self._has_its_members(gone, new):
            return _SAME_MEMBERS
        # With a new name and a new class, a line such as `if (x()) {` is shared by chance.
        is_far = gone.nature == "function" and not at_home
        words = _TELLING_USE if is_far and not gone.is_substantial else 0
        if self._changes.took_over_a_use(gone, new, with_words=words):
            if is_in_place and differs_by_a_word(gone.name, new.name):
                return _SAME_USERS_AND_WORDS
            return _MOVED if is_far else _SAME_USERS
        if gone.is_substantial and gone.chain and self._changes.took_over_a_caller(gone, new):
            return _MOVED if at_home else _MOVED_FAR
        if is_equal and not gone.chain and gone.size:
            return _RENAMED
        says_more_than_its_name = bool(gone.own_words - {gone.name})
        is_telling = gone.is_substantial or (is_equal and at_home and says_more_than_its_name)
        if not is_telling or self._is_a_sibling(gone, new, is_in_place=is_in_place):
            return inf
        return _doubt(gone, alike) + (_RENAMED if at_home or not gone.chain else _RENAMED_AND_MOVED)

    def _are_alone(self, gone: Unit, new: Unit) -> bool:
        """Whether neither has an overload, so that its name is all the address that it needs."""
        return all(
            sum(each.chain == unit.chain for each in side.units(unit.path).values()) == 1
            for unit, side in ((gone, self._changes.old), (new, self._changes.new))
        )

    def _has_its_members(self, gone: Unit, new: Unit) -> bool:
        """Whether two classes' names begin alike, and most of their members' names are the same."""
        if not begin_alike(gone.name, new.name):
            return False
        if gone.name in map(stem_of, self._changes.new.paths_with(gone.name)):
            return False  # a file that has its very name has the better claim
        these, those = (
            {each.name for each in side.units(unit.path).values() if each.chain[:-1] == unit.chain}
            - {unit.name}
            for unit, side in ((gone, self._changes.old), (new, self._changes.new))
        )
        shared = len(these & those)
        return shared > _FEW_MEMBERS and shared >= _MOST_MEMBERS * max(len(these), len(those))

    def _namesakes(self, gone: Unit, new: Unit) -> list[Unit]:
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

    def _merged_into(self, gone: Unit) -> Home | None:
        is_a_method = gone.nature == "function" and len(gone.chain) > 1
        return self._heir(gone.path, gone.chain[:-1]) if is_a_method else None

    @once_per_object
    def _heir(self, path: str, scopes: tuple[str, ...]) -> Home | None:
        """The one class that took in many of the methods of a class that has no successor."""
        old = self._changes.old.units(path).values()
        methods = [each for each in old if each.chain[:-1] == scopes and each.nature == "function"]
        now = self._changes.new

        def are_enough(witnesses: list[bool]) -> bool:
            return sum(witnesses) >= _WITNESSES and 3 * len(witnesses) >= len(methods)

        hopes = grouped(
            (path, each)
            for each in methods
            for path in now.likeliest_paths(each)
            if each.name in now.files[path].text
        )
        taken = grouped(
            ((path, new.chain[:-1]), each.is_substantial and likeness(each, new) >= _MOVED_FAR)
            for path, hoped_for in hopes.items()
            if are_enough([each.is_substantial for each in hoped_for])  # or it is not parsed
            for each in hoped_for
            for new in now.units_of_its_nature(each, path)
            if (each.name, each.types) == (new.name, new.types)
        )
        heirs = [home for home, witnesses in taken.items() if are_enough(witnesses)]
        return heirs[0] if len(heirs) == 1 else None

    def _parents(self, gone: Unit) -> frozenset[str]:
        """Of its class, as that is now if it is still there."""
        sides = self._changes.new, self._changes.old
        owners = (side.units(gone.path).get(gone.owner) for side in sides)
        owner = next(filter(None, owners), None) if gone.nature == "function" else None
        return owner.parents if owner else frozenset()

    def _was_pulled_up(self, gone: Unit, new: Unit) -> bool:
        """So that whoever called the one now calls the other."""
        is_inherited = gone.name == new.name and new.class_name in self._parents(gone)
        if not (is_inherited and len(gone.types or ()) == len(new.types or ())):
            return False
        old, now = self._changes.old, self._changes.new
        if any(each.chain == gone.chain for each in now.units(gone.path).values()):
            return False
        overridden = (each for each in old.units(new.path).values() if each.chain == new.chain)
        return all(gone.own_words and not each.own_words for each in overridden)

    def _went_with_its_file(self, gone: Unit, new: Unit) -> bool:
        """One that is named after its class, and has left one folder and appeared in another."""
        old, now = self._changes.old.files, self._changes.new.files
        return (
            (gone.chain, gone.types) == (new.chain, new.types)
            and gone.chain[:-1][:1] == (stem_of(gone.path),) == (stem_of(new.path),)
            and gone.path not in now
            and new.path not in old
        )

    def _knows_its_class(self, gone: Unit, new: Unit) -> bool:
        return gone.class_name in whole(self._changes.new.files[new.path]).words

    def _are_related(self, gone: Unit, new: Unit) -> bool:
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

    def _is_a_sibling(self, gone: Unit, new: Unit, *, is_in_place: bool) -> bool:
        """Whether it was written after the same pattern, for another purpose."""
        alike, stayed = likeness(gone, new), self._changes.new.units(gone.path)
        only_in_length = is_short_for(gone.name, new.name) or is_short_for(new.name, gone.name)
        echoes = body_echoes_name(gone, new) and body_echoes_name(new, gone)
        # A class that is renamed often changes its file too, and so is not in place.
        is_hardly_edited = is_in_place or (gone.nature == "type" and alike >= _HARDLY_EDITED)
        if echoes and not (is_hardly_edited and (only_in_length or follows_its_class(gone, new))):
            return True  # as `readInt` and `readLong`, whose bodies differ as their names do
        if not gone.chain:
            return False
        return (not is_in_place and self._changes.left_its_users_behind(gone, new)) or any(
            each.nature == gone.nature and key in stayed and likeness(each, new) >= alike
            for key, each in self._changes.old.units(gone.path).items()
        )

    def _is_taken(self, new: Unit, gone: Unit) -> bool:
        ours = self._claim(gone, new, self._home(gone))
        for rival in self._changes.old.units_like(new, gone.path, new.path):
            if rival.place in (gone.place, new.place):
                continue
            is_unlike = likeness(rival, new) < _NEW_PARAMETERS and not has_its_name(rival, new)
            if is_unlike and not self._changes.took_over_its_doc(rival, new):
                continue
            if self._was_pulled_up(rival, new) and (
                self._was_pulled_up(gone, new)
                or (rival.code == gone.code and self._are_related(gone, new))
            ):
                continue
            # Never a deeper one's, so that this recursion ends.
            home = self._home(rival) if len(rival.chain) <= len(gone.chain) else None
            are_merged = (
                (rival.name, rival.types) == (gone.name, gone.types)
                and len(gone.chain) > 1
                and home != (new.path, new.chain[:-1])
            ) or (gone.chain and (rival.name, rival.code) == (gone.name, gone.code))
            if are_merged and any(is_its_implementation(each, new) for each in (gone, rival)):
                continue  # a method and its declaration can end up as one
            theirs = self._claim(rival, new, home)
            if theirs > ours + CLEAR_LEAD if are_merged else theirs >= ours:
                return True
        return False


def _doubt(gone: Unit, alike: float) -> float:
    return 0 if alike == 1 else _DOUBT / (gone.size or 1)


def _stands_out(gone: Unit, new: Unit, kin: list[SourceFile]) -> bool:
    """Whether it is hardly edited, and has the file's name or is clearly liker than the kin."""
    if (alike := likeness(gone, new)) < _HARDLY_EDITED:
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


def _is_carried(gone: Unit, new: Unit, home: Home) -> bool:
    same = (gone.nature, gone.types, home[1]) == (new.nature, new.types, new.chain[:-1])
    return same and has_its_very_name(gone, new)
