import os

from strauss_kb.core.code.worktree import SourceCache, WorkTree
from strauss_kb.core.git.changes import FileChange, Hunk, of_commit
from strauss_kb.core.git.repository import Git


def test_a_commit_is_compared_with_its_parent_or_with_nothing(repo, tmp_path):
    git, tree = Git(repo.path, os.environ), WorkTree(repo.path, SourceCache())
    root = repo.commit({"a.py": "a = 1\n"})
    repo.commit({"a.py": "a = 2\n"})
    assert of_commit(git, tree, root).files == [FileChange("a.py", [Hunk(1, 1, "new", ("a = 1",))])]
    second = of_commit(git, tree, "HEAD")
    assert [side.source("a.py").text for side in (second.old, second.new)] == ["a = 1\n", "a = 2\n"]
