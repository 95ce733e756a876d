import os
import subprocess

from strauss_kb.core.code.worktree import SourceCache, WorkTree
from strauss_kb.core.git.changes import FileChange, Hunk, of_commit, pending
from strauss_kb.core.git.repository import Git


def test_a_commit_is_compared_with_its_parent_or_with_nothing(repo, tmp_path):
    git, tree = Git(repo.path, os.environ), WorkTree(repo.path, SourceCache())
    root = repo.commit({"a.py": "a = 1\n"})
    repo.commit({"a.py": "a = 2\n"})
    assert of_commit(git, tree, root).files == [FileChange("a.py", [Hunk(1, 1, "new", ("a = 1",))])]
    second = of_commit(git, tree, "HEAD")
    assert [side.source("a.py").text for side in (second.old, second.new)] == ["a = 1\n", "a = 2\n"]


def test_an_unmerged_path_is_no_changed_file(repo):
    repo.commit({"a.py": "a = 1\n", "b.py": "b = 1\n"})
    repo.git("checkout", "-b", "other")
    repo.commit({"a.py": "a = 2\n", "b.py": "b = 2\n"})
    repo.git("checkout", "-")
    repo.commit({"a.py": "a = 3\n"})
    subprocess.run(["git", "merge", "other"], cwd=repo.path, capture_output=True)
    diff = pending(Git(repo.path, os.environ), WorkTree(repo.path, SourceCache()), staged=True)
    assert [each.path for each in diff.files] == ["b.py"]
