import json
import socketserver
import subprocess
import threading
from pathlib import Path

import pytest

from strauss_kb_clients.address import INSTALLED
from strauss_kb_clients.version import VERSION
from support import Outcome, program


@pytest.fixture
def socket_path(env):
    return Path(env["XDG_RUNTIME_DIR"], "strauss-kb/kbd.sock")


@pytest.fixture
def through_daemon(shared_daemon):
    """The variables that send a client through a real daemon."""
    return {"STRAUSS_KB_DAEMON": "require", "STRAUSS_KB_SOCKET": str(shared_daemon.socket)}


@pytest.fixture(params=["direct", "daemon"])
def route(request):
    return {} if request.param == "direct" else request.getfixturevalue("through_daemon")


@pytest.fixture
def cli(repo, env):
    """Run `strauss-kb` in the repository. Keywords are environment variables."""

    def run(*argv, stdin=b"", **variables):
        done = subprocess.run(
            [program("strauss-kb"), *argv],
            input=stdin,
            capture_output=True,
            cwd=repo,
            env=env | variables,
            timeout=60,
        )
        return Outcome(done.stdout.decode(), done.stderr.decode(), done.returncode)

    return run


class ScriptedDaemon(socketserver.ThreadingUnixStreamServer):
    """Stands at the socket and misbehaves on cue. A method with no result hangs up."""

    def __init__(self, path):
        super().__init__(str(path), Conversation)
        self.requests = []
        greeting = {"version": VERSION, "installed": INSTALLED, "sameDirectory": True}
        self.results = {"daemon.hello": greeting}

    @property
    def methods(self):
        return [request["method"] for request in self.requests]


class Conversation(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            request = json.loads(line)
            self.server.requests.append(request)
            result = self.server.results.get(request["method"])
            if result is None:
                return
            reply = {"jsonrpc": "2.0", "id": request["id"], "result": result}
            self.wfile.write(result if isinstance(result, bytes) else json.dumps(reply).encode())
            self.wfile.write(b"\n")


@pytest.fixture
def scripted(socket_path):
    socket_path.parent.mkdir(mode=0o700)
    with ScriptedDaemon(socket_path) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
