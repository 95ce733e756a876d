"""What happened in an agent's session."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from strauss_kb.core.format import shapes

STOPS = ("Stop", "SubagentStop")
EVENTS = {
    name: name
    for name in (
        "SessionStart",
        "SubagentStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        *STOPS,
    )
}

_EDITS = {"Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch"}
_SEARCHES = {"Glob", "Grep"}
_SHELLS = {"Bash", "PowerShell", "shell"}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.M)
_PATCHED_LINES = re.compile(r"^-(.*\S.*)$", re.M)
# What other runtimes call a tool's arguments.
_ARGUMENTS = {
    "filePath": "file_path",
    "dir_path": "path",
    "oldString": "old_string",
    "old_str": "old_string",
}


class Event(Struct):
    """In Claude Code's terms, which Codex shares. Another runtime translates to them."""

    hook_event_name: str = ""
    session_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    source: str | None = None
    tool_name: str = ""
    tool_input: Any = None
    prompt: str | None = None
    stop_hook_active: bool = False  # this stop follows one that a hook blocked
    background_tasks: Any = None

    @property
    def edits(self) -> bool:
        return self.tool_name in _EDITS

    @property
    def reads(self) -> bool:
        return self.tool_name == "Read"

    @property
    def searches(self) -> bool:
        return self.tool_name in _SEARCHES

    @property
    def paths(self) -> list[str]:
        if self.tool_name == "apply_patch":
            return _PATCHED_FILE.findall(self._input("command"))
        named: list[object] = [self._input(key) for key in ("file_path", "notebook_path", "path")]
        several = self.tool_input.get("paths") if isinstance(self.tool_input, dict) else None
        named += several if isinstance(several, list) else [several]
        return [path for path in named if path and isinstance(path, str)]

    @property
    def command(self) -> str:
        return self._input("command") if self.tool_name in _SHELLS else ""

    @property
    def replaced(self) -> list[str]:
        """The texts that an edit takes out, where it says so."""
        if self.tool_name == "apply_patch":
            return _PATCHED_LINES.findall(self._input("command"))
        return [text] if (text := self._input("old_string")) else []

    def _input(self, key: str) -> str:
        value = self.tool_input.get(key) if isinstance(self.tool_input, dict) else None
        if isinstance(value, list):
            return " ".join(map(str, value))
        return value if isinstance(value, str) else ""


def translated(
    payload: dict[str, Any], events: Mapping[str, str] = EVENTS, tools: Mapping[str, str] = {}
) -> Event:
    """`events` and `tools` give Claude Code's name for each of the runtime's own."""
    event = shapes.convert(payload, Event, "hook: event")
    event.hook_event_name = events.get(event.hook_event_name, "")
    event.tool_name = tools.get(event.tool_name, event.tool_name)
    if payload.get("loop_count") or payload.get("status") in ("aborted", "error"):
        event.stop_hook_active = True
    given = event.tool_input
    if event.edits and (patch := _patch_in(given)):
        event.tool_name, event.tool_input = "apply_patch", {"command": patch}
    elif isinstance(given, dict):
        event.tool_input = {_ARGUMENTS.get(key, key): value for key, value in given.items()}
    return event


def _patch_in(given: object) -> str | None:
    texts = map(given.get, ("input", "patch", "patchText")) if isinstance(given, dict) else [given]
    return next((text for text in texts if isinstance(text, str)), None)
