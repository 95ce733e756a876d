"""The public ways into the product, and a stored workspace to use them in.

Nothing in this folder imports a submodule of `strauss_kb`, so any of them may move.
"""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support import Kb, Outcome, program

HERE = Path(__file__).parent
ROOT, HOME = "{ROOT}", "{HOME}"
CLIENT_VERBS = ("daemon", "watch")
PATIENCE_SECONDS = 60


def recorded(name):
    """Each release's record of that name, by version."""
    return {
        path.parent.name: json.loads(path.read_bytes())
        for path in sorted(HERE.glob(f"*/{name}.json"))
    }


class User(Kb):
    """Someone in `repo`. With a daemon, commands take its socket, which saves starting Python."""

    def __init__(self, repo, env, daemon=None):
        super().__init__(repo.path, env)
        self.repo, self.daemon, self.home = repo, daemon, Path(env["HOME"])

    def restore(self, workspace):
        self.lay(workspace["files"])
        self.lay(workspace["home"], self.home)
        return self

    def lay(self, files, folder=None):
        for name, text in files.items():
            path = (folder or self.root) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            if text.startswith("#!"):
                path.chmod(0o755)

    def change(self, file, old, new):
        text = (self.root / file).read_bytes().decode()
        assert text.count(old) == 1, (file, old)
        self.lay({file: text.replace(old, new)})

    def texts(self):
        """The work tree and git's hooks."""
        hooks = {
            f".git/hooks/{each.name}": each.read_bytes() for each in self.root.glob(".git/hooks/*")
        }
        return {name: data.decode() for name, data in sorted((self.files() | hooks).items())}

    def portable(self, text):
        return text.replace(str(self.root), ROOT).replace(str(self.home), HOME)

    def local(self, text):
        return text.replace(ROOT, str(self.root)).replace(HOME, str(self.home))

    def answer(self, *argv):
        """The JSON of a command that must succeed without a notice, with no path of its own."""
        done = self.run(*argv, "--json")
        assert (done.code, done.stderr) == (0, ""), (argv, done)
        return json.loads(self.portable(done.stdout))

    def caller(self):
        return self._caller(None, None)

    def shell(self, command, stdin):
        return self._spawn(["sh", "-c", command], self.root, self.routed_env(), stdin)

    def routed_env(self):
        if not self.daemon:
            return self.env
        route = {"STRAUSS_KB_DAEMON": "require", "STRAUSS_KB_SOCKET": str(self.daemon.socket)}
        return self.env | route

    def _run(self, argv, caller, stdin):
        if self.daemon and argv[0] not in CLIENT_VERBS:
            reply = self.daemon.call(
                "cli.run", {"argv": argv, "caller": caller, "stdin": stdin or ""}
            )
            if not reply.get("runLocally"):
                return Outcome(reply["stdout"], reply["stderr"], reply["exitCode"])
        env = self.env | {"STRAUSS_KB_ACTOR": caller["actor"]}
        return self._spawn([program("strauss-kb"), *argv], caller["cwd"], env, stdin)

    def _spawn(self, command, cwd, env, stdin):
        done = subprocess.run(
            command,
            input=(stdin or "").encode(),
            capture_output=True,
            cwd=cwd,
            env=env,
            timeout=PATIENCE_SECONDS,
        )
        return Outcome(done.stdout.decode(), done.stderr.decode(), done.returncode)


class McpServer:
    def __init__(self, process):
        self.process = process

    def greet(self):
        client = {"name": "compat", "version": "0"}
        self.call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def call(self, method, /, **params):
        self._send({"id": method, "method": method, "params": params})
        for line in self.process.stdout:
            if (reply := json.loads(line)).get("id") == method:
                assert "result" in reply, reply
                return reply["result"]
        raise AssertionError(f"the MCP server ended before it answered {method}")

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()


@contextmanager
def mcp_server(user, command):
    """Started but not yet greeted, so that several can load side by side."""
    name, *arguments = command.split()
    with subprocess.Popen(
        [program(name), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=user.root,
        env=user.routed_env(),
    ) as process:
        try:
            yield McpServer(process)
        finally:
            process.kill()
