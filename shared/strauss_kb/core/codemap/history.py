"""What recent commits say of each file, under the name it has now."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from strauss_kb.core.git.repository import Git, NameChange

MAX_COMMITS = 2_000
MAX_FILES_TOGETHER = 30  # a commit with more is a sweep, and pairs nothing
MIN_TIMES_TOGETHER = 3


class Headline(NamedTuple):
    sha: str
    date: str
    subject: str


# By sha and parent, as a shallow clone's first commit gains a parent when it is deepened.
Diffs = dict[str, list[NameChange]]


class History:
    def __init__(self, commits: Iterable[tuple[Headline, list[NameChange]]] = ()) -> None:
        """`commits` run from the oldest, parents before children."""
        # A lineage keeps answering to its old name, which a parallel branch may still edit.
        lineages: dict[str, _Lineage] = {}
        self._touched: list[tuple[Headline, set[_Lineage]]] = []
        for number, (commit, changes) in enumerate(commits):
            touched = []
            for status, before, _ in changes:
                known = lineages.get(before)
                if known is None or (status == "A" and known.name != before):
                    known = lineages[before] = _Lineage(before)
                known.commits.append(number)
                touched.append(known)
            for lineage, (status, _, after) in zip(touched, changes, strict=True):
                if status == "R":
                    lineage.name, lineages[after] = after, lineage
            self._touched.append((commit, set(touched)))
        self._files = {name: each for name, each in lineages.items() if each.name == name}
        self._pairs: dict[str, list[tuple[str, int]]] = {}

    def _numbers(self, path: str) -> list[int]:
        return self._files[path].commits if path in self._files else []

    def commit_count(self, path: str) -> int:
        return len(self._numbers(path))

    def recent_commits(self, path: str, most: int) -> list[Headline]:
        return [self._touched[number][0] for number in self._numbers(path)[::-1][:most]]

    def co_changed(self, path: str) -> list[tuple[str, int]]:
        if path in self._files and path not in self._pairs:
            groups = (self._touched[number][1] for number in self._numbers(path))
            counts = Counter(
                each for group in groups if len(group) <= MAX_FILES_TOGETHER for each in group
            )
            self._pairs[path] = _ranked(
                {
                    each.name: count
                    for each, count in counts.items()
                    if count >= MIN_TIMES_TOGETHER
                    and each.name != path
                    and self._files.get(each.name) is each
                }
            )
        return self._pairs.get(path, [])

    @cached_property
    def busiest(self) -> list[tuple[str, int]]:
        return _ranked({name: len(each.commits) for name, each in self._files.items()})


class _Lineage:
    """One file through its renames."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.commits: list[int] = []


def _ranked(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def read_history(git: Git, head: str, known: Diffs) -> tuple[History, Diffs]:
    """Only commits that are not in `known` are compared with their parents."""
    commits = {
        f"{each.sha} {each.parents}": Headline(each.sha, each.committed_on, each.message)
        for each in git.recent_commits(head, MAX_COMMITS)
    }
    new = git.names_changed_by([each.sha for key, each in commits.items() if key not in known])
    diffs = {key: known.get(key) or new.get(commit.sha, []) for key, commit in commits.items()}
    return History((commits[key], diffs[key]) for key in reversed(commits)), diffs
