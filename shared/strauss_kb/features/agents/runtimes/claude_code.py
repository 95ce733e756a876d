"""Claude Code. Copilot and Cursor run its hooks too, and those calls are ignored."""

from typing import Any

from strauss_kb.features.agents.runtimes.event import EVENTS, Event, translated
from strauss_kb.features.agents.runtimes.runtime import Runtime, ServerList


def _read_event(payload: dict[str, Any]) -> Event:
    """Another runtime would misread the answer, or hear it a second time from its own hook."""
    from_copilot = "timestamp" in payload and "permission_mode" not in payload
    return Event() if from_copilot or "conversation_id" in payload else translated(payload)


RUNTIME = Runtime(
    name="claude-code",
    signs=(".claude", "CLAUDE.md"),
    servers=(ServerList(".mcp.json"),),
    skills_folder=".claude/skills",
    next_step="Start Claude Code here, and approve the strauss-kb server when it asks.",
    hooks_file=".claude/settings.json",
    events=EVENTS,
    file_tools="Read|Edit|MultiEdit|Write|NotebookEdit",
    search_tools="Glob|Grep",
    shell_tools="Bash|PowerShell",
    read_event=_read_event,
)
