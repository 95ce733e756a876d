"""The code that anchors point at, for one request: the work tree, its history and other repos."""

import os
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import chain, islice, takewhile
from typing import TYPE_CHECKING

from strauss_kb.core.code.answers import Answers
from strauss_kb.core.code.grammar import watch_loading
from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.worktree import SourceCache, WorkTree
from strauss_kb.core.drift.areas import is_area
from strauss_kb.core.drift.comparer import Comparer, Scout
from strauss_kb.core.drift.comparison import AnchorCheck, compare
from strauss_kb.core.drift.pace import Pace
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.format.paths import canonical, covers, spellings
from strauss_kb.core.git.layout import Absentees, absentees, endings_of
from strauss_kb.core.git.process import GitError, for_another_repository
from strauss_kb.core.git.repository import Git
from strauss_kb.core.graph.derived import once_per_object
from strauss_kb.core.graph.index import grouped

if TYPE_CHECKING:
    from strauss_kb.core.code.imports.resolver import Resolver
    from strauss_kb.core.git.remotes import Remotes

NOT_CHECKED_OUT = "not-checked-out"
_ALWAYS_READ = 200  # anchors, however late a hook is


class Codebase:
    def __init__(
        self,
        git: Git,
        cache: SourceCache,
        answers: Answers | None = None,
        pace: Pace | None = None,
        *,
        fetch: bool = False,
    ) -> None:
        self.root, self.git = git.root, git
        self.answers, self.pace = answers or Answers(), pace or Pace()
        self.comparer = Comparer(self.answers, self.pace)
        self.tree = WorkTree(git.root, cache)
        self._cache, self._fetch = cache, fetch
        self._all_loaded = watch_loading()
        self._prefix = os.path.join(git.root, "")
        self._submodules: dict[str, Codebase] = {}
        self._changed: dict[tuple[str, str], frozenset[str]] = {}
        self._past: dict[tuple[str, str], SourceFile | Unresolved] = {}

    @cached_property
    def remotes(self) -> "Remotes":
        from strauss_kb.core.git.remotes import Remotes

        return Remotes(self.git, fetch=self._fetch)

    def is_foreign(self, anchor: Anchor) -> bool:
        return anchor.repo is not None and not self.remotes.is_local(anchor.repo)

    def in_work_tree(self, anchor: Anchor) -> bool:
        return anchor.side != "old" and not self.is_foreign(anchor)

    def check(self, baseline: Baseline) -> AnchorCheck:
        anchor = baseline.anchor
        if anchor.repo and self.is_foreign(anchor):
            return self._check_foreign(baseline, anchor.repo)
        if anchor.side == "old":
            return self.comparer.compare(
                baseline, self.git.source_at(anchor.ref or "", anchor.path)
            )
        if is_area(self.tree, anchor):
            return self._check_area(baseline)
        found = self.comparer.compare(baseline, self.tree.source(anchor.path))
        if found.is_quiet and not anchor.repo:
            self.tree.note_quiet(anchor.path, baseline)
        if found.reason == "file-missing" and self.is_left_out(self.path_of(anchor)):
            return AnchorCheck(baseline, "unchecked", reason=NOT_CHECKED_OUT)
        return found

    def study(self, baselines: Iterable[Baseline], scout: Scout | None = None) -> None:
        """Call it before checking many."""
        pace, ours = self.pace, (each for each in baselines if self.in_work_tree(each.anchor))
        in_time = chain(islice(ours, _ALWAYS_READ), takewhile(lambda _: not pace.must_hurry, ours))
        with pace.reserving_as_long():  # to go through them all again, after the wait
            read = ((each, self.tree.source(each.anchor.path)) for each in in_time)
            pairs = [pair for pair in read if not self.comparer.knows(*pair)]
        self.comparer.study(pairs, scout or (self._ask_git_early if pace.has_a_deadline else None))

    def _ask_git_early(self, checks: Iterable[AnchorCheck]) -> None:
        """Whether missing files are left out, which is too slow to ask after a hook has waited."""
        for each in checks:
            if each.reason == "file-missing":
                self.is_left_out(self.path_of(each.anchor))

    @cached_property
    def history_mark(self) -> str | None:
        return self.git.history_mark()

    def changed_since(self, commit: str, family: str) -> frozenset[str]:
        """That family's files in the work tree. Where git cannot say, every one may have."""
        if (commit, family) not in self._changed:
            try:
                endings = endings_of(family, self.git, self._cache)
                paths = self.git.files_changed_since(commit, endings)
            except GitError:
                paths = self.files
            self._changed[commit, family] = frozenset(p for p in paths if family_of(p) == family)
        return self._changed[commit, family]

    @property
    def has_stumbled(self) -> bool:
        """Whether something failed that may work next time, so that no answer is to be kept."""
        return self.git.has_stumbled or self.tree.has_stumbled or not self._all_loaded()

    @cached_property
    def absentees(self) -> Absentees:
        return absentees(self.git, self._cache)

    def submodule_of(self, path: str) -> str | None:
        return next((s for s in self.absentees.submodules if f"{path}/".startswith(f"{s}/")), None)

    def is_left_out(self, path: str) -> bool:
        """Whether git has a missing file, outside a sparse checkout or in an empty submodule."""
        if not (submodule := self.submodule_of(path)):
            return not self.absentees.skipped.isdisjoint(spellings(path))
        if not os.path.lexists(f"{self._prefix}{submodule}/.git"):
            return True
        return self.within(submodule).is_left_out(path[len(submodule) + 1 :])

    def within(self, submodule: str) -> "Codebase":
        if submodule not in self._submodules:
            git = Git(self.root / submodule, for_another_repository(self.git.env))
            self._submodules[submodule] = Codebase(git, self._cache, self.answers, self.pace)
        return self._submodules[submodule]

    def read_ahead(self, commit: str, paths: Iterable[str]) -> None:
        """So that `source_at` needs no process for each of them."""
        known = grouped((self._cache.has((self.root, commit, path)), path) for path in paths)
        for path in known.get(True, ()):  # or the others might push it out before its turn
            self.source_at(commit, path)
        self.git.read_ahead(commit, known.get(False, ()))

    def source_at(self, commit: str, path: str) -> SourceFile | Unresolved:
        """`commit` is an id, never a name."""
        if (commit, path) not in self._past:
            read = partial(self.git.source_at, commit, path)
            self._past[commit, path] = self._cache.fixed(
                (self.root, commit, path), read, lambda found: isinstance(found, SourceFile)
            )
        return self._past[commit, path]

    def versions(self, path: str, most: int) -> list[str]:
        """Deepening a shallow clone gives one HEAD more history, so that is asked afresh."""
        ask = partial(self.git.versions, path, most)
        key = "versions", self.root, self.git.head, path
        return self._cache.fixed(key, ask, lambda found: found and not self._is_shallow)

    @cached_property
    def _is_shallow(self) -> bool:
        return self.git.is_shallow()

    def path_of(self, anchor: Anchor) -> str:
        """From the root, even if it was written as an absolute path."""
        return anchor.path.removeprefix(self._prefix)

    @cached_property
    def files(self) -> list[str]:
        return [*map(canonical, self.git.files())]

    @once_per_object
    def resolver(self, family: str, commit: str) -> "Resolver":
        """With no aliases. Given a commit, it also knows the family's files that went since."""
        from strauss_kb.core.code.imports.resolver import Resolver

        files = {*self.files, *(self.changed_since(commit, family) if commit else ())}
        return Resolver(files, lambda _: "")

    @once_per_object
    def files_of(self, family: str) -> list[str]:
        return [path for path in self.files if family_of(path) == family]

    def _check_area(self, baseline: Baseline) -> AnchorCheck:
        pattern, witnesses = baseline.anchor.path, self._cache.witnesses

        def is_there(path: str) -> bool:
            return any(os.path.lexists(self._prefix + each) for each in spellings(path))

        known = witnesses.get(self._prefix + pattern)
        if not (known and is_there(known)):
            known = next((f for f in self.files if covers(pattern, f) and is_there(f)), None)
            if known is None and (submodule := self.submodule_of(pattern)):
                inside = (f"{submodule}/{file}" for file in self.within(submodule).files)
                known = next((f for f in inside if covers(pattern, f) and is_there(f)), None)
            if known is None:
                skipped = self.absentees.skipped
                if self.is_left_out(pattern) or any(covers(pattern, f) for f in skipped):
                    return AnchorCheck(baseline, "unchecked", reason=NOT_CHECKED_OUT)
                return compare(baseline, Unresolved("nothing-matches"))
            witnesses[self._prefix + pattern] = known
        return AnchorCheck(baseline, "match" if baseline.anchor.hash else "unstamped")

    def _check_foreign(self, baseline: Baseline, repo: str) -> AnchorCheck:
        anchor = baseline.anchor
        at_ref = compare(baseline, self.remotes.source(repo, anchor.ref, anchor.path))
        if not anchor.ref or at_ref.state in ("unresolved", "unchecked", "unstamped"):
            return at_ref
        if at_ref.state == "drifted":
            return at_ref._replace(remote_state="drifted-from-ref")
        if anchor.side != "old":
            on_default = compare(baseline, self.remotes.source(repo, None, anchor.path))
            if on_default.state == "drifted":
                return on_default._replace(remote_state="drifted-on-default")
        return at_ref._replace(remote_state="matches-ref")
