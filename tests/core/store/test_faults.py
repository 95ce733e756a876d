"""Never lost: writers are killed, disks fill up, and bases turn out to be read-only."""

import errno
import itertools
import os
import random
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import CliKb, DirectKb
from support.faults import (
    Trial,
    at_call,
    every_step,
    failing,
    forked_daemon,
    send,
    started_writer,
    steps_of,
    write_directly,
    write_through_daemon,
)

# The other threads are the test runner's, and a forked writer uses none of their locks.
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

KILLS_PER_CASE = 14  # at least 224 in all: six writes on two routes, and four times by the clock
NOBODY = 65534
NEW = ("write", "fact", "--slug", "new", "--title", "New", "--why", "W.")
WRITES = {
    "write": NEW,
    "write-superseding": (*NEW, "--supersedes", "fact.a", "--supersedes", "fact.b"),
    "supersede": ("supersede", "fact.a", "fact.b"),
    "verify": ("verify", "fact.a", "--note", "Checked.", "--actor", "human:me"),
    "answer": ("answer", "open-question.q", "Yes."),
    "sweep": ("sweep", "--tag", "old", "--terminal"),
}
each_write = pytest.mark.parametrize("argv", WRITES.values(), ids=WRITES)


@each_write
def test_a_direct_writer_is_killed_at_every_step(direct, argv):
    endings = every_step(Trial(direct, argv), send(signal.SIGKILL))
    assert endings.keys() >= {"staged", "unlogged", "logged"}
    assert endings["staged"] + endings["unlogged"] + endings["logged"] >= KILLS_PER_CASE


@each_write
def test_a_daemon_is_killed_at_random_steps(direct, argv):
    trial, outcomes = Trial(direct, argv), []
    for n in random.Random(str(argv)).sample(range(steps_of(trial)), KILLS_PER_CASE):
        outcomes.append(write_through_daemon(trial, lambda n=n: at_call(n, send(signal.SIGKILL))))
        trial.judge(outcomes[-1])
    assert outcomes == [None] * KILLS_PER_CASE


@pytest.mark.parametrize("route", [write_directly, write_through_daemon])
def test_writers_are_killed_at_random_times(direct, route):
    trial, chance = Trial(direct, WRITES["write-superseding"]), random.Random(3)

    def start_the_clock(delay):
        # Unhandled, the alarm ends the process where it stands, as SIGKILL does.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        at_call(0, lambda _: signal.setitimer(signal.ITIMER_REAL, delay))

    kills = 0
    while kills < 2 * KILLS_PER_CASE:
        delay = 10 ** chance.uniform(-4.5, -2)
        outcome = route(trial, lambda delay=delay: start_the_clock(delay))
        trial.judge(outcome)
        kills += outcome is None


