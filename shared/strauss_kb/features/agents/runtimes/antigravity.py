"""Antigravity, which is given the context block before each turn."""

from typing import Any

import msgspec
from msgspec import Struct

from strauss_kb.core.format import shapes
from strauss_kb.features.agents.runtimes.event import Event
from strauss_kb.features.agents.runtimes.runtime import Runtime


class _Payload(Struct, rename="camel"):
    workspace_paths: list[str] | None = None
    tool_call: Any = None


def _read_event(payload: dict[str, Any]) -> Event:
    given = shapes.convert(payload, _Payload, "hook: event")
    folder = next(iter(given.workspace_paths or ()), "").removeprefix("file://")
    return Event("" if given.tool_call else "TurnStart", cwd=folder)


def _inform(event: Event, text: str) -> str:
    if not event.hook_event_name:  # no answer to its tool events is known to be neutral
        return ""
    answer = {"injectSteps": [{"ephemeralMessage": text}]} if text else {}
    return msgspec.json.encode(answer).decode()


RUNTIME = Runtime(
    "antigravity",
    server_file=".agents/mcp_config.json",
    hooks_file=".agents/hooks.json",
    hooks_key="strauss-kb",
    flat_hooks=True,
    skills_folder=".agents/skills",
    events={"PreInvocation": ""},
    next_step="Start Antigravity here, and check that it lists the server and the hook.",
    read_event=_read_event,
    inform=_inform,
)
