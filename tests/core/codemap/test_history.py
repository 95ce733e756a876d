"""Counts agree with ones made here from `git log`."""

import random
import subprocess
from collections import Counter
from itertools import permutations
from pathlib import Path

import pytest

from strauss_kb.core.codemap import history
from strauss_kb.engine import Engine


def counted_from_log(root, revision="HEAD"):
    """From the newest commit back, with each name turned into the one it has now."""
    log = ["git", "-c", "core.quotePath=off", "log", "-2000", "--no-merges", "--date-order"]
    text = subprocess.check_output(
        [*log, "-M", "--name-status", "--format=%x00", revision], cwd=root, text=True
    )
    now, commits, pairs = {}, Counter(), Counter()
    for commit in text.split("\0")[1:]:
        rows = [line.split("\t") for line in commit.splitlines() if line]
        names = [now.get(row[-1], row[-1]) for row in rows]
        renames = [(row, name) for row, name in zip(rows, names, strict=True) if len(row) == 3]
        now |= {row[2]: None for row, _ in renames} | {row[1]: name for row, name in renames}
        commits.update(names)
        pairs.update(permutations(names, 2) if len(names) <= 30 else ())
    return commits, pairs


def assert_agrees(code_map, commits, pairs):
    files = code_map.files
    assert {(a, b): count for a in files for b, count in code_map.co_changed(a)} == {
        (a, b): count for (a, b), count in pairs.items() if count >= 3 and a in files and b in files
    }
    assert [code_map.commit_count(path) for path in files] == [commits[path] for path in files]


def test_a_history_with_renames_merges_and_sweeps(repo, map_of):
    chance, resident = random.Random(5), Engine(resident=True)
    names = [f"src/é {number}.py" for number in range(40)]

    def edit(chosen):
        repo.commit({name: (repo / name).read_text() + "pass\n" for name in chosen})

    repo.commit({name: f"# {name}\n" * 50 for name in names})
    for turn in range(5):
        repo.git("switch", "--quiet", "--create", "side")
        for _ in range(4):
            edit(chance.sample(names[:4], 3))
        repo.git("switch", "--quiet", "-")
        for _ in range(3):
            edit(chance.sample(names[4:8], 3))
        repo.git("merge", "--quiet", "--no-ff", "--no-edit", "side")
        repo.git("branch", "--delete", "side")
        moved = chance.randrange(8)
        repo.git("mv", names[moved], f"moved{turn}.py")
        names[moved] = f"moved{turn}.py"
        edit(names if turn == 2 else names[:2])
        assert_agrees(map_of(repo, resident), *counted_from_log(repo))
    code_map = map_of(repo)
    assert_agrees(code_map, *counted_from_log(repo))
    assert all(code_map.co_changed(name) for name in names[:8])
    assert code_map.co_changed(names[-1]) == [] and code_map.commit_count(names[-1]) == 2


def test_this_repository(map_of):
    root = Path(__file__).resolve().parents[3]
    if not (root / ".git").exists():
        pytest.skip("not a clone")
    assert_agrees(map_of(root), *counted_from_log(root))


def test_an_edit_on_another_branch_counts_for_the_renamed_file(repo, map_of, monkeypatch):
    repo.commit({"old.py": "pass\n" * 50})
    repo.git("branch", "side")
    repo.git("mv", "old.py", "new.py")
    repo.commit(message="Rename")
    repo.git("switch", "--quiet", "side")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-02T12:00:00Z")
    edit = repo.commit({"old.py": "pass\n" * 51}, "Edit")
    repo.git("merge", "--quiet", "--no-edit", "-")
    repo.commit({"old.py": "another = 'file'\n"})
    code_map = map_of(repo)
    assert code_map.busiest(5) == [("new.py", 3), ("old.py", 1)]
    assert code_map.recent_commits("new.py", 1) == [(edit, "2090-01-02", "Edit")]


def test_only_the_last_commits_count(repo, map_of, monkeypatch):
    monkeypatch.setattr(history, "MAX_COMMITS", 3)
    for number in range(5):
        repo.commit({"a": str(number), "b": str(number)})
        assert map_of(repo).co_changed("a") == [("b", 3)] * (number >= 2)


def test_a_shallow_clone_says_so_until_it_is_deepened(repo, map_of, tmp_path):
    repo.commit({"a": "1", "b": "1"})
    repo.commit({"a": "2"})
    clone, resident = tmp_path / "clone", Engine(resident=True)
    repo.git("clone", "--quiet", "--depth=1", f"file://{repo}", str(clone))
    assert "shallow" in map_of(clone, resident).notes[0]
    repo.git("-C", str(clone), "fetch", "--quiet", "--unshallow")
    code_map = map_of(clone, resident)
    assert (code_map.notes, code_map.busiest(2)) == ([], [("a", 2), ("b", 1)])
