import json
import os
import signal
import time

import pytest

from strauss_kb_clients import connection, launch
from strauss_kb_clients.address import MAX_MESSAGE_BYTES
from strauss_kb_clients.address import socket_path as find_socket
from strauss_kb_clients.connection import Failure, ask_daemon, describe_caller

AUTO = {"STRAUSS_KB_DAEMON": "auto"}
OURS = {"version": connection.VERSION, "installed": connection.INSTALLED}
RECORD = json.dumps({"slug": "a", "title": "A", "why": "W."}).encode()


@pytest.fixture
def spawned(monkeypatch):
    """The sockets at which this process would have started a daemon."""
    paths = []
    monkeypatch.setattr(launch, "spawn", paths.append)
    return paths


@pytest.fixture
def ask(monkeypatch, spawned):
    def ask(route, *, writes=False, **params):
        monkeypatch.setenv("STRAUSS_KB_DAEMON", route)
        return ask_daemon("kb_x", {"caller": describe_caller("test"), **params}, lambda: writes)

    return ask


def test_where_the_socket_is(monkeypatch, socket_path):
    assert find_socket() == str(socket_path)
    monkeypatch.setenv("XDG_RUNTIME_DIR", "")
    assert find_socket() == f"/tmp/strauss-kb-{os.geteuid()}/kbd.sock"
    monkeypatch.setenv("STRAUSS_KB_SOCKET", "mine.sock")
    assert find_socket() == os.path.abspath("mine.sock")


def test_auto_is_the_default_and_off_never_connects(ask, scripted):
    scripted.results["kb_x"] = ["answer"]
    assert ask("off") is None
    assert scripted.methods == []
    assert ask("")["result"] == ["answer"]
    assert scripted.methods == ["daemon.hello", "kb_x"]


def test_an_unknown_route_is_refused(ask):
    with pytest.raises(Failure, match="auto, off or require"):
        ask("on")


def test_only_auto_outside_ci_starts_a_daemon(ask, spawned, socket_path, monkeypatch):
    with pytest.raises(Failure, match=r"is not running.*strauss-kb daemon start"):
        ask("require")
    monkeypatch.setenv("CI", "true")
    assert ask("auto") is None
    assert spawned == []
    monkeypatch.delenv("CI")
    assert ask("auto") is None
    assert spawned == [str(socket_path)]


def test_denied_sockets_mean_direct_and_no_start(ask, spawned, monkeypatch):
    def denied(*_):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(connection._socket, "socket", denied)
    assert ask("auto") is None
    assert spawned == []


def test_another_users_daemon_is_told_nothing(ask, scripted, monkeypatch):
    other = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other)
    with pytest.raises(Failure, match="another user"):
        ask("require")
    assert ask("auto") is None
    assert scripted.methods == []


@pytest.mark.parametrize(
    ("greeting", "reason"),
    [
        ({"version": "0.0.0"}, "is version 0.0.0"),
        (OURS | {"sameDirectory": False}, "another directory"),
        ({"version": connection.VERSION}, "another installation"),
        ({"version": connection.VERSION, "installed": "0"}, "another installation"),
        ({"what": "else"}, "is version"),
        (b"{not json", "does not answer"),
        (b"", "does not answer"),
        (None, "does not answer"),
    ],
)
def test_an_unfit_daemon_gets_no_request_and_no_rival(ask, scripted, spawned, greeting, reason):
    scripted.results["daemon.hello"] = greeting
    assert ask("auto", writes=True) is None
    with pytest.raises(Failure, match=reason):
        ask("require")
    assert (set(scripted.methods), spawned) == ({"daemon.hello"}, [])


def test_run_locally_is_no_fallback(ask, scripted):
    scripted.results["kb_x"] = {"runLocally": True}
    assert ask("require") is None


def test_a_request_too_large_for_the_socket_runs_directly(ask, scripted):
    assert ask("auto", writes=True, text="x" * MAX_MESSAGE_BYTES) is None
    assert scripted.methods == ["daemon.hello"]


def test_after_a_lost_connection_a_read_is_rerun_and_a_write_is_not(cli, scripted, direct):
    direct.put("fact.a")
    before = direct.files()
    assert cli("list", **AUTO) == cli("list")
    lost = cli("status", "fact.a", "rejected", **AUTO)
    assert lost.code == 1 and "outcome is unknown" in lost.stderr
    assert direct.files() == before
    assert scripted.methods.count("cli.run") == 2


def test_a_paused_daemon_never_repeats_the_write_that_went_around_it(cli, daemon, direct):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert cli("no-decision", "Nothing was decided.", **AUTO).code == 0
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    daemon.call("daemon.stop")
    assert daemon.process.wait(60) == 0
    assert len(direct.log()) == 1


def test_the_first_call_is_answered_and_leaves_a_daemon_for_the_next(cli, repo):
    # A clone's files must not be imported by the daemon started from it.
    repo.write("strauss_kbd.py", "raise SystemExit(9)")
    assert cli("write", "fact", stdin=RECORD, **AUTO).code == 0
    deadline = time.monotonic() + 60
    while (listed := cli("list", STRAUSS_KB_DAEMON="require")).code:
        assert time.monotonic() < deadline, listed
        time.sleep(0.05)
    assert "fact.a" in listed.stdout
