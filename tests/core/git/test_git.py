"""Reading files and commits out of a repository's history."""

import os

import pytest

from strauss_kb.core.code.source import Unresolved
from strauss_kb.core.code.worktree import MAX_FILE_BYTES
from strauss_kb.core.git.repository import Git
from support import Repo


@pytest.fixture
def git(repo):
    return Git(repo.path, os.environ)


@pytest.mark.parametrize("path", ["a.txt", "dir/é *.txt", ":colon", "line\nbreak", "tab\there"])
def test_a_file_is_read_as_committed(repo, git, path):
    old = repo.commit({path: "old\r\n"})
    repo.commit({path: "new\n"})
    assert git.source_at(old, path).text == "old\n"
    assert git.source_at("main", path).text == "new\n"
    assert git.source_at(old, path) is git.source_at(old, path)


def test_paths_are_relative_to_a_root_inside_the_work_tree(repo):
    first = repo.commit({"a.txt": "outer", "pkg/a.txt": "inner"})
    repo.commit({"a.txt": "outer again"})
    git = Git(repo / "pkg", os.environ)
    assert git.source_at("main", "a.txt").text == "inner"
    assert git.commits_touching("a.txt") == [first]


@pytest.mark.parametrize("path", ["../a.txt", "dir/../a.txt", "/a.txt", "-a", "", ".", "a\0"])
def test_an_unsafe_path_is_outside_the_repository(repo, git, path):
    repo.commit({"a.txt": "text"})
    assert git.source_at("main", path) == Unresolved("outside-repo")
    assert git.commits_touching(path) == []


def test_only_a_file_within_the_limit_is_readable(repo, git):
    repo.commit({"dir/fits": "x" * MAX_FILE_BYTES, "huge": "x" * (MAX_FILE_BYTES + 1)})
    assert len(git.source_at("main", "dir/fits").text) == MAX_FILE_BYTES
    for path in ("huge", "dir", "dir/", "missing"):
        assert git.source_at("main", path) == Unresolved("ref-unreadable")


def test_a_partial_clone_is_not_made_to_download(repo, tmp_path):
    old = repo.commit({"a.txt": "old"})
    repo.commit({"a.txt": "new"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", f"file://{repo}", str(tmp_path / "clone"))
    git = Git(tmp_path / "clone", os.environ)
    assert git.source_at(old, "a.txt") == Unresolved("ref-unavailable")


def test_commits_come_newest_first(repo, git, monkeypatch):
    commits = []
    for year in (2020, 2021, 2022):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T00:00:00Z")
        commits.insert(0, repo.commit({"a.txt": str(year)}))
    repo.commit({"b.txt": "other"})
    assert git.commits_touching("a.txt") == commits
    assert git.commits_touching("a.txt", most=1) == commits[:1]
    assert git.commits_touching("a.txt", before="2021-06-01T00:00:00.000Z") == commits[1:]


def test_there_is_no_history_without_a_commit(tmp_path):
    for root in (tmp_path, Repo(tmp_path / "empty").path):
        git = Git(root, os.environ)
        assert git.commits_touching("a.txt") == []
        assert git.source_at("main", "a.txt") == Unresolved("ref-unavailable")
