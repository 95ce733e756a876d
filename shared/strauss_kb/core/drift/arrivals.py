"""What is new since a commit, and what has vanished. All anchors share it."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property, partial
from heapq import nlargest
from math import fsum, log
from os.path import commonpath

from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.worktree import MAX_FILE_BYTES
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.likeness import WORD, Unit, likeness, stem_of, units_in, whole
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.git.process import GitError
from strauss_kb.core.git.repository import Git
from strauss_kb.core.graph.index import grouped

MAX_FILES_PARSED = 6  # for one search
MAX_NEIGHBOURS = 200  # files that share a name, or their folder's name
_SHARE_OF_WORDS = 0.35
_REACH = 3  # how many times longer a definition may have grown
_REWRITTEN = 0.3
_MAX_LINE_LENGTH = 500
_ONLY_LISTS_NAMES = re.compile(r"(?:import|from|use|using|export \{|__all__)\W|[^\w(]*\w+[^\w(]*$")


class LazyFiles(Mapping[str, SourceFile]):
    """Files, of which only those that a search looks into are held, and parsed once."""

    def __init__(self, paths: Collection[str], read: Callable[[str], SourceFile]) -> None:
        self._paths = paths
        self._read = read = cache(read)
        self.units = cache(lambda path: units_in(read(path)) if path in paths else {})

    def __getitem__(self, path: str) -> SourceFile:
        if path not in self._paths:
            raise KeyError(path)
        return self._read(path)

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


class Side:
    """The changed files as they were, or as they are, beside their other version."""

    def __init__(self, ours: LazyFiles, theirs: LazyFiles, own_lines: dict[str, list[str]]) -> None:
        self.files, self.units, self.own_lines = ours, ours.units, own_lines
        self._other = theirs
        self._rows: dict[str, dict[str, list[int]]] = {}

    @cached_property
    def _paths_by_word(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path, lines in self.own_lines.items():
            for word in {*WORD.findall("\n".join(lines)), stem_of(path)}:
                index[word].append(path)
        return index

    def paths_with(self, word: str) -> list[str]:
        return self._paths_by_word.get(word, [])

    def owner_of(self, unit: Unit) -> Unit | None:
        """Its class, or the function around it if that has no overload."""
        if not unit.chain[:-1]:
            return None
        units = self.units(unit.path)
        if owner := units.get(unit.owner):
            return owner
        around = [each for (chain, _), each in units.items() if chain == unit.owner[0]]
        return around[0] if len(around) == 1 else None

    def members(self, unit: Unit) -> set[str]:
        """The names in a class, less that of its constructors."""
        inside = (each for each in self.units(unit.path).values() if each.chain[:-1] == unit.chain)
        return {each.name for each in inside} - {unit.name}

    def units_like(self, unit: Unit, *also_in: str) -> Iterator[Unit]:
        """Those that only this side has. Only files whose own lines have its words are parsed."""
        for path in dict.fromkeys((*also_in, *self.likeliest_paths(unit))):
            yield from self.units_of_its_nature(unit, path)

    def units_of_its_nature(self, unit: Unit, path: str) -> Iterator[Unit]:
        source, other = self.files.get(path), self._other.get(path)
        if source and unit.chain:
            ours = [each for each in self.units(path).values() if each.nature == unit.nature]
            theirs = self._other.units(path)
            for each in ours:
                # Code that is pulled up often takes the place of an abstract namesake.
                twin = theirs.get(each.identity)
                is_an_overload = (each.path, each.chain) == (unit.path, unit.chain)
                may_replace = each.name == unit.name and not is_an_overload
                if (
                    not twin
                    or twin.nature != each.nature
                    or (may_replace and _replaces(each, twin))
                ):
                    yield each
        elif source and not other:
            yield whole(source)

    def likeliest_paths(self, unit: Unit) -> list[str]:
        shared: dict[str, float] = defaultdict(float)
        rarities = {}
        for word in sorted({*unit.words, unit.name, *unit.chain[-2:]}):
            paths = self.paths_with(word)
            rarities[word] = log(1 + len(self.files) / (len(paths) or len(self.files) or 1))
            for path in paths:
                shared[path] += rarities[word]
        least = _SHARE_OF_WORDS * sum(rarities.values())
        enough = (
            path
            for path, weight in shared.items()
            if weight >= least and (unit.chain or path not in self._other)
        )
        best = nlargest(MAX_FILES_PARSED, enough, key=shared.__getitem__)
        reach = _REACH * (unit.text.count("\n") + 1)
        return [p for p in best if not unit.chain or self._has_together(p, rarities, reach, least)]

    def _has_together(
        self, path: str, rarities: dict[str, float], reach: int, least: float
    ) -> bool:
        """Whether one stretch of its own lines has enough of the words. A large diff has most."""
        rows, near = self._rows_by_word(path), dict[str, int]()  # the least recent word first
        for row, word in sorted([(at, w) for w in rarities for at in rows.get(w, ())]):
            is_new = near.pop(word, None) is None
            near[word] = row
            while row - near[oldest := next(iter(near))] >= reach:
                del near[oldest]
            if is_new and fsum(map(rarities.__getitem__, near)) >= least:
                return True
        return False

    def _rows_by_word(self, path: str) -> dict[str, list[int]]:
        if path not in self._rows:
            own, lines = set(self.own_lines[path]), self.files[path].text.split("\n")
            self._rows[path] = grouped(
                (word, row)
                for row, line in enumerate(lines)
                if line.strip() in own
                for word in {*WORD.findall(line)}
            )
        return self._rows[path]

    def uses(self, unit: Unit, path: str, naming: str = "") -> set[str]:
        """The file's own lines that name it, with the name and what qualifies it taken out."""
        end = r"(?=\()" if unit.own_words == {unit.name} else r"(?!\w)"  # a getter, not its field
        name = re.compile(rf"(?<![\w.])(?:\w*(?:\.|::|->))*{re.escape(unit.name)}{end}")
        lines = (
            each for each in self.own_lines[path] if unit.name in each and naming in each.lower()
        )
        return {
            name.sub("\0", line)
            for line in lines
            if len(line) <= _MAX_LINE_LENGTH
            and name.search(line)
            and line not in unit.text
            and not _ONLY_LISTS_NAMES.match(line)
        }


