"""Antigravity, which is given the context block before each turn."""

from typing import Any

from msgspec import Struct

from strauss_kb.core.format import shapes
from strauss_kb.features.agents.runtimes.event import Event
from strauss_kb.features.agents.runtimes.runtime import Runtime, ServerList, answer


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
    return answer(injectSteps=[{"ephemeralMessage": text}]) if text else answer()


RUNTIME = Runtime(
    name="antigravity",
    signs=(".agents/mcp_config.json", ".agents/hooks.json", ".agents/rules", ".agent"),
    servers=(ServerList(".agents/mcp_config.json"),),
    next_step="Start Antigravity here, and check that it lists the server and the hook.",
    hooks_file=".agents/hooks.json",
    events={"PreInvocation": "TurnStart"},
    hooks_key="strauss-kb",
    flat_hooks=True,
    if_missing="",  # it is not known to give the command to a shell
    read_event=_read_event,
    inform=_inform,
)
