"""The code that anchors point at, for one request: the work tree, its history and other repos."""

import os
from functools import cached_property, partial
from typing import TYPE_CHECKING

from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.worktree import SourceCache, WorkTree
from strauss_kb.core.drift.areas import is_area
from strauss_kb.core.drift.comparison import AnchorCheck, compare
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.format.paths import canonical, covers, spellings
from strauss_kb.core.git.repository import Git

if TYPE_CHECKING:
    from strauss_kb.core.git.remotes import Remotes


class Codebase:
    def __init__(self, git: Git, cache: SourceCache, *, fetch: bool = False) -> None:
        self.root, self.git = git.root, git
        self.tree = WorkTree(git.root, cache)
        self._cache, self._fetch = cache, fetch
        self._prefix = os.path.join(git.root, "")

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
            return compare(baseline, self.git.source_at(anchor.ref or "", anchor.path))
        if is_area(self.tree, anchor):
            return self._check_area(baseline)
        return compare(baseline, self.tree.source(anchor.path))

    def source_at(self, commit: str, path: str) -> SourceFile | Unresolved:
        """`commit` is an id, never a name."""
        read = partial(self.git.source_at, commit, path)
        return self._cache.fixed(
            (self.root, commit, path), read, lambda found: isinstance(found, SourceFile)
        )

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

    def _check_area(self, baseline: Baseline) -> AnchorCheck:
        pattern, witnesses = baseline.anchor.path, self._cache.witnesses

        def is_there(path: str) -> bool:
            return any(os.path.lexists(self._prefix + each) for each in spellings(path))

        known = witnesses.get(self._prefix + pattern)
        if not (known and is_there(known)):
            known = next((f for f in self.files if covers(pattern, f) and is_there(f)), None)
            if known is None:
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
