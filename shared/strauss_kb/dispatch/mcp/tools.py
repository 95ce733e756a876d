"""The command table as MCP tools: how each is listed, and what a call to it is given."""

from functools import cache
from typing import Any, Literal

from strauss_kb.dispatch.mcp.arguments import as_meant
from strauss_kb.dispatch.schemas import input_schema, lean
from strauss_kb.dispatch.table import CORE, AnyCommand, commands
from strauss_kb.errors import KbError

ToolSet = Literal["all", "core"]

INSTRUCTIONS = (
    "This repository's knowledge base: what the team decided and learned, and whether it still "
    "holds. Search it with kb_query before you decide or change something. Read each record's "
    "standing and warnings before its body: only a current record holds, a superseded one names "
    "its replacement, and a rejected one says what not to do. Leave out bundlePath unless you "
    "mean another base. A sub-agent in its own worktree gives WORKTREE/.strauss/kb."
)


@cache
def listed(tools: ToolSet) -> list[dict[str, Any]]:
    offered = commands(CORE) if tools == "core" else commands()
    return [_listing(command, tools) for command in offered if command.tool]


def arguments_for(command: AnyCommand, given: dict[str, Any], tools: ToolSet) -> dict[str, Any]:
    if tools == "core" and command.name not in CORE:
        raise KbError(
            "refused",
            f"{command.tool} is not among the core tools; run `strauss-kb {command.name}` in a "
            "shell, or start the server with `--tools all`",
        )
    arguments = {**command.mcp_defaults, **as_meant(given, command.params)}
    return arguments | ({"offline": True} if _kept_offline(command, tools) else {})


def _listing(command: AnyCommand, tools: ToolSet) -> dict[str, Any]:
    schema = input_schema(command)
    for name, default in command.mcp_defaults.items():
        schema["properties"][name] = schema["properties"][name] | {"default": default}
    hints = {
        "readOnlyHint": not command.writes,
        "destructiveHint": command.destructive,
        "openWorldHint": command.fetches and not _kept_offline(command, tools),
    }
    return {
        "name": command.tool,
        "description": command.help,
        "inputSchema": lean(schema) if tools == "core" else schema,
        "annotations": hints | ({"idempotentHint": True} if command.idempotent else {}),
    }


def _kept_offline(command: AnyCommand, tools: ToolSet) -> bool:
    """A runtime wants approval for a write that may reach the network, and the core needs none."""
    return tools == "core" and command.writes and command.fetches
