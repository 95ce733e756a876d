"""How a daemon comes and goes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from strauss_kb_clients import connection
from strauss_kb_clients.connection import Failure, ask_daemon, describe_caller
from strauss_kbd.server import MAX_WORKERS
from support import Daemon, program
from support.lifecycle import (
    QUICK,
    daemon_verb,
    eventually,
    install,
    log_file,
    run_cli,
    started_daemons,
)
from support.locks import locked

reads_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
NOTE = ("no-decision", "Nothing was decided.")


@pytest.fixture
def user(env, tmp_path):
    """A user on the default route, with an installation of their own."""
    return env | install(tmp_path / "site") | {"STRAUSS_KB_DAEMON": "auto"}


@contextmanager
def paused(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    os.waitpid(daemon.pid, os.WUNTRACED)
    try:
        yield
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def requests(daemon, method):
    return daemon.call("daemon.status")["requests"].get(method, 0)


@reads_proc
def test_twenty_cold_clients_leave_one_daemon(user, direct):
    direct.put("fact.a")
    with ThreadPoolExecutor(20) as pool:
        outcomes = set(pool.map(lambda _: run_cli(user, "list", cwd=direct.root), range(20)))
    assert outcomes == {direct.run("list")}
    assert [daemon_verb(user, "status")["pid"]] == started_daemons(user)
    assert log_file(user).read_text().count("listening") == 1


def test_the_call_after_a_kill_works_and_leaves_a_new_daemon(user, daemon, direct):
    daemon.process.kill()
    daemon.process.wait()
    assert run_cli(user, *NOTE, cwd=direct.root).code == 0
    assert len(direct.log()) == 1
    assert daemon_verb(user, "status")["pid"] != daemon.pid


@reads_proc
def test_a_stop_right_after_an_automatic_start_finds_the_daemon(user):
    # `--version` is answered before the daemon can have loaded.
    assert run_cli(user, "--version").code == 0
    assert daemon_verb(user, "stop")["stopped"]
    eventually(lambda: not started_daemons(user))


@reads_proc
def test_an_automatic_start_keeps_no_pipe_directory_or_variable(user, repo):
    reader, writer = os.pipe()
    starter = user | {"TOKEN": "hunter2", "STRAUSS_KB_ACTOR": "agent:hunter2"}
    command = [program("strauss-kb"), "list"]
    subprocess.run(command, env=starter, cwd=repo, pass_fds=[writer], capture_output=True)
    os.close(writer)
    pid = daemon_verb(user, "status")["pid"]
    os.set_blocking(reader, False)
    assert os.read(reader, 1) == b""
    os.close(reader)
    assert Path(f"/proc/{pid}/cwd").readlink() == Path("/")
    assert b"hunter2" not in Path(f"/proc/{pid}/environ").read_bytes()
    assert os.getsid(pid) == pid


def test_the_idle_time_is_thirty_minutes():
    shown = subprocess.run([program("strauss-kbd"), "-h"], capture_output=True, text=True)
    assert "no subscriber (default: 1800)" in " ".join(shown.stdout.split())


def test_work_keeps_it_and_an_open_connection_does_not(user, repo):
    with Daemon(user, *QUICK, "--idle-seconds", "2") as daemon, daemon.connect() as client:
        for _ in range(12):
            client.call("kb_list", {"caller": {"cwd": str(repo)}})
            time.sleep(0.25)
        assert daemon.process.wait(60) == 0
        assert not daemon.socket.exists()
    assert "stopping: idle" in log_file(user).read_text()


@pytest.mark.parametrize("ending", ["unsubscribe", "hang up"])
def test_a_subscriber_keeps_it(user, repo, ending):
    watch = {"caller": {"cwd": str(repo)}}
    with Daemon(user, *QUICK, "--idle-seconds", "1.5") as daemon, daemon.connect() as client:
        client.call("watch.subscribe", watch)
        time.sleep(2.5)
        assert daemon.call("daemon.status")["subscribers"] == 1
        client.close() if ending == "hang up" else client.call("watch.unsubscribe", watch)
        assert daemon.process.wait(60) == 0


@pytest.mark.parametrize("whole_folder", [False, True])
def test_it_exits_when_its_socket_is_removed(user, whole_folder):
    with Daemon(user, *QUICK) as daemon:
        shutil.rmtree(daemon.socket.parent) if whole_folder else daemon.socket.unlink()
        successor = daemon_verb(user, "start")["pid"]
        assert daemon.process.wait(60) == 0
        assert daemon_verb(user, "status")["pid"] == successor


@pytest.mark.parametrize(
    "change",
    [
        lambda site: (site / "strauss_kb/features/exchange/export.py").write_text("# edited"),
        lambda site: (site / "strauss_kbd/server.py").unlink(),
        shutil.rmtree,
    ],
    ids=["edit", "removal", "uninstall"],
)
def test_it_exits_when_its_installation_changes(user, change):
    site = Path(user["PYTHONPATH"])
    with Daemon(user, *QUICK) as daemon:
        shutil.rmtree(site / "strauss_kb/__pycache__", ignore_errors=True)
        time.sleep(0.2)
        assert daemon.call("daemon.status")["pid"] == daemon.pid
        change(site)
        assert daemon.process.wait(60) == 0
    assert "stopping: its installation changed" in log_file(user).read_text()


def test_another_version_neither_restarts_it_nor_keeps_it(user, direct, tmp_path):
    newer = user | install(tmp_path / "newer")
    (tmp_path / "newer/strauss_kb_clients/version.py").write_text('VERSION = "99.0"\n')
    with Daemon(user, *QUICK, "--idle-seconds", "3") as daemon:

        def replaced():
            assert run_cli(newer, "list", cwd=direct.root).code == 0
            return daemon.process.poll() == 0

        eventually(replaced)
    pid = daemon_verb(newer, "start")["pid"]
    for each in (user, newer, user):
        assert run_cli(each, "list", cwd=direct.root).code == 0
    status = daemon_verb(user, "status")
    assert (status["pid"], status["version"]) == (pid, "99.0")
    log = log_file(user).read_text()
    assert (log.count("listening"), log.count("stopping"), log.count("idle")) == (2, 1, 1)


@pytest.fixture
def ask(monkeypatch, direct):
    """A client in this process, whose waits are shortened."""
    direct.put("fact.a")
    monkeypatch.chdir(direct.root)
    monkeypatch.setenv("STRAUSS_KB_DAEMON", "auto")
    monkeypatch.setattr(connection, "GREETING_SECONDS", 30)
    monkeypatch.setattr(connection, "PING_SECONDS", 0.05)
    monkeypatch.setattr(connection, "PATIENT_SECONDS", 2)

    def ask(*argv, writes, **more):
        params = {"argv": argv, "caller": describe_caller("test"), **more}
        return ask_daemon("cli.run", params, lambda: writes)

    return ask


@pytest.mark.parametrize(
    ("writes", "stdin"), [(False, ""), (True, "x" * 4_000_000)], ids=["read", "unsent write"]
)
def test_a_pause_after_the_greeting_means_direct(ask, daemon, monkeypatch, writes, stdin):
    greet = connection.Connection.greet
    with ExitStack() as stack:

        def greet_then_pause(self, cwd):
            greet(self, cwd)
            stack.enter_context(paused(daemon))

        monkeypatch.setattr(connection.Connection, "greet", greet_then_pause)
        assert ask("list", writes=writes, stdin=stdin) is None


@pytest.mark.parametrize("shutting_down", [False, True])
def test_a_pause_during_a_write_leaves_it_unknown(ask, daemon, direct, monkeypatch, shutting_down):
    monkeypatch.setattr(connection, "FINISHING_SECONDS", 1)
    with ThreadPoolExecutor() as pool, locked(direct.base):
        write = pool.submit(ask, *NOTE, writes=True)
        eventually(lambda: requests(daemon, "cli.run"))
        if shutting_down:
            daemon.call("daemon.stop")
        with paused(daemon), pytest.raises(Failure, match="outcome is unknown"):
            write.result(60)


def test_a_daemon_with_every_worker_busy_is_waited_for(ask, daemon, direct):
    params = {"argv": NOTE, "caller": {"cwd": str(direct.root)}}
    with ThreadPoolExecutor() as pool, ExitStack() as others:
        with locked(direct.base):
            write = pool.submit(ask, "status", "fact.a", "rejected", writes=True)
            eventually(lambda: requests(daemon, "cli.run"))
            for _ in range(MAX_WORKERS):
                other = others.enter_context(daemon.connect())
                other.send({"jsonrpc": "2.0", "id": 1, "method": "cli.run", "params": params})
            time.sleep(connection.PATIENT_SECONDS + 1)
        assert write.result(60)["result"]["exitCode"] == 0


def test_a_client_gets_the_write_that_sigterm_lets_finish(ask, daemon, direct):
    with ThreadPoolExecutor() as pool:
        with locked(direct.base):
            write = pool.submit(ask, *NOTE, writes=True)
            eventually(lambda: requests(daemon, "daemon.ping"))
            daemon.process.terminate()
            eventually(lambda: not daemon.socket.exists())
            time.sleep(5 * connection.PING_SECONDS)
        assert write.result(60)["result"]["exitCode"] == 0
    assert daemon.process.wait(60) == 0
    assert len(direct.log()) == 1


@pytest.mark.parametrize("variable", ["XDG_RUNTIME_DIR", "STRAUSS_KB_SOCKET", "HOME"])
def test_very_long_paths_work(user, direct, variable):
    folder = Path(user["XDG_RUNTIME_DIR"], *["très long " * 15] * 4)
    folder.mkdir(mode=0o700, parents=True)
    user[variable] = str(folder / ("name" * 40) if variable == "STRAUSS_KB_SOCKET" else folder)
    del user["XDG_STATE_HOME"], user["XDG_CACHE_HOME"]
    try:
        first = daemon_verb(user, "start")
        assert str(folder) in first["log" if variable == "HOME" else "socket"]
        os.kill(first["pid"], signal.SIGKILL)
        eventually(lambda: run_cli(user, "daemon", "start").stdout.startswith("Started"))
        assert run_cli(user | {"STRAUSS_KB_DAEMON": "require"}, *NOTE, cwd=direct.root).code == 0
    finally:
        assert daemon_verb(user, "stop")["stopped"]
    assert not os.path.lexists(first["socket"])


@pytest.mark.parametrize(
    "module", ["strauss_kb_clients.cli", "strauss_kb_clients.mcp_server", "strauss_kbd.main"]
)
def test_windows_is_told_to_use_wsl(module):
    # The standard library is loaded first, as it has the real platform to live on.
    script = f"""if True:
        import argparse, logging, pathlib, sys
        sys.platform = "win32"
        sys.modules.update(fcntl=None, resource=None)
        from {module} import main
        main()
    """
    done = subprocess.run([sys.executable, "-c", script], input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Windows is not supported" in done.stderr and "WSL" in done.stderr
