"""One MCP request, answered by the SDK's server: in the daemon, or else in `strauss-kb-mcp`.

Each request gets a session of its own, opened as the client opened the conversation. So nothing
is kept between two requests, and the next may go to another process.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_args
from urllib.parse import unquote, urlsplit

import anyio
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp.shared.message import SessionMessage
from mcp_types import (
    INVALID_REQUEST,
    CallToolRequestParams,
    CallToolResult,
    InputRequiredResult,
    JSONRPCNotification,
    JSONRPCRequest,
    ListRootsRequest,
    ListRootsResult,
    ListToolsResult,
    TextContent,
    jsonrpc_message_adapter,
)
from mcp_types.version import LATEST_HANDSHAKE_VERSION, MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from strauss_kb.core.disk.errand import Dropped
from strauss_kb.dispatch.mcp.tools import INSTRUCTIONS, ToolSet, listed
from strauss_kb.dispatch.output import json_text
from strauss_kb.engine import Answer
from strauss_kb.errors import KbError, RunLocally
from strauss_kb_clients.connection import Failure
from strauss_kb_clients.version import VERSION

Json = dict[str, Any]
CallTool = Callable[[str, Json, list[str]], Answer]
"""Takes a tool's name, its arguments, and the folders that the client works in."""

_INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}
_CODEX_METADATA = "x-codex-turn-metadata"


def exchange(
    tools: ToolSet, call: CallTool, message: Json, opening: Json | None, answer: Json | None
) -> Json:
    """Gives {reply}; or {ask}, a request for the client, whose `answer` the next try brings."""
    try:
        if not isinstance(_parsed(message).message, JSONRPCRequest):
            return {"reply": _invalid(message)}
    except ValidationError:
        return {"reply": _invalid(message)}
    session = _Session(tools, call)
    outcome = anyio.run(session.run, message, opening, answer)
    if session.ended_by:
        raise session.ended_by
    return outcome


def rehearse() -> None:
    """Have the SDK and the tool lists ready, which are built at their first use."""
    client = {"name": "strauss-kb", "version": VERSION}
    hello = {"protocolVersion": LATEST_HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": client}
    opening = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    listing = {"jsonrpc": "2.0", "id": 2, "method": "tools/list"}
    for tools in get_args(ToolSet):
        exchange(tools, lambda *_: Answer(None, []), listing, opening, None)


class _Session:
    def __init__(self, tools: ToolSet, call: CallTool) -> None:
        self.ended_by: BaseException | None = None  # which the SDK would make an error reply
        self._tools, self._call = tools, call

    async def run(self, message: Json, opening: Json | None, answer: Json | None) -> Json:
        server = Server(
            "strauss-kb",
            version=VERSION,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        server.middleware.clear()  # the SDK's tracing
        sending, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](4)
        outgoing, receiving = anyio.create_memory_object_stream[SessionMessage](4)

        async def response_to(sent: Json) -> Json:
            await sending.send(_parsed(sent))
            while isinstance(heard := (await receiving.receive()).message, JSONRPCNotification):
                pass
            return heard.model_dump(mode="json", by_alias=True, exclude_unset=True)

        async with receiving, anyio.create_task_group() as tasks, sending:
            tasks.start_soon(server.run, incoming, outgoing, server.create_initialization_options())
            if opening:
                await response_to(opening)
                await sending.send(_parsed(_INITIALIZED))
            heard = await response_to(message)
            if "method" in heard and answer:
                try:
                    heard = await response_to(answer | {"id": heard["id"]})
                except ValidationError:
                    heard = await response_to(_invalid(heard))
            tasks.cancel_scope.cancel()
        return {"ask" if "method" in heard else "reply": heard}

    async def _list_tools(self, _context: object, _params: object) -> ListToolsResult:
        return ListToolsResult.model_validate({"tools": listed(self._tools)})

    async def _call_tool(
        self, context: ServerRequestContext, params: CallToolRequestParams
    ) -> CallToolResult | InputRequiredResult:
        roots = await _roots(context, params)
        if isinstance(roots, InputRequiredResult):
            return roots
        try:
            value, notices = self._call(params.name, params.arguments or {}, roots)
        except (KbError, Failure) as error:
            problem = TextContent(text=f"{error.code}: {error.message}")
            return CallToolResult(content=[problem], is_error=True)
        except (RunLocally, Dropped) as ending:
            self.ended_by = ending
            return CallToolResult(content=[])
        texts = [value if isinstance(value, str) else json_text(value)]
        if notices:
            texts.append("\n".join(notices))
        return CallToolResult(content=[TextContent(text=text) for text in texts])


async def _roots(
    context: ServerRequestContext, params: CallToolRequestParams
) -> list[str] | InputRequiredResult:
    """Asked for at each call, as clients do not announce that an agent has entered a worktree."""
    turn = dict(params.meta or {}).get(_CODEX_METADATA)
    if isinstance(turn, dict) and isinstance(turn.get("workspaces"), dict) and turn["workspaces"]:
        return [*turn["workspaces"]]
    capabilities, answer = context.session.client_capabilities, None
    if capabilities is None or capabilities.roots is None:
        return []
    if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        with suppress(MCPError, ValidationError):
            answer = await context.session.send_request(ListRootsRequest(), ListRootsResult)
    elif params.input_responses is None:
        return InputRequiredResult(input_requests={"roots": ListRootsRequest()})
    elif isinstance(given := params.input_responses.get("roots"), ListRootsResult):
        answer = given
    return [unquote(urlsplit(str(root.uri)).path) for root in answer.roots] if answer else []


def _parsed(message: Json) -> SessionMessage:
    return SessionMessage(jsonrpc_message_adapter.validate_python(message, by_name=False))


def _invalid(message: Json) -> Json:
    sent = message.get("id")
    error = {"code": INVALID_REQUEST, "message": "not a valid JSON-RPC message"}
    return {"jsonrpc": "2.0", "id": sent if type(sent) in (str, int) else None, "error": error}
