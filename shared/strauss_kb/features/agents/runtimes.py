"""What each agent runtime sends to a hook, and the form in which it takes an answer."""

import re
from typing import Any, Literal

import msgspec
from msgspec import Struct

Runtime = Literal["claude-code", "codex", "antigravity"]

# In UTF-8 bytes. Past its cap a runtime shows the model only a preview: 10,000 characters for
# Claude Code and about 2,500 tokens for Codex. Antigravity's is unknown.
MAX_ANSWER = 9_500

_EDITS = {"Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch"}
_SEARCHES = {"Glob", "Grep"}
_SHELLS = {"Bash", "PowerShell", "shell"}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.M)
_MOVES_THE_TREE = re.compile(
    r"""\b(?:git(?:\s+-[cC]\s+(?:"[^"]*"|'[^']*'|[^\s"']\S*)|\s+--\S+)*|gh\s+pr)\s+"""
    r"(?:pull|merge|rebase|checkout|switch|reset|restore|stash|cherry-pick|revert|am|apply)(?![\w-])"
)


class Event(Struct):
    """Claude Code's and Codex's fields, then Antigravity's."""

    hook_event_name: str = ""
    session_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    source: str | None = None
    tool_name: str = ""
    tool_input: Any = None
    workspace_paths: list[str] | None = msgspec.field(default=None, name="workspacePaths")
    tool_call: Any = msgspec.field(default=None, name="toolCall")

    @property
    def directory(self) -> str | None:
        folder = self.cwd or next(iter(self.workspace_paths or ()), "").removeprefix("file://")
        return folder if folder.startswith("/") else None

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
    def may_have_moved_the_tree(self) -> bool:
        if self.tool_name in _SHELLS:
            return _MOVES_THE_TREE.search(self._input("command")[:20_000]) is not None
        return self.tool_name in ("Agent", "Task")

    def _input(self, key: str) -> str:
        value = self.tool_input.get(key) if isinstance(self.tool_input, dict) else None
        if isinstance(value, list):
            return " ".join(map(str, value))
        return value if isinstance(value, str) else ""


def inform(runtime: Runtime, event: Event, text: str) -> str:
    if runtime == "antigravity":
        return _json({"injectSteps": [{"ephemeralMessage": text}]} if text else {})
    return _envelope(event, additionalContext=text) if text else ""


def deny(event: Event, reason: str) -> str:
    """The only decision a hook of ours makes. `allow` would skip the user's own prompt."""
    return _envelope(event, permissionDecision="deny", permissionDecisionReason=reason)


def _envelope(event: Event, **fields: str) -> str:
    return _json({"hookSpecificOutput": {"hookEventName": event.hook_event_name, **fields}})


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
