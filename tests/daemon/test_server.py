import os
import socket
import stat
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from strauss_kb.dispatch.table import commands
from strauss_kb_clients.address import EXIT_TAKEN, INSTALLED, MAX_MESSAGE_BYTES
from strauss_kb_clients.version import VERSION
from support import Daemon, RpcClient, RpcError, program
from support.locks import locked


@pytest.fixture
def client(shared_daemon):
    with shared_daemon.connect() as connected:
        yield connected


@pytest.fixture
def caller(repo):
    return {"cwd": str(repo), "actor": "agent:rpc"}


def write(caller, slug, **members):
    params = {"caller": caller, "type": "fact", "input": {"slug": slug, "title": slug, "why": "W."}}
    return {"jsonrpc": "2.0", "method": "kb_write", "params": params, **members}


def run_daemon(*arguments):
    command = [program("strauss-kbd"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_caller_that_names_no_home_has_the_daemons(daemon, env, caller, direct):
    direct.put("fact.a")
    daemon.call("kb_list", {"caller": caller})
    assert list(Path(env["HOME"], ".cache/strauss-kb/records").iterdir())


def test_a_tool_needs_no_greeting_and_status_shows_its_base(client, caller, direct):
    direct.put("fact.a")
    assert [row["conceptId"] for row in client.call("kb_list", {"caller": caller})] == ["fact.a"]
    held = {base["path"]: base["records"] for base in client.call("daemon.status")["bases"]}
    assert held[str(direct.base)] == 1


def test_notices_come_beside_the_result(client, caller, direct):
    direct.put_text("fact.broken.md", "---\n: [\n")
    client.send({"jsonrpc": "2.0", "id": 1, "method": "kb_list", "params": {"caller": caller}})
    reply = client.receive()
    assert reply["result"] == []
    assert "fact.broken" in reply["notices"][0]


@pytest.mark.parametrize("params", [{}, {"caller": {"cwd": "relative"}}, {"caller": "me"}])
def test_a_tool_needs_a_caller(client, params):
    with pytest.raises(RpcError, match="caller") as refusal:
        client.call("kb_list", params)
    assert (refusal.value.code, refusal.value.data) == (-32602, {"code": "invalid-input"})


def test_nothing_runs_before_need_stdin_or_run_locally(client, caller, direct):
    export = {"caller": caller, "format": "madr", "to": "out"}
    assert client.call("kb_export", export) == {"runLocally": True}
    assert client.call("cli.run", {"argv": ["init"], "caller": caller}) == {"runLocally": True}
    run = {"argv": ["write", "fact"], "caller": caller}
    assert client.call("cli.run", run) == {"needStdin": True}
    assert direct.files() == {}
    done = client.call("cli.run", run | {"stdin": '{"slug": "a", "title": "A", "why": "W."}'})
    assert (list(done), done["exitCode"]) == (["stdout", "stderr", "exitCode"], 0)
    assert direct.path("fact.a").exists()


def test_the_greeting_compares_directories(client, repo):
    found = os.stat(repo)
    hello = {"version": "0", "cwd": str(repo), "device": found.st_dev, "inode": found.st_ino}
    greeting = client.call("daemon.hello", hello)
    assert greeting == {
        "version": VERSION,
        "installed": INSTALLED,
        "sameDirectory": True,
        **client.call("daemon.ping"),
    }
    for other in ({"inode": found.st_ino + 1}, {"cwd": str(repo / "absent")}, {"cwd": "/\0"}):
        assert not client.call("daemon.hello", hello | other)["sameDirectory"]


def test_discover_describes_every_method(client):
    document = client.call("rpc.discover")
    methods = {method["name"]: method for method in document["methods"]}
    own = {"cli.run", "daemon.hello", "daemon.status", "daemon.stop", "rpc.discover"}
    own |= {"daemon.ping", "mcp.exchange", "request.cancel", "watch.subscribe", "watch.unsubscribe"}
    assert methods.keys() == own | {command.tool for command in commands() if command.tool}
    for method in methods.values():
        assert method["description"]
        for part in [*method["params"], method["result"]]:
            jsonschema.Draft202012Validator.check_schema(part["schema"])
    caller, *others = methods["kb_query"]["params"]
    assert "text" in [param["name"] for param in others]
    resolvable = caller["schema"] | {"components": document["components"]}
    jsonschema.validate({"cwd": "/a", "terminal": {"columns": 80}}, resolvable)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"actor": "me"}, resolvable)


