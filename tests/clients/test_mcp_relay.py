"""An MCP conversation while the daemon comes and goes, and the agent changes worktree."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp_types import ListRootsResult, Root

from support import program
from support.daemon import Daemon
from support.lifecycle import daemon_verb, eventually, install
from support.locks import has_open, locked

CODE = "def f():\n    return 1\n"
PIPES = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
HELLO = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "test", "version": "0"}}


def fact(slug, **fields):
    return {"type": "fact", "input": {"slug": slug, "title": slug, "why": "W."} | fields}


def connect(cwd, env, *args, **options):
    command = program("strauss-kb-mcp")
    server = StdioServerParameters(command=command, args=[*args], env=env, cwd=cwd)
    return Client(server, **options)


async def said(client, tool, arguments=None, **options):
    result = await client.call_tool(tool, arguments, **options)
    text = "\n".join(each.text for each in result.content)
    assert not result.is_error, text
    return text


class Wire:
    """For what the SDK's client would not send."""

    def __init__(self, process):
        self.process = process

    def send(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        self.write(json.dumps(message | ({"id": id} if id else {})).encode())

    def write(self, line):
        self.process.stdin.write(line + b"\n")

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def call(self, name, **arguments):
        self.send("tools/call", "call", name=name, arguments=arguments)
        return self.receive()["result"]


@contextmanager
def wire(repo, env, command=None, **capabilities):
    command = command or [program("strauss-kb-mcp")]
    with subprocess.Popen(command, cwd=repo, env=env, bufsize=0, **PIPES) as process:
        server = Wire(process)
        server.send("initialize", "hello", capabilities=capabilities, **HELLO)
        assert server.receive()["result"]["serverInfo"]["name"] == "strauss-kb"
        server.send("notifications/initialized")
        yield server


@pytest.fixture
def worktree(repo, direct):
    direct.put("fact.seed")
    repo.commit({"a.py": CODE})
    repo.git("worktree", "add", "--quiet", "-b", "other", ".claude/worktrees/w 1")
    return repo / ".claude/worktrees/w 1"


def written(root):
    return sorted(path.name.split(".")[1] for path in root.glob(".strauss/kb/fact.*.md"))


def test_a_relayed_conversation_loads_neither_the_sdk_nor_the_engine(repo, env, through_daemon):
    command = [sys.executable, "-X", "importtime", program("strauss-kb-mcp"), "--tools", "core"]
    requests = [
        ("initialize", HELLO | {"capabilities": {}}),
        ("tools/list", {}),
        ("tools/call", {"name": "kb_write", "arguments": fact("a")}),
    ]
    lines = "".join(
        json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}) + "\n"
        for id, (method, params) in enumerate(requests)
    )
    done = subprocess.run(
        command, input=lines, cwd=repo, env=env | through_daemon, capture_output=True, text=True
    )
    assert ["result" in json.loads(line) for line in done.stdout.splitlines()] == [True] * 3
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"mcp", "strauss_kb", "anyio", "msgspec", "argparse"}
    assert written(repo.path) == ["a"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_each_call_goes_to_the_worktree_that_the_roots_name(
    repo, env, through_daemon, worktree, tmp_path, mode
):
    async def list_roots(_):
        return ListRootsResult(roots=[Root(uri=root.as_uri()) for root in roots])

    options = {"mode": mode, "list_roots_callback": list_roots}
    async with connect(repo.path, env | through_daemon, **options) as client:
        for slug, roots in {  # noqa: B007
            "main": [repo.path],
            "entered": [worktree],
            "among": [tmp_path / "gone", tmp_path, worktree, repo.path],
            "unrelated": [tmp_path],
            "none": [],
        }.items():
            await said(client, "kb_write", fact(slug))
    assert written(repo.path) == ["main", "none", "seed", "unrelated"]
    assert written(worktree) == ["among", "entered", "seed"]


async def test_metadata_and_paths_name_the_worktree_too(repo, env, through_daemon, worktree):
    def on(file):
        return {"anchors": [{"file": str(file), "symbol": "f"}]}

    codex = {"x-codex-turn-metadata": {"workspaces": {str(worktree): {}}}}
    async with connect(repo.path, env | through_daemon) as client:
        await said(client, "kb_write", fact("meta"), meta=codex)
        await said(client, "kb_write", fact("absolute", **on(worktree / "a.py")))
        await said(client, "kb_write", fact("nested", **on(".claude/worktrees/w 1/a.py")))
        await said(client, "kb_write", fact("home", **on(repo / "a.py")))
        brief = await said(client, "kb_brief", {"targets": [str(worktree / "a.py")]})
        assert "fact.absolute" in brief and "fact.home" not in brief

        both = {"anchors": [{"file": str(root / "a.py")} for root in (repo, worktree)]}
        for anchors, cause in [(on("/etc/hosts"), "outside"), (both, "each worktree")]:
            refused = await client.call_tool("kb_write", fact("no", **anchors))
            assert refused.is_error and cause in refused.content[0].text
    assert written(repo.path) == ["home", "seed"]
    assert written(worktree) == ["absolute", "meta", "nested", "seed"]
    for root, slug in [(worktree, "absolute"), (worktree, "nested"), (repo, "home")]:
        text = (root / f".strauss/kb/fact.{slug}.md").read_text()
        assert "file: a.py\n" in text and "hash: " in text


async def test_the_core_tools_do_the_whole_job(repo, env, through_daemon, direct):
    repo.commit({"a.py": CODE})
    one = {"conceptIds": ["fact.one"], "reason": "Read it."}
    async with connect(repo.path, env | through_daemon, "--tools", "core") as client:

        async def passes():
            return '"ok": true' in await said(client, "kb_check")

        for tool in (await client.list_tools()).tools:
            hints = tool.annotations
            assert hints.read_only_hint or hints.destructive_hint is hints.open_world_hint is False

        await said(client, "kb_write", fact("one", anchors=[{"file": "a.py", "symbol": "f"}]))
        assert "fact.one" in await said(client, "kb_brief", {"targets": ["a.py"]})
        for code, answer in [
            (CODE.replace("1", "2"), {"holds": True}),
            ("def g(x):\n    yield x\n", {"to": "a.py#g"}),
            ("", {"retire": True}),
        ]:
            repo.write("a.py", code)
            assert not await passes()
            await said(client, "kb_settle", one | answer)
            assert await passes()

        typo = fact("typo", anchors=[{"file": "b.py"}])
        assert "b.py is not stamped (file-missing)" in await said(client, "kb_write", typo)
    assert direct.frontmatter("fact.one")["strauss_status"] == "rejected"


def test_loose_arguments_and_bad_lines(repo, env, through_daemon, direct):
    with wire(repo, env | through_daemon) as server:
        for name, arguments, fails in [
            ("kb_write", {"type": "fact", "input": json.dumps(fact("a")["input"])}, False),
            ("kb_write", fact("b", tags=None, anchors=None, sections={"Claim": None}), False),
            ("kb_write", fact("c", tags="2024", title='["kept"]', assumption="true"), False),
            ("kb_brief", {"targets": "a.py", "budgetTokens": None}, False),
            ("kb_query", {"text": "5", "limit": "5", "tags": '["2024"]'}, False),
            ("kb_query", {"text": "a", "limit": "five"}, True),
            ("kb_write", fact("d", title=None), True),
        ]:
            assert server.call(name, **arguments).get("isError", False) == fails, arguments
        for line, code in [
            (b"{not json", -32700),
            (b"[" * 100_000, -32700),
            (b'{"jsonrpc": "2.0", "id": "\\ud800", "method": "ping"}', -32700),
            (b'{"id": 1, "method": 2}', -32600),
            (b'{"jsonrpc": "2.0", "id": null, "method": "ping"}', -32600),
            (b'{"jsonrpc": "2.0", "id": 1, "method": "nothing"}\r', -32601),
        ]:
            server.write(line)
            assert server.receive()["error"]["code"] == code, line
    kept = direct.frontmatter("fact.c")
    assert (kept["tags"], kept["title"]) == (["2024"], '["kept"]')


@pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")
def test_a_cancelled_write_is_dropped(repo, env, through_daemon, shared_daemon, direct):
    direct.write("fact", "first")
    with wire(repo, env | through_daemon) as server:
        with locked(direct.base):
            server.send("tools/call", "late", name="kb_write", arguments=fact("late"))
            eventually(lambda: has_open(shared_daemon.pid, direct.base))
            server.send("notifications/cancelled", requestId="late")
            server.send("ping", "next")
            assert server.receive()["id"] == "next"
        eventually(lambda: not has_open(shared_daemon.pid, direct.base))
    assert written(repo.path) == ["first"]


@pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")
async def test_the_conversation_outlives_its_daemons(repo, env, direct, tmp_path):
    package = tmp_path / "installed"
    # CI keeps the server from starting daemons of its own.
    env = env | install(package) | {"STRAUSS_KB_DAEMON": "auto", "CI": "1"}

    def relayed():
        return daemon_verb(env, "status")["requests"].get("mcp.exchange", 0)

    async def kill_during_the_write(daemon):
        await anyio.to_thread.run_sync(eventually, lambda: has_open(daemon.pid, direct.base))
        daemon.process.kill()

    async with connect(repo.path, env, mode="legacy") as client:
        with Daemon(env) as daemon:
            await said(client, "kb_write", fact("a"))
            assert relayed() == 1
            with locked(direct.base):
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(kill_during_the_write, daemon)
                    lost = await client.call_tool("kb_remember", {"text": "Lost"})
            assert lost.is_error and lost.content[0].text.startswith("outcome-unknown: ")
        await said(client, "kb_write", fact("b"))

        (package / "strauss_kb_clients/version.py").write_text('VERSION = "9.0.0"\n')
        (package / "strauss_kb_clients/address.py").touch()
        with Daemon(env):
            await said(client, "kb_write", fact("c"))
            assert (daemon_verb(env, "status")["version"], relayed()) == ("9.0.0", 1)
        await said(client, "kb_write", fact("d"))
    assert [entry["conceptId"][5:] for entry in direct.log()] == [*"abcd"]


def test_the_server_exits_with_its_parent_though_the_pipe_stays_open(repo, env, through_daemon):
    parent = ["sh", "-c", f"exec 3<&0; '{program('strauss-kb-mcp')}' <&3 & wait"]
    with wire(repo, env | through_daemon, parent) as server:
        server.process.send_signal(signal.SIGKILL)
        assert server.process.stdout.read() == b""
