"""Cursor."""

from typing import Any

from msgspec import Struct

from strauss_kb.core.format import shapes
from strauss_kb.features.agents.runtimes.event import Event, translated
from strauss_kb.features.agents.runtimes.runtime import Runtime, ServerList, answer

_EVENTS = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "stop": "Stop",
    "subagentStop": "SubagentStop",
}
_TOOLS = {"Shell": "Bash", "Delete": "Write", "Task": "Agent"}
_HEARD = ("SessionStart", "PostToolUse", "PostToolUseFailure")


class _Payload(Struct):
    conversation_id: str | None = None
    workspace_roots: list[str] | None = None


def _read_event(payload: dict[str, Any]) -> Event:
    given = shapes.convert(payload, _Payload, "hook: event")
    event = translated(payload, _EVENTS, _TOOLS)
    event.session_id = given.conversation_id or event.session_id
    event.cwd = event.cwd or next(iter(given.workspace_roots or ()), None)
    return event


def _inform(event: Event, text: str) -> str:
    """Never silence: Cursor refuses an action when the hook before it gives no valid JSON."""
    if event.hook_event_name == "UserPromptSubmit":
        return answer(**{"continue": True})
    return answer(additional_context=text) if text else answer()


RUNTIME = Runtime(
    name="cursor",
    signs=(".cursor", ".cursorrules"),
    servers=(ServerList(".cursor/mcp.json", extras={"type": "stdio"}),),
    next_step="Open Cursor here, trust the workspace, and turn the strauss-kb server on.",
    hooks_file=".cursor/hooks.json",
    events=_EVENTS,
    file_tools="Read|Write|Delete",
    search_tools="Grep",
    shell_tools="Shell",
    hooks_version=1,
    flat_hooks=True,
    if_missing=" 2>/dev/null || echo '{}'",
    read_event=_read_event,
    inform=_inform,
    deny=lambda event, reason: answer(permission="deny", agent_message=reason, user_message=reason),
    block=lambda event, reason: answer(followup_message=reason),
    hears=lambda event: event.hook_event_name in _HEARD,
)
