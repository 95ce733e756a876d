"""Recovering from git what anchored code looked like before."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck, compare
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.format.times import parse_moment
from strauss_kb.core.git.repository import Step
from strauss_kb.core.graph.derived import once_per_object

MAX_COMMITS_SEARCHED = 30


class PastVersion(NamedTuple):
    origin: Literal["ref", "history"]
    ref: str
    check: AnchorCheck


class Departure(NamedTuple):
    before: PastVersion
    commit: str  # that took the code away


class AnchorHistory:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._versions = cache(codebase.versions)
        self._commits = cache(codebase.git.commits_touching)
        self._steps = cache(codebase.git.steps_touching)

    def at(self, commit: str, baseline: Baseline) -> AnchorCheck:
        path = self._codebase.path_of(baseline.anchor)
        return self._codebase.comparer.compare(baseline, self._codebase.source_at(commit, path))

    def head_when_stamped(self, baseline: Baseline, *paths: str) -> str | None:
        """By the clock, so it may predate the code, which is often stamped before a commit."""
        at = baseline.anchor.resolved_at
        return (
            next(iter(self._commits(*paths, before=at, most=1)), None) if parse_moment(at) else None
        )

    @once_per_object  # thousands of records may share one anchor
    def when_stamped(self, baseline: Baseline) -> PastVersion | None:
        """A version that the stamp fits, and never a guess."""
        fitting = None
        for version in self._past(baseline):
            check = version.check
            if check.state == "match" or check.reason == "resolver-changed":
                if not check.nearby:
                    return version
                fitting = fitting or version
        return fitting

    def as_if_stamped_today(self, check: AnchorCheck) -> AnchorCheck:
        """An earlier release's stamp cannot grade a change or follow lines, but its code can."""
        if check.baseline.is_current or not self._codebase.in_work_tree(check.anchor):
            return check
        then = self.when_stamped(check.baseline)
        if not (then and not then.check.remark and (stamp := then.check.current_fingerprint)):
            return check
        return self._codebase.check(check.baseline._replace(fingerprint=stamp))

    @once_per_object
    def last_seen(self, baseline: Baseline) -> PastVersion | None:
        """The newest version in which the address names anything."""
        past = (each for each in self._past(baseline) if each.origin == "history")
        return next((each for each in past if each.check.located), None)

    def departure(self, seen: PastVersion) -> Departure | None:
        """The last time that it went. None if no commit or edit came after that."""
        codebase, baseline = self._codebase, seen.check.baseline
        git, path = codebase.git, codebase.path_of(baseline.anchor)
        if seen.ref == git.head:
            return None
        latest = None if codebase.changed_since("HEAD", family_of(path)) else git.head
        if latest and git.parents_of_head == [seen.ref]:
            return None
        steps = self._steps(path, MAX_COMMITS_SEARCHED)
        last = next(self._comings_and_goings(baseline, steps), None)
        return last if last and last.before.check.located and last.commit != latest else None

    def first_departure(self, baseline: Baseline, name: str, since: str) -> Departure | None:
        """Its address may have been given to other code afterwards."""
        steps = self._steps(baseline.anchor.path, MAX_COMMITS_SEARCHED, since, name)
        found = self._comings_and_goings(baseline, steps[::-1])
        return next((each for each in found if each.before.check.located), None)

    def _comings_and_goings(self, baseline: Baseline, steps: list[Step]) -> Iterator[Departure]:
        for parent, commit in steps:
            before = self.at(parent, baseline)
            if bool(before.located) != bool(self.at(commit, baseline).located):
                yield Departure(PastVersion("history", parent, before), commit)

    def _past(self, baseline: Baseline) -> Iterator[PastVersion]:
        codebase, anchor = self._codebase, baseline.anchor
        if anchor.repo and codebase.is_foreign(anchor):
            if anchor.ref:
                source = codebase.remotes.source(anchor.repo, anchor.ref, anchor.path)
                yield PastVersion("ref", anchor.ref, compare(baseline, source))
            return
        if anchor.ref:
            source = codebase.git.source_at(anchor.ref, anchor.path)
            yield PastVersion("ref", anchor.ref, compare(baseline, source))
        for commit in self._commits_to_try(baseline):
            yield PastVersion("history", commit, self.at(commit, baseline))

    def _commits_to_try(self, baseline: Baseline) -> Iterator[str]:
        if head := self._codebase.git.head:
            yield head
            path = self._codebase.path_of(baseline.anchor)
            yield from self._versions(path, MAX_COMMITS_SEARCHED)
            yield from filter(None, [self.head_when_stamped(baseline, path)])
