"""The cache of other repositories. Every URL that git could be given is on the loopback."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from strauss_kb.core.code.source import Unresolved
from strauss_kb.core.code.worktree import MAX_FILE_BYTES
from strauss_kb.core.git.remotes import Remotes
from strauss_kb.core.git.repository import Git
from support import Repo
from support.remotes import deny, git_daemon, hang_up, hosting


@pytest.fixture
def other(tmp_path):
    other = Repo(tmp_path / "served/org/lib")
    other.commit({"a.txt": "one"})
    return other


@pytest.fixture
def host(other, tmp_path):
    with hosting(git_daemon(tmp_path / "served")) as host:
        yield host


@pytest.fixture
def url(host):
    return f"git://{host.address}/org/lib"


@pytest.fixture
def mirror(host):
    return Path.home() / ".strauss/repo-cache" / host.address.replace(":", "-") / "org/lib.git"


@pytest.fixture
def remotes(repo):
    def one_run(fetch=True, **env):
        return Remotes(Git(repo.path, {**os.environ, **env}), fetch=fetch)

    return one_run


def test_the_cache_has_the_shared_layout(remotes, repo, url, mirror):
    assert remotes().source(url, None, "a.txt").text == "one"
    inside = ("--git-dir", str(mirror))
    assert repo.git(*inside, "for-each-ref", "--format=%(refname)") == "refs/strauss/main-7c6fb7ce"
    assert repo.git(*inside, "config", "strauss.defaultBranch") == "main"
    assert repo.git(*inside, "config", "remote.origin.url") == url


@pytest.mark.parametrize("umask", [0o000, 0o077])
def test_the_cache_is_private(remotes, url, mirror, umask):
    before = os.umask(umask)
    try:
        remotes().source(url, None, "a.txt")
    finally:
        os.umask(before)
    assert {folder.stat().st_mode & 0o777 for folder in (mirror, *mirror.parents[:3])} == {0o700}


def test_a_branch_is_fetched_once_a_run_and_a_commit_once_only(remotes, other, host, url):
    commit = other.commit({"b.txt": "two"})
    for connections in (2, 3):
        run = remotes()
        for ref in ("main", commit):
            assert [run.source(url, ref, f"{name}.txt").text for name in "ab"] == ["one", "two"]
        assert host.connections == connections


def test_fetches_into_one_cache_all_succeed(remotes, other, url):
    commits = [other.commit({"a.txt": str(n)}) for n in range(4)]
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda ref: remotes().source(url, ref, "a.txt"), [*commits, None, None])
        assert [source.text for source in found] == list("012333")


def test_a_fetch_that_was_cut_off_does_not_block_the_next(remotes, other, url, mirror):
    remotes().source(url, None, "a.txt")
    for name in ("shallow.lock", "config.lock", "refs/strauss/main-7c6fb7ce.lock"):
        (mirror / name).touch()
    other.commit({"a.txt": "two"})
    assert remotes().source(url, None, "a.txt").text == "two"


@pytest.mark.parametrize(
    ("answer", "reason"), [(deny, "repo-unauthorized"), (hang_up, "remote-unreachable")]
)
def test_a_failed_fetch_falls_back_on_the_cache(remotes, host, url, answer, reason):
    remotes().source(url, None, "a.txt")
    host.answer = answer
    assert remotes().source(url, None, "a.txt").text == "one"
    assert remotes().source(url, "v1", "a.txt") == Unresolved(reason)


def test_a_deleted_branch_is_not_read_from_the_cache(remotes, other, url):
    other.git("branch", "topic")
    assert remotes().source(url, "topic", "a.txt").text == "one"
    other.git("branch", "-D", "topic")
    for ref in ("topic", "1" * 40):
        assert remotes().source(url, ref, "a.txt") == Unresolved("ref-not-found")


def test_an_empty_repository_has_no_default_branch(remotes, tmp_path, url):
    Repo(tmp_path / "served/org/lib2")
    assert remotes().source(f"{url}2", None, "a.txt") == Unresolved("default-branch-unknown")


def test_files_fail_as_local_ones_do(remotes, other, url):
    other.commit({"dir/huge": "x" * (MAX_FILE_BYTES + 1)})
    run = remotes()
    assert [run.source(url, None, path).reason for path in ("b", "dir", "dir/huge", "../a")] == [
        "file-missing",
        "file-unreadable",
        "file-too-large",
        "outside-repo",
    ]


def test_settings_widen_the_protocols_and_move_the_cache(remotes, other, tmp_path):
    url = f"file://{other}"
    assert remotes().source(url, None, "a.txt") == Unresolved("repo-invalid")
    run = remotes(
        STRAUSS_KB_REPO_PROTOCOLS="https, file",
        STRAUSS_KB_REPO_CACHE=str(tmp_path / "elsewhere"),
        STRAUSS_KB_FETCH_TIMEOUT_MS="soon",
    )
    assert run.source(url, None, "a.txt").text == "one"
    assert (tmp_path / "elsewhere").is_dir() and not (Path.home() / ".strauss").exists()


def test_a_cache_that_cannot_be_made_is_a_finding(remotes, other, url):
    run = remotes(STRAUSS_KB_REPO_CACHE=str(other / "a.txt"))
    assert run.source(url, None, "a.txt") == Unresolved("remote-unreachable")


@pytest.mark.parametrize(
    "spelling",
    [
        "git://{}/org/../org/lib",
        "git://{}/org/./lib",
        "git://{}/org/%2e%2e/lib",
        "git://{}/org/...git",
        "git://{}/org/lib\n/x",
        "http://{}/org/lib",
        "https://user:secret@{}/org/lib",
        "helper::git://{}/org/lib",
        "-git://{}/org/lib",
        "ssh://-v@{}/org/lib",
    ],
)
def test_a_bad_url_reaches_neither_the_network_nor_the_disk(remotes, host, spelling):
    found = remotes().source(spelling.format(host.address), None, "a.txt")
    assert found == Unresolved("repo-invalid")
    assert host.connections == 0 and not (Path.home() / ".strauss").exists()


@pytest.mark.parametrize("ref", ["a/b", "v1.0", "a//b", "a/.b", "a/", "a.", "a.lock", "a.lock/b"])
def test_a_ref_is_valid_when_git_says_so(remotes, repo, url, ref):
    valid = repo.git("check-ref-format", "--branch", ref, check=False)
    reason = "remote-unreachable" if valid else "ref-invalid"
    assert remotes(fetch=False).source(url, ref, "a.txt") == Unresolved(reason)


@pytest.mark.parametrize("origin", ["git@host.test:Org/App.git", "https://ci:t@host.test/org/app"])
def test_the_origin_is_local_under_any_of_its_names(remotes, repo, origin):
    assert not remotes().is_local("app")
    repo.git("remote", "add", "origin", origin)
    is_local = remotes(fetch=False).is_local
    assert all(map(is_local, ["app", "org/app", "git+ssh://git@host.test/org/app.git/"]))
    assert not any(map(is_local, ["org", "fork/app", "https://other.test/org/app"]))


def test_the_cache_stays_under_its_size(remotes, other, host, url, mirror, tmp_path, monkeypatch):
    for _ in range(8):
        other.commit({"a.txt": (text := os.urandom(100_000).hex())})
        assert remotes().source(url, None, "a.txt").text == text
    assert sum(path.stat().st_size for path in mirror.rglob("*")) < 450_000

    Repo(tmp_path / "served/org/second").commit({"a.txt": "two"})
    Repo(stranger := mirror.with_name("not-ours.git")).git("fetch", "--quiet", str(other))
    monkeypatch.setattr("strauss_kb.core.git.remotes.MAX_CACHE_BYTES", 100_000)
    assert remotes().source(f"git://{host.address}/org/second", None, "a.txt").text == "two"
    assert not mirror.exists() and mirror.with_name("second.git").exists() and stranger.exists()
