"""One way to drive strauss-kb, whichever route a request takes."""

import json
import subprocess
from typing import NamedTuple

import msgspec
import yaml

from support.environment import program
from support.rpc import RpcError

ACTOR = "agent:writer"
FORWARDED = ("HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "GIT_CONFIG_NOSYSTEM")
ERROR = "strauss-kb: error: "
NOTICE = "strauss-kb: notice: "


class Outcome(NamedTuple):
    stdout: str
    stderr: str
    code: int


class ToolError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code
        self.message = message


class Kb:
    """A user working in `root`. Subclasses supply the route."""

    def __init__(self, root, env):
        self.root = root
        self.env = env
        self.base = root / ".strauss/kb"

    def run(self, *argv, stdin=None, actor=ACTOR, cwd=None):
        """Run a command line. `stdin` is text, or a value to send as JSON."""
        text = stdin if stdin is None or isinstance(stdin, str) else json.dumps(stdin)
        return self._run([str(word) for word in argv], self._caller(actor, cwd), text)

    def call(self, tool, /, *, actor=ACTOR, cwd=None, **arguments):
        """The value of a `kb_*` tool. A refusal raises ToolError."""
        return self._call(tool, arguments, self._caller(actor, cwd))

    def text(self, *argv, code=0, **options):
        outcome = self.run(*argv, **options)
        assert outcome.code == code and ERROR not in outcome.stderr, outcome
        return outcome.stdout

    def json(self, *argv, **options):
        return json.loads(self.text(*argv, **options))

    def ids(self, *argv, **options):
        return [row["conceptId"] for row in self.json(*argv, **options)]

    def fails(self, *argv, **options):
        """The one error line of a command that must be refused."""
        outcome = self.run(*argv, **options)
        assert (outcome.code, outcome.stdout) == (1, ""), outcome
        lines = [line for line in outcome.stderr.splitlines() if not line.startswith(NOTICE)]
        assert len(lines) == 1 and lines[0].startswith(ERROR), outcome
        return lines[0].removeprefix(ERROR)

    def refuses(self, *argv, **options):
        """As `fails`, and no file has changed."""
        before = self.files()
        message = self.fails(*argv, **options)
        assert self.files() == before
        return message

    def write(self, type, slug, *, actor=ACTOR, **fields):
        """Write a record with the product, and return its id."""
        fields = {"slug": slug, "title": slug, "why": "It matters."} | fields
        return self.json("write", type, stdin=fields, actor=actor)["conceptId"]

    def put(self, concept_id, body="Body.\n", **keys):
        """Write a record by hand: an accepted one, unless `keys` differ. None drops a key."""
        type, _, slug = concept_id.partition(".")
        keys = {"type": type, "title": slug, "strauss_status": "accepted"} | keys
        given = {key: value for key, value in keys.items() if value is not None}
        self.put_text(f"{concept_id}.md", f"---\n{yaml.dump(given, sort_keys=False)}---\n{body}")
        return concept_id

    def put_text(self, name, content):
        self.base.mkdir(parents=True, exist_ok=True)
        (self.base / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def path(self, concept_id):
        return self.base / f"{concept_id}.md"

    def frontmatter(self, concept_id):
        return split_record(self.path(concept_id))[0]

    def body(self, concept_id):
        return split_record(self.path(concept_id))[1]

    def log(self):
        """The entries of log.jsonl, in the file's order."""
        return [json.loads(line) for line in (self.base / "log.jsonl").read_bytes().splitlines()]

    def files(self):
        """The bytes of every file in the work tree."""
        return {
            str(path.relative_to(self.root)): path.read_bytes()
            for path in self.root.rglob("*")
            if path.is_file() and ".git" not in path.parts
        }

    def _caller(self, actor, cwd):
        return {
            "cwd": str(self.root / (cwd or "")),
            "env": {name: self.env[name] for name in FORWARDED},
        } | ({} if actor is None else {"actor": actor})


class DirectKb(Kb):
    """The engine in this process."""

    def __init__(self, root, env):
        from strauss_kb.engine import Engine

        super().__init__(root, env)
        self.engine = Engine()

    def _run(self, argv, caller, stdin):
        from strauss_kb.caller import Caller

        done = self.engine.run_cli(argv, Caller(**caller), stdin or "")
        return Outcome(done.stdout, done.stderr, done.exit_code)

    def _call(self, tool, arguments, caller):
        from strauss_kb.caller import Caller
        from strauss_kb.errors import KbError

        try:
            value = self.engine.call(tool, arguments, Caller(**caller)).value
        except KbError as error:
            raise ToolError(error.code, error.message) from error
        return json.loads(msgspec.json.encode(value))


class SocketKb(DirectKb):
    """JSON-RPC to a daemon. What the daemon hands back runs in this process."""

    def __init__(self, root, env, daemon):
        super().__init__(root, env)
        self.daemon = daemon

    def _run(self, argv, caller, stdin):
        request = {"argv": argv, "caller": caller}
        reply = self.daemon.call("cli.run", request)
        if reply.get("needStdin"):
            reply = self.daemon.call("cli.run", request | {"stdin": stdin or ""})
        if reply.get("runLocally"):
            return super()._run(argv, caller, stdin)
        return Outcome(reply["stdout"], reply["stderr"], reply["exitCode"])

    def _call(self, tool, arguments, caller):
        try:
            value = self.daemon.call(tool, arguments | {"caller": caller})
        except RpcError as error:
            raise ToolError(error.data.get("code"), error.message) from error
        if value == {"runLocally": True}:
            return super()._call(tool, arguments, caller)
        return value


class CliKb(SocketKb):
    """The installed `strauss-kb`: through `daemon`, or direct when that is None."""

    def _run(self, argv, caller, stdin):
        env = dict(self.env)
        if self.daemon:
            env |= {"STRAUSS_KB_DAEMON": "require", "STRAUSS_KB_SOCKET": str(self.daemon.socket)}
        if "actor" in caller:
            env["STRAUSS_KB_ACTOR"] = caller["actor"]
        done = subprocess.run(
            [program("strauss-kb"), *argv],
            input=(stdin or "").encode(),
            capture_output=True,
            cwd=caller["cwd"],
            env=env,
            timeout=120,
        )
        return Outcome(done.stdout.decode(), done.stderr.decode(), done.returncode)


def split_record(path):
    """A record file's frontmatter and body, read without the product."""
    head, _, body = path.read_bytes().decode().removeprefix("---\n").partition("\n---\n")
    return yaml.safe_load(head + "\n"), body
