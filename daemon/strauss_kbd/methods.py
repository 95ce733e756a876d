"""What the socket offers: one method per tool of the command table, and the daemon's own."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from strauss_kb.caller import Caller
from strauss_kb.dispatch.mcp.tools import ToolSet
from strauss_kb.dispatch.table import commands
from strauss_kb.engine import Engine
from strauss_kb.errors import KbError, NeedStdin, RunLocally
from strauss_kb_clients.address import INSTALLED
from strauss_kb_clients.version import VERSION
from strauss_kbd.errands import CANCEL, Errands
from strauss_kbd.jsonrpc import Method, Params, Reply
from strauss_kbd.lifetime import Lifetime
from strauss_kbd.memory import resident_bytes
from strauss_kbd.openrpc import OwnMethod, document
from strauss_kbd.subscriptions import Subscriptions

T = TypeVar("T")

RUN_LOCALLY = Reply({"runLocally": True})
NEED_STDIN = Reply({"needStdin": True})

PING = "daemon.ping"
STOP = "daemon.stop"
# Answered even when every worker is busy.
URGENT = {PING, STOP, CANCEL}
# Looking at a daemon does not keep it alive. Nor does a greeting, which may be another version's.
NOT_WORK = {PING, "daemon.hello", "daemon.status"}


class ToolCall(Struct):
    """What a tool's method takes beside the tool's own parameters."""

    caller: Caller


class CliRun(Struct, forbid_unknown_fields=True):
    argv: list[str]
    caller: Caller
    stdin: str | None = None
    progress: bool = False


class McpExchange(Struct, forbid_unknown_fields=True):
    message: dict[str, Any]
    caller: Caller
    tools: ToolSet = "all"
    opening: dict[str, Any] | None = None
    answer: dict[str, Any] | None = None


# Clients of any version send these two, so unknown parameters are let through.


class Hello(Struct):
    version: str
    cwd: str
    device: int
    inode: int


class Nothing(Struct):
    pass


class Service:
    def __init__(
        self, engine: Engine, lifetime: Lifetime, log_file: Path | None, stop: Callable[[], None]
    ) -> None:
        self._engine = engine
        self._endpoint = lifetime.endpoint
        self._activity = lifetime.activity
        self._installation = lifetime.installation
        self._log_file = log_file
        self._stop_serving = stop
        self._started = time.monotonic()
        self._own = [
            OwnMethod("cli.run", CliRun, self._cli_run),
            OwnMethod("daemon.hello", Hello, self._hello),
            OwnMethod(PING, Nothing, self._ping),
            OwnMethod("daemon.status", Nothing, self._status),
            OwnMethod(STOP, Nothing, self._stop),
            OwnMethod("mcp.exchange", McpExchange, self._mcp_exchange),
            OwnMethod("rpc.discover", Nothing, self._discover),
        ]
        tools = [command.tool for command in commands() if command.tool]
        self._common: dict[str, Method] = {
            tool: partial(self._tracked, tool, partial(self._call_tool, tool)) for tool in tools
        }
        self._common |= self._offered(self._own)

    def methods(self, subscriptions: Subscriptions, errands: Errands) -> dict[str, Method]:
        """The methods of one connection."""
        return self._common | self._offered([*subscriptions.methods(), *errands.methods()])

    def _offered(self, methods: list[OwnMethod]) -> dict[str, Method]:
        return {
            own.name: partial(self._tracked, own.name, partial(_call_own, own)) for own in methods
        }

    def _tracked(self, name: str, method: Method, params: Params) -> Reply:
        self._activity.count(name)
        if name in NOT_WORK:
            return method(params)
        with self._activity.held("request"):
            return method(params)

    def _call_tool(self, tool: str, params: Params) -> Reply:
        caller = _convert(tool, params, ToolCall).caller
        arguments = {name: value for name, value in params.items() if name != "caller"}
        try:
            answer = self._engine.call(tool, arguments, caller)
        except RunLocally:
            return RUN_LOCALLY
        return Reply(answer.value, answer.notices)

    def _cli_run(self, run: CliRun) -> Reply:
        """Run a command line. The result is {stdout, stderr, exitCode}; or {needStdin: true}, to
        send again with stdin; or {runLocally: true}. In the last two cases nothing has run.
        With `progress`, long work sends request.progress {id, text} about once a second."""
        try:
            return Reply(self._engine.run_cli(run.argv, run.caller, run.stdin))
        except NeedStdin:
            return NEED_STDIN
        except RunLocally:
            return RUN_LOCALLY

    def _mcp_exchange(self, sent: McpExchange) -> Reply:
        """Answer one MCP request, in a conversation that `opening` initialized. The result is
        {reply}; or {ask}, a request for the MCP client, to send again with its `answer`; or
        {runLocally: true}. In the last two cases nothing has run."""
        from strauss_kb_clients.mcp_exchange import exchange

        call = partial(self._engine.call_for_agent, sent.tools, sent.caller)
        try:
            return Reply(exchange(sent.tools, call, sent.message, sent.opening, sent.answer))
        except RunLocally:
            return RUN_LOCALLY

    def _hello(self, hello: Hello) -> Reply:
        """An optional greeting. The result is {version, installed, pid, sameDirectory}; the last
        is whether the daemon finds the caller's device and inode at cwd, as a container may not."""
        try:
            found = os.stat(hello.cwd)
            same = (found.st_dev, found.st_ino) == (hello.device, hello.inode)
        except (OSError, ValueError):
            same = False
        installed = "changed" if self._installation.was_seen_to_change() else INSTALLED
        return Reply(
            {"version": VERSION, "installed": installed, "pid": os.getpid(), "sameDirectory": same}
        )

    def _ping(self, _: Nothing) -> Reply:
        """A sign of life, which waits for no other request. The result is {pid}."""
        return Reply({"pid": os.getpid()})

    def _status(self, _: Nothing) -> Reply:
        """The result is {pid, version, socket, socketActivated, log, uptimeSeconds, memoryBytes,
        subscribers, requests, bases}."""
        return Reply(
            {
                "pid": os.getpid(),
                "version": VERSION,
                "installed": INSTALLED,
                "socket": self._endpoint.path,
                "socketActivated": self._endpoint.activated,
                "log": self._log_file and str(self._log_file),
                "uptimeSeconds": round(time.monotonic() - self._started, 3),
                "memoryBytes": resident_bytes(),
                "subscribers": self._activity.holds("subscriber"),
                "requests": self._activity.counts(),
                "bases": self._engine.held(),
            }
        )

    def _stop(self, _: Nothing) -> Reply:
        """Give up the socket, finish the requests under way, and exit. The result is {pid}."""
        self._stop_serving()
        return Reply({"pid": os.getpid()})

    def _discover(self, _: Nothing) -> Reply:
        """The result is this OpenRPC document."""
        of_a_connection = [*Subscriptions(self._engine).methods(), *Errands().methods()]
        return Reply(document([*self._own, *of_a_connection]))


def _call_own(own: OwnMethod, params: Params) -> Reply:
    return own.run(_convert(own.name, params, own.params))


def _convert(method: str, params: Params, shape: type[T]) -> T:
    try:
        return msgspec.convert(params, shape)
    except msgspec.ValidationError as error:
        raise KbError("invalid-input", f"{method}: {error}. See rpc.discover.") from None