class Arrivals:
    def __init__(self, codebase: Codebase, family: str, since: str, until: str = "") -> None:
        """Without `until`, up to the work tree."""
        self._codebase, self._family = codebase, family
        packed, removed, added = {}, {}, {}
        try:
            for path, then, now in _changed_files(codebase, family, since, until):
                before, after = (_lines(SourceFile.of(path, each or b"")) for each in (then, now))
                if then is not None:
                    packed[since, path] = zlib.compress(then, 1)
                    removed[path] = _beyond(before, after)
                if now is not None:
                    added[path] = _beyond(after, before)
                    if until:
                        packed[until, path] = zlib.compress(now, 1)
        except GitError:  # among only some of the files, a wrong one might be the clear winner
            removed, added = {}, {}

        def read(commit: str, path: str) -> SourceFile:
            if commit:
                return SourceFile.of(path, zlib.decompress(packed[commit, path]))
            found = codebase.tree.source(path)
            return found if isinstance(found, SourceFile) else SourceFile(path, "")

        old, new = LazyFiles(removed, partial(read, since)), LazyFiles(added, partial(read, until))
        self.old, self.new = Side(old, new, removed), Side(new, old, added)

    def kin_of(self, gone: Unit, new: Unit) -> list[SourceFile]:
        """The files near either that had the line which names it, and still have."""
        lines = (line for line in map(str.strip, gone.text.split("\n")) if line[:1] != "@")
        if not (header := next((line for line in lines if gone.name in line), None)):
            return []
        return [
            source
            for path in sorted({*self._near(gone.path), *self._near(new.path)})
            if path not in (gone.path, new.path)
            and isinstance(source := self._codebase.tree.source(path), SourceFile)
            and header in source.text
            and header in _lines(source)
            and header not in self.new.own_lines.get(path, ())
        ]

    def _near(self, path: str) -> list[str]:
        alike = (other for part in _last_parts(path) for other in self._paths_by_part.get(part, ()))
        return nlargest(MAX_NEIGHBOURS, alike, key=lambda other: len(commonpath((path, other))))

    @cached_property
    def _paths_by_part(self) -> dict[str, list[str]]:
        paths = self._codebase.files_of(self._family)
        return grouped((part, path) for path in paths for part in _last_parts(path))

    def is_imported_from_there(self, gone: Unit, new: Unit) -> bool:
        """Whether it left a file that stays, and one that named it now imports from its new one."""
        name, stem = gone.chain[0], stem_of(new.path)
        imports = re.compile(rf"\b(?:import|from|use|require)\b.*\b{re.escape(stem)}\b")
        return gone.path in self.new.files and any(
            any(map(imports.search, self.new.own_lines[path]))
            and all(name in whole(side.files[path]).words for side in (self.old, self.new))
            for word in WORD.findall(stem)[:1]
            for path in self.new.paths_with(word)
            if path in self.old.files and path != new.path
        )

    def took_over_a_use(self, gone: Unit, new: Unit, *, with_words: int = 0) -> bool:
        """Whether a line that named the one is now the same but for naming the other."""
        both = set(self.old.paths_with(gone.name)).intersection(self.new.paths_with(new.name))
        pairs = [(path, path) for path in both]
        if gone.path not in self.new.files and gone.name != new.name:
            pairs.append((gone.path, new.path))
        # Under the same name, `a.size()` becoming `b.size()` says nothing of which `size` it is.
        owner = new.class_name.lower() if gone.name == new.name else ""
        return any(
            len(WORD.findall(line)) >= with_words
            for was, now in pairs
            for line in self.old.uses(gone, was) & self.new.uses(new, now, owner)
        )

    def took_over_a_caller(self, gone: Unit, new: Unit) -> bool:
        """Whether a function beside it has stopped naming the one, and begun to name the other."""
        now = self.new.units(gone.path)
        return any(
            gone.name in was.words - is_now.words and new.name in is_now.words - was.words
            for key, was in self.old.units(gone.path).items()
            if was.nature == "function" and gone.name in was.text and (is_now := now.get(key))
        )

    def took_over_its_doc(self, gone: Unit, new: Unit) -> bool:
        """Whether a doc comment that only the one had, only the other has now."""
        return (
            bool(gone.doc)
            and gone.doc == new.doc
            and all(
                sum(
                    e.doc == gone.doc and e.nature == gone.nature
                    for path in {gone.path, new.path}
                    for e in side.units(path).values()
                )
                == 1
                for side in (self.old, self.new)
            )
        )

    def left_its_users_behind(self, gone: Unit, new: Unit) -> bool:
        """Whether its file has stopped using the one, and has not begun to use the other."""
        return (
            gone.path in self.new.files
            and bool(self.old.uses(gone, gone.path))
            and not self.new.uses(new, gone.path)
        )


