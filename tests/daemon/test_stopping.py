"""Ctrl-C stops a write, long work shows progress, and no request keeps the daemon from stopping."""

import os
import pty
import re
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from strauss_kb.core.store import transaction
from strauss_kb.core.verb import request
from strauss_kb_clients import daemon_verbs
from strauss_kbd import lifetime, server, watchdog
from support import RpcClient, program
from support.daemon import Daemon
from support.faults import forked_daemon
from support.lifecycle import eventually, install, run_cli
from support.locks import has_open, locked

NOTE = ("no-decision", "Nothing was decided.")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")


def through(daemon):
    return {"STRAUSS_KB_DAEMON": "require", "STRAUSS_KB_SOCKET": str(daemon.socket)}


@contextmanager
def writing(direct, env, stderr=subprocess.PIPE):
    with subprocess.Popen(
        [program("strauss-kb"), *NOTE],
        cwd=direct.root,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
    ) as client:
        yield client


def has_ended(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"


@pytest.mark.parametrize("relayed", [False, True])
def test_ctrl_c_drops_a_write_that_has_not_begun(direct, env, shared_daemon, relayed):
    direct.write("fact", "first")
    before = direct.files()
    variables = env | (through(shared_daemon) if relayed else {})
    with locked(direct.base), writing(direct, variables) as client:
        eventually(lambda: has_open(shared_daemon.pid if relayed else client.pid, direct.base))
        client.send_signal(signal.SIGINT)
        assert client.communicate() == ("", "strauss-kb: interrupted; nothing was written.\n")
    eventually(lambda: not has_open(shared_daemon.pid, direct.base))
    assert (client.returncode, direct.files()) == (130, before)


def test_ctrl_c_that_comes_too_late_says_so(direct, env, tmp_path):
    begun, go_on = tmp_path / "begun", tmp_path / "go-on"

    def linger(*_):
        begun.touch()
        eventually(go_on.exists)

    with (
        forked_daemon(env, lambda: setattr(transaction, "refresh_generated", linger)) as daemon,
        writing(direct, env | through(daemon)) as client,
    ):
        eventually(begun.exists)
        client.send_signal(signal.SIGINT)
        eventually(lambda: "request.cancel" in daemon.call("daemon.status")["requests"])
        go_on.touch()
        stdout, stderr = client.communicate()
    assert "decision.none" in stdout and "too late" in stderr
    assert (client.returncode, len(direct.log())) == (130, 1)


def test_progress_reaches_a_terminal_and_no_pipe(direct, env):
    def prepare():
        def telling(self, *arguments, **options):
            self.progress("halfway\x1b[2J")
            return plain(self, *arguments, **options)

        plain, request.Request.transaction = request.Request.transaction, telling
        request.PROGRESS_SECONDS = 0

    screen, terminal = pty.openpty()
    with forked_daemon(env, prepare) as daemon:
        variables = env | through(daemon) | {"TERM": "xterm"}
        assert run_cli(variables, *NOTE, cwd=direct.root).stderr == ""
        with writing(direct, variables, terminal) as client:
            assert "decision.none" in client.stdout.read()
    os.close(terminal)
    assert re.search(rb"\rstrauss-kb: halfway[^\x1b]*\x1b\[K\r\x1b\[K$", os.read(screen, 999))
    os.close(screen)


def test_work_that_counts_no_steps_still_shows_that_it_is_alive(direct, env):
    direct.write("fact", "first")
    screen, terminal = pty.openpty()
    with locked(direct.base), writing(direct, env | {"TERM": "xterm"}, terminal) as client:
        assert os.read(screen, 999) == b"\rstrauss-kb: working\x1b[K"
        client.kill()
    os.close(terminal)
    os.close(screen)


def backtrack(*_, **__):
    re.match(r"^(\w+\s?)+$", "Move the order cache behind the regional gateway service first.")


def block(*_, **__):
    threading.Event().wait()


@pytest.mark.parametrize(("wedge", "stopped"), [(backtrack, False), (block, False), (block, True)])
def test_a_wedged_request_ends_with_the_daemon_and_frees_its_lock(direct, env, wedge, stopped):
    direct.write("fact", "first")

    def prepare():
        transaction.Transaction.create = wedge
        watchdog.STALL_SECONDS = 0.5
        watchdog.FEED_SECONDS = server.GRACE_SECONDS = server.LAST_REPLIES_SECONDS = 0.05
        server.MAX_WORKERS = 1
        if wedge is block and not stopped:
            lifetime.LONGEST_REQUEST_SECONDS = 0.3
            lifetime.Lifetime.check_seconds = 0.05

    with forked_daemon(env, prepare) as daemon, RpcClient(daemon.socket) as client:
        pid = daemon.call("daemon.ping")["pid"]
        params = {"argv": NOTE, "caller": {"cwd": str(direct.root)}}
        client.send({"jsonrpc": "2.0", "id": 1, "method": "cli.run", "params": params})
        if stopped:
            eventually(lambda: has_open(pid, direct.base))
            assert daemon_verbs.stop(daemon.socket).value["pid"] == pid
        eventually(lambda: has_ended(pid))
        direct.write("fact", "next")
    assert direct.ids("list") == ["fact.first", "fact.next"]


def test_a_write_that_a_stopping_daemon_drops_runs_once_directly(direct, env):
    direct.write("fact", "first")
    with forked_daemon(env, lambda: setattr(server, "GRACE_SECONDS", 0)) as daemon:
        pid = daemon.call("daemon.ping")["pid"]
        variables = env | through(daemon) | {"STRAUSS_KB_DAEMON": "auto"}
        with ExitStack() as clients, locked(direct.base):
            client = clients.enter_context(writing(direct, variables, subprocess.DEVNULL))
            clients.callback(client.stdout.read)
            eventually(lambda: has_open(pid, direct.base))
            daemon.call("daemon.stop")
            eventually(lambda: has_ended(pid))
    assert (client.returncode, len(direct.log())) == (0, 2)


def test_stop_ends_a_daemon_that_does_not_answer(daemon, monkeypatch):
    monkeypatch.setattr(daemon_verbs, "PATIENT_SECONDS", 0.1)
    daemon.process.send_signal(signal.SIGSTOP)
    os.waitpid(daemon.pid, os.WUNTRACED)
    assert daemon_verbs.stop(str(daemon.socket)).value["pid"] == daemon.pid
    daemon.process.wait(60)


def test_another_build_of_the_same_version_is_never_served(env, tmp_path):
    one, other = (env | install(tmp_path / name) for name in ("one", "other"))

    def refused(user):
        problem = run_cli(user | {"STRAUSS_KB_DAEMON": "require"}, "--version").stderr
        return bool(problem)

    with Daemon(one):
        assert (refused(one), refused(other)) == (False, True)  # whose files have the same times
        with (tmp_path / "one/strauss_kb/errors.py").open("a") as file:
            file.write("# edited\n")
        assert refused(one)
