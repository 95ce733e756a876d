"""What is new in the work tree since a commit, and what has vanished. All anchors share it."""

import re
from collections.abc import Iterator
from functools import cached_property

from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.worktree import MAX_FILE_BYTES
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.likeness import Unit, units_only_in, whole
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.git.process import GitError

_SHARE_OF_WORDS = 0.4
_WORD = re.compile(r"\w{3,}")


class _Side:
    """One version of a changed file, beside the other."""

    def __init__(self, source: SourceFile, other: SourceFile | None) -> None:
        self.source, self.other = source, other

    @cached_property
    def own_words(self) -> set[str]:
        lines = set(self.source.lines).difference(self.other.lines if self.other else ())
        return set(_WORD.findall("\n".join(lines)))


class Arrivals:
    def __init__(self, codebase: Codebase, commit: str, family: str) -> None:
        self._new: list[_Side] = []
        self._old: list[_Side] = []
        try:
            paths = [p for p in codebase.git.files_changed_since(commit) if family_of(p) == family]
            blobs = dict(codebase.git.blobs(commit, paths))
        except GitError:
            return
        for path in dict.fromkeys(paths):
            data, found = blobs.get(path), codebase.tree.source(path)
            if data and len(data) > MAX_FILE_BYTES:
                continue
            old = None if data is None else SourceFile.of(canonical(path), data)
            new = found if isinstance(found, SourceFile) else None
            self._new += [_Side(new, old)] if new else []
            self._old += [_Side(old, new)] if old else []

    def arrived(self, like: Unit) -> Iterator[Unit]:
        return _units(self._new, like)

    def departed(self, like: Unit) -> Iterator[Unit]:
        return _units(self._old, like)


def _units(sides: list[_Side], like: Unit) -> Iterator[Unit]:
    """Only a file whose changed lines have enough of its words is parsed."""
    words = {each for each in like.features if isinstance(each, str) and _WORD.fullmatch(each)}
    for side in sides:
        shared = len(words & side.own_words)
        if side.source.path == like.path or shared >= _SHARE_OF_WORDS * len(words):
            if like.address:
                yield from units_only_in(side.source, side.other)
            elif side.other is None:
                yield whole(side.source)
