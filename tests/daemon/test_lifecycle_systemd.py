"""The user units, and a daemon that is handed its socket."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from strauss_kb_clients import units
from strauss_kb_clients.address import EXIT_TAKEN
from support import program
from support.lifecycle import daemon_verb, eventually, run_cli, started_daemons

pytestmark = pytest.mark.skipif(
    not (shutil.which("systemd-analyze") and shutil.which("systemd-socket-activate")),
    reason="needs systemd's tools",
)


@pytest.fixture
def socket_path(env):
    path = Path(env["XDG_RUNTIME_DIR"], "strauss-kb/kbd.sock")
    path.parent.mkdir(mode=0o700)
    return path


@pytest.fixture
def folder(env, tmp_path, monkeypatch):
    env["XDG_CONFIG_HOME"] = str(tmp_path / "config")
    monkeypatch.setenv("XDG_CONFIG_HOME", env["XDG_CONFIG_HOME"])
    return tmp_path / "config/systemd/user"


def verify(folder):
    """What systemd makes of the units."""
    done = subprocess.run(
        ["systemd-analyze", "--user", "verify", "--recursive-errors=no", *folder.glob("strauss*")],
        env=os.environ | {"SYSTEMD_LOG_LEVEL": "debug"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_an_activated_daemon_serves_and_leaves_the_socket(env, socket_path, direct):
    direct.put("fact.a")
    command = [program("strauss-kbd"), "--check-seconds", "3600"]
    with subprocess.Popen(["systemd-socket-activate", "-l", socket_path, *command]) as process:
        try:
            eventually(socket_path.exists)
            listed = run_cli(env | {"STRAUSS_KB_DAEMON": "require"}, "list", cwd=direct.root)
            assert listed == direct.run("list")
            status = daemon_verb(env, "status")
            assert (status["pid"], status["socketActivated"]) == (process.pid, True)
            assert status["socket"] == str(socket_path)
            daemon_verb(env, "stop")
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert socket_path.is_socket()


def test_nothing_competes_for_a_socket_whose_service_has_not_started(env, socket_path, repo):
    with socket.socket(socket.AF_UNIX) as held:
        held.bind(str(socket_path))
        held.listen()
        before = socket_path.stat()
        assert run_cli(env | {"STRAUSS_KB_DAEMON": "auto"}, "list", cwd=repo).code == 0
        assert started_daemons(env) == []
        assert list(socket_path.parent.iterdir()) == [socket_path]
        assert subprocess.run([program("strauss-kbd")], timeout=60).returncode == EXIT_TAKEN
        assert os.path.samestat(before, socket_path.stat())


def test_install_and_uninstall(env, folder, socket_path):
    done = run_cli(env, "daemon", "install")
    assert "systemctl --user enable --now strauss-kb.socket" in done.stdout
    understood = verify(folder)
    assert f"ListenStream: {socket_path}" in understood
    assert f"{Path(sys.executable).parent}/python" in understood
    assert run_cli(env, "daemon", "install") == done

    (folder / "sockets.target.wants").mkdir()
    (folder / "sockets.target.wants" / units.SOCKET).symlink_to(folder / units.SOCKET)
    assert "systemctl --user stop" in run_cli(env, "daemon", "uninstall").stdout
    assert list(folder.rglob("strauss*")) == []
    assert run_cli(env, "daemon", "uninstall") == ("No units are installed.\n", "", 0)


@pytest.mark.parametrize("name", ["with space", "100%h é", 'o\'b "q" \\ ${HOME}'])
def test_any_installation_path_is_quoted(folder, tmp_path, monkeypatch, name):
    python = tmp_path / name / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    units.place()
    lines = (line.partition("Command Line: ")[2] for line in verify(folder).splitlines())
    (command,) = [line for line in lines if "strauss_kbd" in line]
    # systemd shows it in shell quoting, before `$$` becomes `$`.
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {command}"], text=True)
    assert words.replace("$$", "$").splitlines()[-4:] == [str(python), "-P", "-m", "strauss_kbd"]


@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_a_unit_of_the_users_own_is_left_alone(env, folder, verb):
    folder.mkdir(parents=True)
    (folder / units.SERVICE).write_text("mine")
    done = run_cli(env, "daemon", verb)
    assert done.code == 1 and "Move it away" in done.stderr
    assert [unit.read_text() for unit in folder.iterdir()] == ["mine"]
