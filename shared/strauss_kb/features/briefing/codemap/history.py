"""What recent commits say of each file, under the name it has now."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from strauss_kb.core.git.repository import Git, GitError, GitTimeoutError

MAX_COMMITS = 2_000
MAX_FILES_TOGETHER = 30  # a commit with more is a sweep, and pairs nothing
MIN_TIMES_TOGETHER = 3
_MAX_RENAME_CANDIDATES = 400


class Commit(NamedTuple):
    sha: str
    date: str
    subject: str


class Change(NamedTuple):
    status: str  # git's letter
    before: str
    after: str


# By sha and parent, as a shallow clone's first commit gains a parent when it is deepened.
Diffs = dict[str, list[Change]]


class History:
    def __init__(self, commits: Iterable[tuple[Commit, list[Change]]] = ()) -> None:
        """`commits` run from the oldest, parents before children."""
        # A lineage keeps answering to its old name, which a parallel branch may still edit.
        lineages: dict[str, _Lineage] = {}
        self._touched: list[tuple[Commit, set[_Lineage]]] = []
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

    def recent_commits(self, path: str, most: int) -> list[Commit]:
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
    fields = git.paths(
        *("log", "-z", "--no-merges", "--date-order", "--no-show-signature", "--encoding=UTF-8"),
        *(f"--max-count={MAX_COMMITS}", "--format=%H %P%x00%cs%x00%s", head, "--"),
    )
    commits = {
        key: Commit(key.split()[0], date, subject)
        for key, date, subject in zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    }
    new = _changes(git, [commit.sha for key, commit in commits.items() if key not in known])
    diffs = {key: known.get(key) or new.get(commit.sha, []) for key, commit in commits.items()}
    return History((commits[key], diffs[key]) for key in reversed(commits)), diffs


def _changes(git: Git, shas: list[str]) -> dict[str, list[Change]]:
    if not shas:
        return {}
    compare = ("diff-tree", "--stdin", "-z", "-r", "--root", "--relative", "--name-status")
    stdin = "".join(f"{sha}\n" for sha in shas).encode()
    try:
        output = git.run(*compare, "-M", f"-l{_MAX_RENAME_CANDIDATES}", stdin=stdin)
    except GitTimeoutError:
        raise
    except GitError:  # a partial clone lacks the contents, which exact renames do not need
        output = git.run(*compare, "-M100%", stdin=stdin)
    changes: dict[str, list[Change]] = {}
    words = iter(output.decode(errors="replace").split("\0")[:-1])
    for word in words:
        if not word[0].isupper():
            current = changes[word] = []
        else:
            before = next(words)
            current.append(Change(word[0], before, next(words) if word[0] == "R" else before))
    return changes
