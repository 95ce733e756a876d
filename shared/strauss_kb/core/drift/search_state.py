"""What a search for lost code depends on, so that an unrelated edit does not repeat it."""

from contextlib import suppress
from typing import NamedTuple

from strauss_kb.core.code.answers import key_of
from strauss_kb.core.code.digests import marks_of, may_hold
from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.worktree import MAX_FILE_BYTES
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.likeness import stem_of
from strauss_kb.core.drift.relocation import chain_of
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.git.process import GitError
from strauss_kb.core.graph.derived import once_per_object

MAX_EDITS_SIFTED = 100  # files; with more, each of them counts


class _Edit(NamedTuple):
    marks: frozenset[str]  # of the words that the file has, or had in HEAD
    came_or_went: bool


class SearchState:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase

    @once_per_object
    def of(self, baseline: Baseline) -> bytes:
        """Once it has gone in a commit, only files with its name or half of its words count."""
        path = self._codebase.path_of(baseline.anchor)
        family = family_of(path)
        if path in self._codebase.changed_since("HEAD", family) or not (
            edits := self._edits(family)
        ):
            return self._with_every_edit(family)
        name, words = marks_of(chain_of(baseline)[-1] or stem_of(path)), baseline.words
        bearing = [
            p for p, edit in edits.items() if name <= edit.marks or may_hold(edit.marks, words)
        ]
        came_or_went = [p for p, edit in edits.items() if edit.came_or_went]
        # Apart from the clean tree's, so that an answer about a commit is always exact.
        return key_of(self._state(family, bearing), came_or_went)

    @once_per_object
    def _with_every_edit(self, family: str) -> bytes:
        return self._state(family, self._edited(family))

    def _state(self, family: str, paths: list[str]) -> bytes:
        contents = [(p, getattr(s := self._codebase.tree.source(p), "identity", s)) for p in paths]
        return key_of(self._history_and_checkout(family), contents)

    @once_per_object
    def _history_and_checkout(self, family: str) -> bytes:
        skipped = (path for path in self._codebase.absentees.skipped if family_of(path) == family)
        return key_of(self._codebase.history_mark, sorted(skipped))

    def _edited(self, family: str) -> list[str]:
        return sorted(self._codebase.changed_since("HEAD", family))

    @once_per_object
    def _edits(self, family: str) -> dict[str, _Edit] | None:
        """None if they are too many to go through for each anchor, or git cannot say."""
        codebase, paths = self._codebase, self._edited(family)
        if len(paths) <= MAX_EDITS_SIFTED and codebase.git.head:
            with suppress(GitError):
                committed = dict(codebase.git.blobs(codebase.git.head, paths))
                return {path: self._edit(path, committed.get(path)) for path in paths}
        return None

    def _edit(self, path: str, committed: bytes | None) -> _Edit:
        then = committed is not None and SourceFile.of(path, committed[:MAX_FILE_BYTES])
        versions = [
            e for e in (then, self._codebase.tree.source(path)) if isinstance(e, SourceFile)
        ]
        return _Edit(frozenset().union(*(each.marks for each in versions)), len(versions) < 2)
