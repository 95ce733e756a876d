"""`strauss-kb-mcp`: the command table as MCP tools, over standard input and output."""

import argparse
import signal
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp_types import (
    CallToolRequestParams,
    CallToolResult,
    ListToolsResult,
    TextContent,
    Tool,
    ToolAnnotations,
)

from strauss_kb.dispatch.output import json_text
from strauss_kb.dispatch.schemas import input_schema, lean
from strauss_kb.dispatch.table import CORE, by_tool, commands
from strauss_kb.engine import Engine
from strauss_kb.errors import KbError
from strauss_kb_clients import tools
from strauss_kb_clients.connection import Failure, describe_caller, use_utf8_paths
from strauss_kb_clients.version import VERSION

INSTRUCTIONS = (
    "This repository's knowledge base: what the team decided and learned, and whether it still "
    "holds. Search it with kb_query before you decide or change something. Read each record's "
    "standing and warnings before its body: only a current record holds, a superseded one names "
    "its replacement, and a rejected one says what not to do."
)


def main() -> None:
    use_utf8_paths()
    parser = argparse.ArgumentParser(
        prog="strauss-kb-mcp",
        description="Serve the knowledge base to an MCP client over standard input and output.",
        epilog="STRAUSS_KB_ACTOR names the writer in the log (default: mcp).",
    )
    parser.add_argument("-v", "--version", action="version", version=VERSION)
    parser.add_argument(
        "--tools",
        choices=("all", "core"),
        default="all",
        help="core offers only the tools for everyday work, in fewer tokens (default: all)",
    )
    core = parser.parse_args().tools == "core"
    # A KeyboardInterrupt would wait for the thread that is blocked on standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        anyio.run(_serve, core)
    except* BrokenPipeError:  # the client went away before a reply
        pass


async def _serve(core: bool) -> None:
    engine = Engine()

    async def list_tools(_context: object, _params: object) -> ListToolsResult:
        return ListToolsResult(tools=_tools(core))

    async def call_tool(_context: object, params: CallToolRequestParams) -> CallToolResult:
        return await anyio.to_thread.run_sync(
            _call, engine, core, params.name, params.arguments or {}
        )

    server = Server(
        "strauss-kb",
        version=VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _tools(core: bool) -> list[Tool]:
    return [
        Tool(
            name=command.tool,
            description=command.help,
            input_schema=lean(input_schema(command)) if core else input_schema(command),
            annotations=ToolAnnotations(
                read_only_hint=not command.writes, destructive_hint=command.destructive
            ),
        )
        for command in (commands(CORE) if core else commands())
        if command.tool
    ]


def _call(engine: Engine, core: bool, tool: str, arguments: dict[str, Any]) -> CallToolResult:
    try:
        if core:
            _require_core(tool)
        value, notices = tools.call(engine, tool, arguments, describe_caller("mcp"))
    except (KbError, Failure) as error:
        problem = TextContent(text=f"{error.code}: {error.message}")
        return CallToolResult(content=[problem], is_error=True)
    texts = [value if isinstance(value, str) else json_text(value)]
    if notices:
        texts.append("\n".join(notices))
    return CallToolResult(content=[TextContent(text=text) for text in texts])


def _require_core(tool: str) -> None:
    if (command := by_tool(tool)) and command.name not in CORE:
        raise KbError(
            "refused",
            f"{tool} is not among the core tools; run `strauss-kb {command.name}` in a shell, "
            "or start the server with `--tools all`",
        )
