import os

import pytest

from strauss_kb.core.code.source import Unresolved
from strauss_kb.core.code.worktree import MAX_FILE_BYTES, SourceCache, WorkTree
from strauss_kb.core.disk import stamps


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "repo"
    (root / ".git").mkdir(parents=True)
    (root / "src").mkdir()
    for path in ("src/a.py", ".git/config", "../beside.py"):
        (root / path).write_text("x = 1\n")
    (root / "huge").write_bytes(b"x" * (MAX_FILE_BYTES + 1))
    os.mkfifo(root / "pipe")
    links = {"out": "../beside.py", "up": "..", "meta": ".git", "loop": "loop", "in": "src/a.py"}
    for name, target in {**links, "dangling": "nothing", "lib": "src"}.items():
        (root / name).symlink_to(target)
    return root


REFUSED = {
    "outside-repo": [
        *("", ".", "src/..", "../beside.py", "src/../../beside.py", "../repo2/a.py", "a\0b"),
        *("out", "up/beside.py", ".git/config", ".GIT/config", "meta/config"),
    ],
    "file-missing": ["nothing", "no/where.py", "src/a.py/b", "dangling"],
    "file-unreadable": ["pipe", "src", "loop", "loop/a", "n" * 300, "\ud800"],
    "file-too-large": ["huge"],
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_read_has_a_reason(root, reason):
    tree = WorkTree(root, SourceCache())
    for path in REFUSED[reason]:
        assert tree.source(path) == tree.read(path) == Unresolved(reason), ascii(path)


def test_an_absolute_path_must_be_inside(root):
    tree = WorkTree(root, SourceCache())
    assert tree.read(str(root.parent / "beside.py")) == Unresolved("outside-repo")
    assert tree.read(str(root / "src/a.py")) == b"x = 1\n"


@pytest.mark.parametrize("path", ["./src/a.py", "src/../src//a.py", "in", "lib/a.py"])
def test_paths_that_stay_inside_are_read_even_under_a_linked_root(root, path):
    (root.parent / "link").symlink_to(root)
    assert WorkTree(root.parent / "link", SourceCache()).source(path).text == "x = 1\n"


def test_a_file_of_the_largest_size_is_read(root):
    os.truncate(root / "huge", MAX_FILE_BYTES)
    assert len(WorkTree(root, SourceCache()).read("huge")) == MAX_FILE_BYTES


def test_a_file_stays_warm_until_it_is_edited(root):
    cache = SourceCache()
    first = WorkTree(root, cache).source("src/a.py")
    assert WorkTree(root, cache).source("src/a.py") is first
    (root / "src/a.py").write_text("x = 2\n")
    assert WorkTree(root, cache).source("src/a.py").text == "x = 2\n"


def test_an_edit_to_a_settled_file_is_seen(root, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_NS", -1)
    cache = SourceCache()
    first = WorkTree(root, cache).source("src/a.py")
    assert WorkTree(root, cache).source("src/a.py") is first
    (root / "src/a.py").write_text("x = 22\n")
    assert WorkTree(root, cache).source("src/a.py").text == "x = 22\n"


def test_the_cache_drops_the_least_recently_used(root):
    cache = SourceCache(most_bytes=25_000)
    for name in "abc":
        (root / name).write_text(name * 10_000)
    a, b, _, _ = (WorkTree(root, cache).source(name) for name in "abac")
    assert WorkTree(root, cache).source("a") is a
    assert WorkTree(root, cache).source("b") is not b