def test_a_kill_leaves_a_trace_where_there_are_no_hard_links(direct):
    def no_links():
        os.link = lambda *_: failing(errno.EPERM, "link")("link")

    assert every_step(Trial(direct, NEW), send(signal.SIGKILL), also=no_links)["unlogged"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_request_to_stop_waits_for_the_write(direct, number):
    assert every_step(Trial(direct, WRITES["supersede"]), send(number)).keys() == {"done"}


def test_an_interrupt_that_gets_through_leaves_a_trace(direct):
    def interrupt(_):
        raise KeyboardInterrupt

    assert every_step(Trial(direct, NEW), interrupt)["unlogged"]


def test_a_kill_during_the_first_write_leaves_a_usable_base(direct):
    for n in itertools.count():
        with started_writer(
            lambda: direct.run(*NEW), lambda n=n: at_call(n, send(signal.SIGKILL))
        ) as child:
            pass
        direct.write("fact", "next")
        direct.text("validate", "--fix")
        assert {entry["conceptId"] for entry in direct.log()} >= set(direct.ids("list"))
        assert {path.stat().st_mode & 0o777 for path in direct.base.iterdir()} == {0o644}
        shutil.rmtree(direct.base)
        if child.outcome:
            break
    assert n > 16


def test_the_cli_never_repeats_a_write_whose_daemon_died(direct, env):
    trial, endings = Trial(direct, WRITES["verify"]), set()
    steps = steps_of(trial)
    for n in (0, steps // 2, steps - 1):
        with forked_daemon(env, lambda n=n: at_call(n, send(signal.SIGKILL))) as daemon:
            auto = {"STRAUSS_KB_DAEMON": "auto", "STRAUSS_KB_SOCKET": daemon.socket, "CI": "1"}
            assert "outcome is unknown" in CliKb(direct.root, env | auto, None).fails(*trial.argv)
        endings.add(trial.judge(None))
    assert endings == {"staged", "unlogged", "done"}


@each_write
def test_the_disk_fills_up_at_every_step(direct, argv):
    full = failing(errno.ENOSPC, "fchmod", "fsync", "link", "write")
    assert every_step(Trial(direct, argv), full, onward=True).keys() == {"refused", "done"}


def test_a_write_that_cannot_be_undone_says_so_and_leaves_a_trace(direct):
    trial = Trial(direct, WRITES["supersede"])
    read_only = failing(errno.EROFS, "fsync", "replace", "unlink", "write")
    with started_writer(trial.run, lambda: at_call(15, read_only, onward=True)) as child:
        pass
    assert child.outcome.code == 1 and "half done" in child.outcome.stderr
    assert trial.judge(child.outcome) == "unlogged"


def test_a_size_limit_cuts_a_record_or_a_log_line_short(direct):
    trial, endings = Trial(direct, WRITES["write-superseding"]), set()
    for size in range(0, 2000, 50):
        limit = (resource.RLIMIT_FSIZE, (size, size))
        endings.add(trial.judge(write_directly(trial, lambda x=limit: resource.setrlimit(*x))))
    assert endings == {"refused", "done"}


@pytest.fixture
def small_disk(tmp_path):
    """A tmpfs in a private mount namespace, which goes with the process that holds it."""
    script = 'mount -t tmpfs -o size=128k tmpfs "$0" && echo mounted && read _'
    if not shutil.which("unshare"):
        pytest.skip("mounting needs unshare")
    command = ["unshare", "--mount", "sh", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("mounting is not allowed here")
        yield holder.pid


def test_a_real_disk_with_less_and_less_room(small_disk, tmp_path, env):
    def fill_and_write():
        trial, endings = Trial(DirectKb(tmp_path, env), WRITES["write-superseding"]), []
        for free_blocks in range(10):
            (tmp_path / "filler").write_bytes(b"")
            disk = os.statvfs(tmp_path)
            (tmp_path / "filler").write_bytes(bytes((disk.f_bavail - free_blocks) * disk.f_frsize))
            outcome = trial.run()
            assert not outcome.code or "free some space" in outcome.stderr
            endings.append(trial.judge(outcome))
        return endings[0], endings[-1], 0

    with started_writer(fill_and_write, lambda: os.chroot(f"/proc/{small_disk}/root")) as child:
        pass
    assert child.outcome[:2] == ("refused", "done")


@pytest.mark.parametrize("protected", [".", "log.jsonl"])
@each_write
def test_a_read_only_base_refuses_writes_and_answers_reads(env, argv, protected):
    def give_up_root():
        if os.geteuid() == 0:
            for path in (kb.root, *kb.root.rglob("*")):
                os.chown(path, NOBODY, NOBODY)
            os.setuid(NOBODY)

    def write_and_read():
        assert kb.ids("list") == listed and kb.json("validate") == []
        return trial.run()

    with tempfile.TemporaryDirectory(dir="/tmp") as root:  # another user cannot reach tmp_path
        kb = DirectKb(Path(root), env | {"HOME": f"{root}/home", "XDG_CACHE_HOME": f"{root}/cache"})
        trial = Trial(kb, argv)
        listed = kb.ids("list")
        assert kb.json("validate") == []
        (kb.base / protected).chmod(0o555)
        with started_writer(write_and_read, give_up_root) as child:
            pass
        (kb.base / protected).chmod(0o755)
        assert "Permission denied" in child.outcome.stderr
        assert trial.judge(child.outcome) == "refused"
