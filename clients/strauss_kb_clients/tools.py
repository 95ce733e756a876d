"""Calling a tool from a long-lived client: through the daemon, or else on its own engine."""

from typing import Any

import msgspec

from strauss_kb.caller import Caller
from strauss_kb.dispatch.table import by_tool
from strauss_kb.engine import Answer, Engine
from strauss_kb_clients.connection import ask_daemon


def call(engine: Engine, tool: str, arguments: dict[str, Any], caller: dict[str, Any]) -> Answer:
    command = by_tool(tool)
    # Left for the engine to refuse: a name such as `daemon.stop`, which the socket would obey,
    # and an argument named `caller`, which ours would hide.
    if command and "caller" not in arguments:
        response = ask_daemon(
            tool, {**arguments, "caller": caller}, lambda: command.unsafe_to_repeat
        )
        if response:
            return Answer(response["result"], response.get("notices", []))
    return engine.call(tool, arguments, msgspec.convert(caller, Caller))
