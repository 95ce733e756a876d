"""A change that finished before a request is in its answer. No test here sleeps."""

import errno
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import inotify_simple
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from strauss_kb.core.disk import inotify
from strauss_kb.core.verb.caches import MAX_BASES
from strauss_kb.engine import Engine
from support import DirectKb, Repo, SocketKb
from support.records import TIMESTAMP, pick

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
IDS = st.sampled_from(["fact.a", "fact.b", "fact.c", "fact.d"])
WORDS = st.sampled_from(["cache", "queue", "token", "shard"])  # all of one length


def text(word):
    return f"---\ntype: fact\ntitle: {word}\nstrauss_status: accepted\n---\nAbout {word}.\n"


def rewrite_keeping_size_and_mtime(path, word):
    before = path.stat()
    with path.open("r+") as file:
        changed = re.sub("cache|queue|token|shard", word, file.read())
        file.seek(0)
        file.write(changed)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_the_daemon_always_answers_as_a_fresh_engine_does(daemon, env, tmp_path):
    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.repo = Repo(Path(tempfile.mkdtemp(dir=tmp_path)))
            self.kb = SocketKb(self.repo.path, env, daemon)
            self.commits = [self.repo.commit()]

        def fresh(self):
            return DirectKb(self.repo.path, env)

        @rule(id=IDS, other=IDS, word=WORDS, which=st.integers(0, 4), direct=st.booleans())
        def command(self, id, other, word, which, direct):
            argv = [
                ("write", "fact", "--slug", id[5:], "--title", word, "--why", word),
                ("supersede", id, other),
                ("edit", id, "--add-tag", word, "--add-link", f"depends_on:{other}"),
                ("status", id, "rejected"),
                ("sweep", "--tag", word, "--terminal"),
            ][which]
            (self.fresh() if direct else self.kb).run(*argv)

        @rule(id=IDS, word=WORDS)
        def edit_in_place(self, id, word):
            if self.kb.path(id).exists():
                rewrite_keeping_size_and_mtime(self.kb.path(id), word)

        @rule(id=IDS, word=WORDS | st.just("a: b") | st.none())
        def delete_and_maybe_add(self, id, word):
            self.kb.path(id).unlink(missing_ok=True)
            if word:
                self.kb.put_text(f"{id}.md", text(word))

        @rule(id=IDS, other=IDS)
        def rename(self, id, other):
            if self.kb.path(id).exists():
                self.kb.path(id).replace(self.kb.path(other))

        @rule(id=IDS, word=WORDS, parent=st.booleans(), keep_old=st.booleans())
        def replace_directory(self, id, word, parent, keep_old):
            folder = self.kb.base.parent if parent else self.kb.base
            if folder.exists() and keep_old:
                folder.rename(Path(tempfile.mkdtemp(dir=tmp_path), "old"))
            shutil.rmtree(folder, ignore_errors=True)
            self.kb.put_text(f"{id}.md", text(word))

        @rule()
        def commit(self):
            self.commits.append(self.repo.commit())

        @rule(back=st.integers(0, 5))
        def checkout(self, back):
            self.commit()
            self.repo.git("checkout", "--quiet", self.commits[back % len(self.commits)])

        @invariant()
        def answers_agree(self):
            fresh = self.fresh()
            for argv in (["load"], ["query", "cache", "token"], ["validate"]):
                assert self.kb.run(*argv) == fresh.run(*argv)
            warm, cold = (re.sub(TIMESTAMP, "", kb.run("doctor").stdout) for kb in (self.kb, fresh))
            assert warm == cold

    run_state_machine_as_test(Machine, settings=settings(max_examples=15, stateful_step_count=20))


@pytest.fixture
def resident(direct):
    """A user of an engine that watches as the daemon's does, with one record already read."""
    direct.engine = Engine(resident=True)
    direct.put_text("fact.a.md", text("cache"))
    return direct


def titles(kb):
    return pick(kb.json("list"), "title")


