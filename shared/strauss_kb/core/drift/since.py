"""What a branch has touched, so that it is not blamed for drift that was there before it."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.worktree import MAX_FILE_BYTES
from strauss_kb.core.drift.areas import AREA_HASH
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.copies import has_its_words
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.finding import Finding
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.format.paths import canonical, covers
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.vocabulary import CONCEPT_ID
from strauss_kb.core.git.process import GitError
from strauss_kb.core.graph.index import grouped
from strauss_kb.errors import KbError

Found = tuple[Record, AnchorCheck]


class BranchChanges:
    def __init__(self, codebase: Codebase, base: Path, ref: str, notice: Callable[[str], None]):
        self._codebase, git = codebase, codebase.git
        commit = git.commit(ref)
        if not commit:
            raise KbError(
                "not-found",
                f"--since: {ref[:80]!r} is not a commit in this clone; "
                "in a shallow one, fetch it first",
            )
        fork = git.merge_base(commit, "HEAD")
        if not fork:
            notice(f"this clone has no common ancestor with {ref}, so all that differs is judged")
        self.start = fork or commit
        try:
            self._paths = set(map(canonical, git.files_changed_since(self.start)))
        except GitError as error:
            raise KbError("io", f"--since: git could not compare with {ref}: {error}") from None
        folder = os.path.relpath(base, codebase.root)
        self._base_files = {
            os.path.basename(path).removesuffix(".md")
            for path in self._paths
            if (os.path.dirname(path) or ".") == folder
        }

    @property
    def touched(self) -> list[Path]:
        return [self._codebase.root / path for path in self._paths]

    def touched_record(self, concept_id: str) -> bool:
        return concept_id in self._base_files

    def touched_file(self, path: str) -> bool:
        """Git names only the folder of a submodule that was bumped or edited."""
        path = canonical(path)
        return path in self._paths or self._changed_folder(path) is not None

    def _changed_folder(self, path: str) -> str | None:
        folders = (path[:at] for at, mark in enumerate(path) if mark == "/")
        return next(filter(self._paths.__contains__, folders), None)

    def caused_problem(self, problem: Finding) -> bool:
        """A pointer also breaks when the branch changes its other end."""
        named = {problem.concept_id, problem.file, *CONCEPT_ID.findall(problem.note)}
        return not self._base_files.isdisjoint(named)

    @property
    def record_ids(self) -> set[str]:
        return set(filter(CONCEPT_ID.fullmatch, self._base_files))

    def its_share(self, found: list[Found], moves: Moves) -> list[Found]:
        """Those that the branch answers for."""
        self._study(check for _, check in found)
        is_own = [self.answers_for(*pair) for pair in found]
        others = (check for (_, check), own in zip(found, is_own, strict=True) if not own)
        moved = self._changed_elsewhere(others, moves)
        return [pair for pair, own in zip(found, is_own, strict=True) if own or pair[1] in moved]

    def _study(self, checks: Iterable[AnchorCheck]) -> None:
        codebase = self._codebase
        stamps = {each.baseline for each in checks if each.anchor.path in self._paths}
        codebase.read_ahead(self.start, {each.anchor.path for each in stamps})
        codebase.comparer.study((b, codebase.source_at(self.start, b.anchor.path)) for b in stamps)

    def answers_for(self, record: Record, check: AnchorCheck) -> bool:
        return self.touched_record(record.id) or self._changed_code(check)

    def _changed_elsewhere(self, checks: Iterable[AnchorCheck], moves: Moves) -> set[AnchorCheck]:
        """Those whose code had moved before the branch began, and which it changed there."""
        lost = grouped((family_of(e.anchor.path), e) for e in checks if moves.may_have_moved(e))
        paths = sorted(path for path in self._paths if lost and family_of(path) in lost)
        places = set[tuple[AnchorCheck, Baseline]]()
        try:
            for path, data in self._codebase.git.blobs(self.start, paths):
                source = SourceFile.of(path, data if len(data) <= MAX_FILE_BYTES else b"")
                suspects = (e for e in lost[family_of(path)] if has_its_words(source, e.baseline))
                places.update((e, at) for e in suspects for at in moves.places_for(e, source))
        except GitError:  # as in a partial clone, where nothing clears the branch
            return {check for family in {*map(family_of, paths)} for check in lost[family]}
        return {check for check, at in places if self._changed_code(self._codebase.check(at))}

    def _changed_code(self, now: AnchorCheck) -> bool:
        anchor = now.anchor
        if not (self._codebase.in_work_tree(anchor) and self._touched_anchor(anchor)):
            return False
        if anchor.hash in (None, AREA_HASH):
            return True
        path = self._codebase.path_of(anchor)
        codebase, start = self._codebase, self.start
        if submodule := self._changed_folder(path):
            pointer = codebase.git.submodule_at(start, submodule)
            if not pointer or now.state == "unchecked":
                return True
            codebase, start, path = codebase.within(submodule), pointer, path[len(submodule) + 1 :]
        before = codebase.comparer.compare(now.baseline, codebase.source_at(start, path))
        if before.state != now.state or (now.state == "match" and before.nearby != now.nearby):
            return True
        return codebase.comparer.form(before) != codebase.comparer.form(now)  # this takes a parse

    def _touched_anchor(self, anchor: Anchor) -> bool:
        if anchor.hash == AREA_HASH:
            return self.touched_file(anchor.path) or any(
                covers(anchor.path, p) for p in self._paths
            )
        return self.touched_file(self._codebase.path_of(anchor))
