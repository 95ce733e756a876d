"""What happened in an agent's session."""

import re
from typing import Any

from msgspec import Struct

_EDITS = {"Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch"}
_SEARCHES = {"Glob", "Grep"}
_SHELLS = {"Bash", "PowerShell", "shell"}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.M)
_PATCHED_LINES = re.compile(r"^-(.*\S.*)$", re.M)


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
        return [
            path for key in ("file_path", "notebook_path", "path") if (path := self._input(key))
        ]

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
