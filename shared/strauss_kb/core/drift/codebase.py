"""The code that anchors point at, for one request: the work tree, its history and other repos."""

from functools import cached_property
from typing import TYPE_CHECKING

from strauss_kb.core.code.worktree import SourceCache, WorkTree
from strauss_kb.core.drift.comparison import AnchorCheck, compare
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.git.repository import Git

if TYPE_CHECKING:
    from strauss_kb.core.git.remotes import Remotes


class Codebase:
    def __init__(self, git: Git, cache: SourceCache, *, fetch: bool = False) -> None:
        self.root, self.git = git.root, git
        self.tree = WorkTree(git.root, cache)
        self._fetch = fetch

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
        return compare(baseline, self.tree.source(anchor.path))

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
