"""GitHub Copilot, in its CLI and in VS Code. They share a hooks file, but not a dialect."""

from typing import Any

from strauss_kb.features.agents.runtimes.event import EVENTS, STOPS, Event, translated
from strauss_kb.features.agents.runtimes.runtime import Runtime, ServerList, about, answer

# VS Code's. The CLI uses Claude Code's names when the event is spelled as Claude Code spells it.
_TOOLS = {
    "read_file": "Read",
    "create_file": "Write",
    "replace_string_in_file": "Edit",
    "insert_edit_into_file": "Edit",
    "edit_notebook_file": "Edit",
    "run_in_terminal": "Bash",
    "runSubagent": "Agent",
}


def _read_event(payload: dict[str, Any]) -> Event:
    # The CLI's SubagentStart alone does not name itself.
    unnamed = "SubagentStart" if "agentName" in payload else ""
    name = payload.get("hook_event_name") or payload.get("hookEventName") or unnamed
    # A sub-agent's events carry now its own session, now its parent's.
    session = next(
        filter(None, map(payload.get, ("parent_agent_id", "session_id", "sessionId"))), ""
    )
    event = translated(payload | {"hook_event_name": name, "session_id": session}, tools=_TOOLS)
    # Its task is not a person's prompt, and its Stop is followed by a SubagentStop.
    return Event() if event.agent_id and name in ("UserPromptSubmit", "Stop") else event


def _in_both_places(event: Event, **fields: str) -> str:
    """For most events the CLI reads the top level, and VS Code the envelope."""
    return answer(**fields, **about(event.hook_event_name, **fields))


RUNTIME = Runtime(
    name="copilot",
    signs=(
        ".github/copilot-instructions.md",
        ".github/instructions",
        ".github/hooks",
        ".github/mcp.json",
        ".vscode/mcp.json",
    ),
    servers=(
        ServerList(".github/mcp.json"),
        ServerList(".vscode/mcp.json", "servers", {"type": "stdio"}),
    ),
    next_step="Start Copilot CLI or VS Code here, and trust the folder when it asks.",
    hooks_file=".github/hooks/strauss-kb.json",
    events=EVENTS,
    file_tools="Read|Edit|Write",
    search_tools="Glob|Grep",
    shell_tools="Bash",
    hooks_version=1,
    flat_hooks=True,
    read_event=_read_event,
    inform=lambda event, text: _in_both_places(event, additionalContext=text) if text else "",
    deny=lambda event, reason: _in_both_places(
        event, permissionDecision="deny", permissionDecisionReason=reason
    ),
    block=lambda event, reason: _in_both_places(event, decision="block", reason=reason),
    # At a prompt, VS Code takes no text, and the CLI only the last hook's.
    hears=lambda event: event.hook_event_name not in ("", "UserPromptSubmit", *STOPS),
)