def watched_by(kb):
    return [base.watch for base in kb.engine.held()]


@linux
def test_a_watched_base_is_not_swept(resident, monkeypatch):
    resident.put_text("fact.b.md", text("queue"))
    assert titles(resident) == ["cache", "queue"]
    looked_at, lstat = [], os.lstat
    monkeypatch.setattr(os, "lstat", lambda p, **k: looked_at.append(str(p)) or lstat(p, **k))
    rewrite_keeping_size_and_mtime(resident.path("fact.a"), "token")

    assert titles(resident) == ["token", "queue"]
    assert [Path(path).name for path in looked_at if path.endswith(".md")] == ["fact.a.md"]
    assert watched_by(resident) == ["inotify"]


@linux
def test_an_overflowing_queue_leads_to_a_sweep(resident):
    titles(resident)
    capacity = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    with (resident.base / "x").open("wb", 0) as one, (resident.base / "y").open("wb", 0) as other:
        for _ in range(capacity // 2 + 1):  # alternating, since the kernel merges repeats
            one.write(b".")
            other.write(b".")
    rewrite_keeping_size_and_mtime(resident.path("fact.a"), "token")
    assert titles(resident) == ["token"]


def refuse_watch(*_):
    raise OSError(errno.ENOSPC, "the watch limit is reached")


@pytest.mark.parametrize(
    "obstacle",
    [
        (inotify_simple.INotify, "add_watch", refuse_watch),
        (inotify, "file_system_of", lambda path: "nfs4"),
        (inotify, "file_system_of", lambda path: "fuse.sshfs"),
        (sys, "platform", "darwin"),
    ],
    ids=["limit", "nfs", "fuse", "macos"],
)
def test_where_events_cannot_be_trusted_the_base_is_swept(resident, monkeypatch, obstacle):
    monkeypatch.setattr(*obstacle)
    assert titles(resident) == ["cache"]
    rewrite_keeping_size_and_mtime(resident.path("fact.a"), "token")
    assert titles(resident) == ["token"]
    assert watched_by(resident) == ["sweep"]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_linked_record_is_checked_on_every_request(resident, link):
    target = resident.base / "drafts/b"
    target.parent.mkdir()
    target.write_text(text("queue"))
    link(target, resident.path("fact.b"))
    assert titles(resident) == ["cache", "queue"]
    rewrite_keeping_size_and_mtime(target, "shard")
    assert titles(resident) == ["cache", "shard"]


@linux
def test_hundreds_of_bases_leave_a_bounded_daemon(daemon, repo, env):
    kb = SocketKb(repo.path, env, daemon)

    def visit(numbers):
        for number in numbers:
            repo.write(f"{number}/fact.a.md", text("cache") + "word " * 100_000)
            assert len(kb.call("kb_list", bundlePath=str(number))) == 1
        status = Path(f"/proc/{daemon.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s+(\d+)", status)[1])

    full = visit(range(50))
    assert visit(range(50, 300)) - full < 25_000  # KB; keeping them all would add 125,000
    assert len(daemon.call("daemon.status")["bases"]) == MAX_BASES
    (queue,) = (
        fd for fd in Path(f"/proc/{daemon.pid}/fd").iterdir() if "inotify" in os.path.realpath(fd)
    )
    assert (queue.parent.with_name("fdinfo") / queue.name).read_text().count("wd:") == MAX_BASES
    assert len(kb.call("kb_list", bundlePath="0")) == 1


@linux
def test_a_write_that_meets_an_unannounced_change_works_the_second_time(resident, tmp_path):
    titles(resident)
    os.link(resident.path("fact.a"), tmp_path / "elsewhere")
    rewrite_keeping_size_and_mtime(tmp_path / "elsewhere", "token")
    assert "try again" in resident.refuses("status", "fact.a", "rejected")
    resident.json("status", "fact.a", "rejected")
    assert titles(resident) == ["token"]
