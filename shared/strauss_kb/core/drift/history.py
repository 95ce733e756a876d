"""Recovering from git what anchored code looked like when it was stamped."""

from functools import cache
from typing import Literal, NamedTuple

from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck, compare
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.format.times import parse_moment

MAX_COMMITS_SEARCHED = 30


class PastVersion(NamedTuple):
    origin: Literal["ref", "history"]
    ref: str
    check: AnchorCheck


class AnchorHistory:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._commits = cache(codebase.git.commits_touching)

    def at(self, commit: str, baseline: Baseline) -> AnchorCheck:
        return compare(baseline, self._codebase.git.source_at(commit, baseline.anchor.path))

    def when_stamped(self, baseline: Baseline) -> PastVersion | None:
        """A version that matches the baseline; failing that, the likeliest that resolves."""
        anchor = baseline.anchor
        if anchor.repo and self._codebase.is_foreign(anchor):
            if not anchor.ref:
                return None
            source = self._codebase.remotes.source(anchor.repo, anchor.ref, anchor.path)
            versions = [PastVersion("ref", anchor.ref, compare(baseline, source))]
        else:
            versions = (
                [PastVersion("ref", anchor.ref, self.at(anchor.ref, baseline))]
                if anchor.ref
                else []
            )
            before = anchor.resolved_at if parse_moment(anchor.resolved_at) else None
            dated = self._commits(anchor.path, before=before, most=1)
            versions += [
                PastVersion("history", commit, self.at(commit, baseline)) for commit in dated
            ]
            if not any(version.check.state == "match" for version in versions):
                # Code is often stamped before it is committed, so the date alone misleads.
                for commit in self._commits(anchor.path, most=MAX_COMMITS_SEARCHED):
                    if (check := self.at(commit, baseline)).state == "match":
                        return PastVersion("history", commit, check)
        usable = [version for version in versions if version.check.located]
        return min(usable, key=lambda version: version.check.state != "match", default=None)