def test_a_connection_outlives_garbage_and_an_oversized_message(client):
    client.send(b"\xff\x00 garbage\n" + b"x" * (MAX_MESSAGE_BYTES + 1) + b"\n")
    codes = [client.receive()["error"]["data"]["code"] for _ in range(2)]
    assert codes == ["invalid-input", "too-large"]
    assert client.call("daemon.status")["version"] == VERSION


def test_a_client_that_has_finished_sending_still_gets_its_replies(client):
    for number in range(40):
        client.send({"jsonrpc": "2.0", "id": number, "method": "daemon.status"})
    client.socket.shutdown(socket.SHUT_WR)
    assert sorted(client.receive()["id"] for _ in range(40)) == list(range(40))


def test_clients_that_stall_or_vanish_harm_no_other(shared_daemon, client):
    discover = b'{"jsonrpc": "2.0", "id": 1, "method": "rpc.discover"}\n'
    with shared_daemon.connect() as stalled, shared_daemon.connect() as deaf:
        stalled.send(b'{"jsonrpc": ')
        deaf.send(discover * 20)
        with shared_daemon.connect() as gone:
            gone.send(discover)
        assert client.call("daemon.status")["pid"] == shared_daemon.pid
    assert client.call("daemon.status")["pid"] == shared_daemon.pid
    assert "Traceback" not in shared_daemon.output.read_text()


def test_notifications_are_done_before_what_follows(client, caller, direct):
    slugs = ["c", "a", "b"]
    for slug in slugs:
        client.send(write(caller, slug))
    assert len(client.call("kb_list", {"caller": caller})) == 3
    assert [entry["conceptId"] for entry in direct.log()] == [f"fact.{slug}" for slug in slugs]


def test_a_waiting_write_holds_up_no_read_and_outlasts_sigterm(daemon, caller, direct):
    direct.put("fact.first")
    with daemon.connect() as client, daemon.connect() as idle:
        idle.call("daemon.status")
        with locked(direct.base):
            client.send(write(caller, "late", id="write"))
            assert len(client.call("kb_list", {"caller": caller})) == 1
            daemon.process.terminate()
            with pytest.raises(ConnectionError):
                idle.receive()
            assert not daemon.socket.exists()
        assert client.receive()["result"]["conceptId"] == "fact.late"
    assert daemon.process.wait(30) == 0
    assert direct.path("fact.late").exists()


def test_the_socket_is_private_and_has_one_daemon(shared_daemon):
    assert stat.S_IMODE(shared_daemon.socket.parent.stat().st_mode) == 0o700
    assert stat.S_IMODE(shared_daemon.socket.stat().st_mode) == 0o600
    second = run_daemon("--socket", str(shared_daemon.socket))
    assert second.returncode == EXIT_TAKEN
    assert "strauss-kb daemon stop" in second.stderr
    assert shared_daemon.call("daemon.status")["pid"] == shared_daemon.pid


def test_a_killed_daemons_socket_is_taken_over(daemon, env):
    daemon.process.kill()
    daemon.process.wait()
    assert daemon.socket.exists()
    with Daemon(env) as successor:
        assert successor.call("daemon.status")["pid"] == successor.pid


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("open/kbd", "mode 700"),
        ("link/kbd", "symlink"),
        ("notes.txt", "not a socket"),
        ("long" * 70, "too long"),
    ],
)
def test_an_unfit_path_is_refused_in_one_line_and_left_alone(env, name, cause):
    runtime = Path(env["XDG_RUNTIME_DIR"])
    (runtime / "open").mkdir()
    (runtime / "open").chmod(0o755)
    (runtime / "link").symlink_to(runtime)
    (runtime / "notes.txt").write_text("mine")
    done = run_daemon("--socket", str(runtime / name))
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1 and cause in done.stderr
    assert (runtime / "notes.txt").read_text() == "mine"
    assert stat.S_IMODE((runtime / "open").stat().st_mode) == 0o755


def test_another_user_is_not_served(env):
    # A test has only one uid, so the daemon is made to believe in another once it is listening.
    script = """if True:
        import os, strauss_kbd.endpoint as endpoint, strauss_kbd.main as main
        listen, other = endpoint.Endpoint.listen, os.geteuid() + 1
        def listen_as_another(self):
            os.geteuid = lambda: other
            return listen(self)
        endpoint.Endpoint.listen = listen_as_another
        main.main()
    """
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as process:
        try:
            assert b"listening" in process.stderr.readline()
            path = Path(env["XDG_RUNTIME_DIR"], "strauss-kb/kbd.sock")
            with RpcClient(path) as client, pytest.raises(ConnectionError):
                client.call("daemon.status")
        finally:
            process.terminate()
