"""Owns the caches and runs one request. The daemon keeps an engine; a client can build its own."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct, structs

from strauss_kb.caller import Caller
from strauss_kb.core.disk.files import io_error
from strauss_kb.core.format import shapes
from strauss_kb.core.git.process import HAS_INLINE_CONFIG
from strauss_kb.core.verb.caches import Caches
from strauss_kb.core.verb.request import Dialogue, Request
from strauss_kb.dispatch import argv as command_line
from strauss_kb.dispatch import table
from strauss_kb.dispatch.output import Output, failure, success
from strauss_kb.errors import KbError, did_you_mean

if TYPE_CHECKING:
    from strauss_kb.dispatch.mcp.tools import ToolSet


class Answer(NamedTuple):
    value: Any
    notices: list[str]


class HeldBase(Struct):
    path: str
    records: int
    watch: str


class Engine:
    def __init__(self, resident: bool = False, home: str | None = None) -> None:
        """A resident engine serves other processes, and hands back what only they may do.

        `home` is for callers that name none.
        """
        self._home = home
        self._resident = resident
        self._caches = Caches(watching=resident)

    @contextmanager
    def request(self, caller: Caller) -> Iterator[Request]:
        if self._home and not caller.env.get("HOME"):
            caller = structs.replace(caller, env=caller.env | {"HOME": self._home})
        try:
            yield Request(caller, self._caches, in_own_process=not self._resident)
        except OSError as error:
            raise io_error(error) from error
        finally:
            self._caches.save()

    def call(self, tool: str, arguments: Mapping[str, Any], caller: Caller) -> Answer:
        """Run a command by its MCP and RPC name."""
        command = _named(tool)
        with self.request(caller) as request:
            _aim(request, arguments)
            params, result = _run(command, arguments, request)
            return Answer(command.formatted(params, result), request.notices)

    def call_for_agent(
        self, tools: "ToolSet", caller: Caller, tool: str, given: dict[str, Any], roots: list[str]
    ) -> Answer:
        """`call`, in the worktree that the agent is in and with the arguments that it meant."""
        from strauss_kb.dispatch.mcp import place
        from strauss_kb.dispatch.mcp.tools import arguments_for

        command = _named(tool)
        arguments = arguments_for(command, given, tools)
        with self.request(caller) as request:
            cwd = place.directory_meant(request.caller, roots, command, arguments)
        with self.request(structs.replace(caller, cwd=cwd)) as request:
            _aim(request, arguments)
            place.spell_anchors_from_root(request, arguments)
            params, result = _run(command, arguments, request)
            return Answer(command.formatted(params, result), request.notices)

    def run_cli(
        self,
        argv: Sequence[str],
        caller: Caller,
        stdin: str | None = None,
        dialogue: Dialogue | None = None,
    ) -> Output:
        try:
            line = command_line.parse(argv)
            if isinstance(line, str):
                return Output(line, "", 0)
            with self.request(structs.replace(caller, actor=line.actor or caller.actor)) as request:
                request.is_for_a_person = bool(caller.terminal) and not line.json
                request.dialogue = dialogue
                _aim(request, line.arguments)  # shorthand flags name code too
                params, result = _run(line.command, line.complete(request, stdin), request)
                return success(line, params, result, request)
        except KbError as error:
            return failure(error)

    def change_signal(self) -> int | None:
        """A descriptor that turns readable when `catch_up` may have work. None if there is none."""
        return self._caches.change_signal()

    def catch_up(self) -> None:
        """Prepare for the next request. Answers never depend on this having run."""
        self._caches.catch_up()

    def held(self) -> list[HeldBase]:
        return [
            HeldBase(str(base.path), len(base.latest.graph.records), base.watched_by)
            for base in self._caches.bases()
        ]


def _named(tool: str) -> table.AnyCommand:
    if command := table.by_tool(tool):
        return command
    hint = did_you_mean(tool, (each.tool for each in table.commands() if each.tool))
    raise KbError("invalid-input", f"unknown tool {tool[:80]!r}.{hint}")


def _aim(request: Request, arguments: Mapping[str, Any]) -> None:
    """A path that is no path is refused with the other parameters."""
    given = arguments.get("bundlePath") if isinstance(arguments, Mapping) else None
    if isinstance(given, str) and "\0" not in given:
        request.aim_at(given)


def _run(
    command: table.AnyCommand, arguments: Mapping[str, Any], request: Request
) -> tuple[Any, Any]:
    params = shapes.convert(arguments, command.params, command.name)
    if command.local or request.caller.env.get(HAS_INLINE_CONFIG):
        request.needs_own_process()
    return params, command.run(request, params)
