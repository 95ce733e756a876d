"""Which new definition or file a vanished one has become. A wrong guess is worse than none."""

from collections.abc import Iterator
from heapq import nlargest
from math import inf
from posixpath import dirname

from strauss_kb.core.drift.arrivals import Arrivals
from strauss_kb.core.drift.kinship import CLEAR_LEAD, HARDLY_EDITED, Home, Kinship
from strauss_kb.core.drift.likeness import Unit, likeness, stem_of, whole
from strauss_kb.core.drift.naming import (
    differs_by_a_word,
    has_its_name,
    has_its_telling_signature,
    has_its_very_name,
    is_its_implementation,
    is_short_for,
)
from strauss_kb.core.drift.renamed_files import RenamedFiles
from strauss_kb.core.graph.derived import once_per_object
from strauss_kb.core.graph.index import grouped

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

_MUCH_EDITED, _WIDE_LEAD = 0.5, 0.15
_WITNESSES = 2  # methods that show by their code where their class went
_TELLING_USE = 2  # words beside the name
_DOUBT = 5  # features: the smaller a unit is, the less of it may differ
# An offer is scored by likeness, with these bonuses.
_WORTH_OFFERING, _NAME_BONUS, _HOME_BONUS = 0.4, 0.2, 0.1
_MAX_OFFERED = 3