def _changed_files(
    codebase: Codebase, family: str, since: str, until: str
) -> Iterator[tuple[str, bytes | None, bytes | None]]:
    """Each as it was and as it is."""
    git = codebase.git
    changed = git.files_changed_between(since, until) if until else git.files_changed_since(since)
    paths = [path for path in changed if family_of(path) == family]
    later = _blobs(git, until, paths) if until else map(codebase.tree.read, paths)
    for path, then, now in zip(paths, _blobs(git, since, paths), later, strict=True):
        now = now if isinstance(now, bytes) and len(now) <= MAX_FILE_BYTES else None
        if len(then or b"") <= MAX_FILE_BYTES:
            yield canonical(path), then, now


def _blobs(git: Git, commit: str, paths: list[str]) -> Iterator[bytes | None]:
    blobs = git.blobs(commit, paths)  # in their order, less those that were not there
    blob = next(blobs, None)
    for path in paths:
        if blob and blob[0] == path:
            yield blob[1]
            blob = next(blobs, None)
        else:
            yield None


def _last_parts(path: str) -> list[str]:
    """Plugins of one kind share their file's name, or their folder's."""
    return f"/{path}".split("/")[-2:]


def _replaces(unit: Unit, namesake: Unit) -> bool:
    was_a_stub = unit.own_words and not namesake.own_words
    return bool(was_a_stub) or likeness(unit, namesake) < _REWRITTEN


def _beyond(these: Counter[str], those: Counter[str]) -> list[str]:
    return [line for line, count in these.items() if count > those.get(line, 0)]


def _lines(source: SourceFile) -> Counter[str]:
    return Counter(map(str.strip, source.text.split("\n")))