class Successors:
    def __init__(self, changes: Arrivals) -> None:
        self._changes, self._kinship = changes, Kinship(changes)
        self._renamed = RenamedFiles(changes)

    @once_per_object
    def of(self, gone: Unit) -> Unit | None:
        """The clear winner among those to which nothing else has as good a claim."""
        if gone.path not in self._changes.old.files:
            return None
        if same := self._renamed.counterpart(gone):
            return None if self._renamed.may_be_a_copy(gone, same) else same
        home, new = self._home(gone), self._changes.new
        if home and (home[1] or gone.nature == "data"):
            beside = new.units(home[0]).values()
            if carried := [each for each in beside if _is_carried(gone, each, home)]:
                return carried[0] if len(carried) == 1 else None
        if gone.nature == "data":  # a key's name and place are all that it is
            return self._split_off(gone)
        claims = self._claims(gone)
        # Whether one is taken is slow to ask, so it is asked only of those that would matter.
        ranked = sorted((e for e in claims if claims[e] >= 0), key=lambda each: -claims[each])
        if not (best := next((e for e in ranked if not self._is_taken(e, gone)), None)):
            return None
        if not all(self._is_taken(each, gone) for each in _close_to(best, claims)):
            return None
        if any(self._is_outdone(gone, best, each) for each in claims):
            return None
        return None if self._kinship.is_another_of_its_kind(gone, best, home) else best

    def has_a_past(self, new: Unit) -> bool:
        """Whether it is what something else became."""
        alike = (e for e in self._changes.old.units_like(new) if likeness(e, new) >= HARDLY_EDITED)
        return any(heir and heir.place == new.place for heir in map(self.of, alike))

    def likest(self, gone: Unit) -> list[Unit]:
        """Of what arrived, for someone to judge when there is no clear winner."""
        if gone.path not in self._changes.old.files or gone.nature == "data":
            return []
        home = self._home(gone)
        scores = {
            each: likeness(gone, each)
            + _NAME_BONUS * has_its_name(gone, each)
            + _HOME_BONUS * (home == (each.path, each.chain[:-1]))
            for each in self._claims(gone)
        }
        least = max(_WORTH_OFFERING, max(scores.values(), default=0) - _WIDE_LEAD)
        close = (each for each, score in scores.items() if score >= least)
        return nlargest(_MAX_OFFERED, close, key=scores.__getitem__)

    @once_per_object
    def _claims(self, gone: Unit) -> dict[Unit, float]:
        """Of all that arrived where it may have gone."""
        home, new = self._home(gone), self._changes.new
        likeliest, parents = home or self._merged_into(gone), self._kinship.parents(gone)
        above = (path for path in new.paths_with(gone.name) if stem_of(path) in parents)
        arrived = new.units_like(gone, gone.path, *(likeliest[:1] if likeliest else ()), *above)
        return {each: self._claim(gone, each, home) for each in arrived}

    def _split_off(self, gone: Unit) -> Unit | None:
        """A block, a table or a target in another file of its folder."""
        namesakes = [e for e in self._changes.new.units_like(gone) if e.chain == gone.chain]
        if len(namesakes) != 1:
            return None
        (new,) = namesakes
        is_alone = all(each.chain != gone.chain for each in self._rivals(gone, new))
        # Most data means something else in another file, such as another environment's.
        is_read_with_it = new.path.endswith(".tf") or (
            new.path.endswith((".sql", ".mk")) and new.path not in self._changes.old.files
        )
        is_beside = is_read_with_it and dirname(new.path) == dirname(gone.path)
        return new if is_alone and is_beside and likeness(gone, new) >= _MOVED_FAR else None

    def _is_outdone(self, gone: Unit, best: Unit, other: Unit) -> bool:
        """Whether another function has more of its code, and is not just called by the best."""
        are_neighbours = (other.path, other.owner) == (best.path, best.owner)
        return (
            other.types == gone.types
            and (are_neighbours or not has_its_name(gone, best))
            and len(gone.own_words & other.own_words) > len(gone.own_words & best.own_words)
            and likeness(gone, best) < min(_MUCH_EDITED, likeness(gone, other) - _WIDE_LEAD)
            and other.name not in best.words
            and all(likeness(e, other) < likeness(gone, other) for e in self._rivals(gone, other))
        )

    def _home(self, gone: Unit) -> Home | None:
        """Where the class or file that held it is now."""
        if not gone.chain:
            return None
        old, new = self._changes.old, self._changes.new
        owner = old.owner_of(gone)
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
        if gone.name != new.name and any(
            new.name in e.words for e in self._kinship.namesakes(gone, new)
        ):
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
            return _ONLY_NAMESAKE if self._kinship.are_alone(gone, new) else _NEW_PARAMETERS
        if gone.types == new.types and not home and self._merged_into(gone) == there:
            return _MERGED
        if not gone.chain:
            return _SAME_USERS
        if new.is_abstract and gone.own_words and not gone.is_abstract:  # its body is not there
            return inf
        if self._kinship.was_pulled_up(gone, new):
            return _PULLED_UP
        if self._kinship.went_with_its_file(gone, new):
            return _NEW_FOLDER
        if is_its_implementation(gone, new) and self._kinship.knows_its_class(gone, new):
            return _ONLY_NAMESAKE
        if self._kinship.are_related(gone, new):
            if has_its_telling_signature(gone, new):
                return _SAME_USERS
            return _MOVED if gone.is_substantial else _MOVED_AND_SMALL
        if self._changes.took_over_a_use(gone, new):
            return _MOVED
        is_extracted = gone.types == new.types and new.path not in self._changes.old.files
        is_telling = gone.is_substantial or (is_extracted and len(gone.own_words - {gone.name}) > 2)
        return _doubt(gone, alike) + _MOVED_FAR if is_telling else inf

    def _needed_if_renamed(self, gone: Unit, new: Unit, alike: float, *, at_home: bool) -> float:
        is_equal = alike == 1
        is_in_place = at_home and gone.types == new.types and alike >= HARDLY_EDITED
        rivals = () if is_in_place else self._kinship.namesakes(gone, new)
        if any(likeness(gone, each) >= _NEW_PARAMETERS for each in rivals):
            return inf
        if gone.nature == "type" and self._kinship.has_its_members(gone, new):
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
        if not is_telling or self._kinship.is_a_sibling(gone, new, is_in_place=is_in_place):
            return inf
        return _doubt(gone, alike) + (_RENAMED if at_home or not gone.chain else _RENAMED_AND_MOVED)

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

    def _rivals(self, gone: Unit, new: Unit) -> Iterator[Unit]:
        """The others that vanished, and may have become the new one."""
        alike = self._changes.old.units_like(new, gone.path, new.path)
        return (each for each in alike if each.place not in (gone.place, new.place))

    @once_per_object
    def _is_taken(self, new: Unit, gone: Unit) -> bool:
        ours = self._claims(gone)[new]
        for rival in self._rivals(gone, new):
            is_unlike = likeness(rival, new) < _NEW_PARAMETERS and not has_its_name(rival, new)
            if is_unlike and not self._changes.took_over_its_doc(rival, new):
                continue
            if self._kinship.was_pulled_up(rival, new) and (
                self._kinship.was_pulled_up(gone, new)
                or (rival.code == gone.code and self._kinship.are_related(gone, new))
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


def _close_to(best: Unit, claims: dict[Unit, float]) -> Iterator[Unit]:
    """Those that keep it from being a clear winner."""
    for each, claim in claims.items():
        is_its_twin = each.chain and (each.chain, each.types) == (best.chain, best.types)
        is_close = claims[best] - claim < CLEAR_LEAD
        if each is not best and claim > -CLEAR_LEAD and (is_close or is_its_twin):
            yield each


def _doubt(gone: Unit, alike: float) -> float:
    return 0 if alike == 1 else _DOUBT / (gone.size or 1)


def _is_carried(gone: Unit, new: Unit, home: Home) -> bool:
    same = (gone.nature, gone.types, home[1]) == (new.nature, new.types, new.chain[:-1])
    is_left_behind = new.place == gone.place and new.is_abstract  # as a prototype is
    return same and has_its_very_name(gone, new) and not is_left_behind
