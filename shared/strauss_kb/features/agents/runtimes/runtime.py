"""What a runtime's module must say: where `setup` writes, and how the hook listens and answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from strauss_kb.features.agents.runtimes.event import STOPS, Event, translated

# In UTF-8 bytes. Past its cap a runtime shows the model only a preview: 10,000 characters for
# Claude Code, 10 KB for Copilot and about 2,500 tokens for Codex.
MAX_ANSWER = 9_500


def answer(**fields: object) -> str:
    return msgspec.json.encode(fields).decode()


def about(event: str, **fields: str) -> dict[str, object]:
    """Claude Code's envelope, which most runtimes took over."""
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def _inform(event: Event, text: str) -> str:
    return answer(**about(event.hook_event_name, additionalContext=text)) if text else ""


def _deny(event: Event, reason: str) -> str:
    """The only decision a hook of ours makes. `allow` would skip the user's own prompt."""
    return answer(**about("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason))


def _block(event: Event, reason: str) -> str:
    return answer(decision="block", reason=reason)


@dataclass(frozen=True)
class ServerList:
    """A file in which a runtime looks for MCP servers."""

    file: str
    key: str = "mcpServers"
    extras: Mapping[str, object] = field(default_factory=dict)
    env_key: str = "env"
    command_line: bool = False  # `command` is a list that holds the arguments too


@dataclass(frozen=True, kw_only=True)
class Runtime:
    name: str
    signs: tuple[str, ...]  # any of these in a workspace shows that it is used there
    servers: tuple[ServerList, ...]
    skills_folder: str = ".agents/skills"
    next_step: str

    hooks_file: str
    events: Mapping[str, str]  # by its own name, Claude Code's
    # Matchers for the hook before a tool. After a tool it always runs, as any may write a file.
    file_tools: str = ""
    search_tools: str = ""  # matched too with --deny-reads
    shell_tools: str = ""  # matched too with --guard
    hooks_key: str = "hooks"
    hooks_version: int | None = None
    flat_hooks: bool = False  # an event lists handlers, with no group around them
    timeout: int = 20  # in the runtime's own unit
    # Ends the command, for a teammate who has not installed us: Copilot denies the tool when a
    # hook fails, and it also runs Claude Code's hooks.
    if_missing: str = " 2>/dev/null; exit 0"
    plugin: str | None = None  # a file beside this one, which is the whole of `hooks_file`

    read_event: Callable[[dict[str, Any]], Event] = translated
    inform: Callable[[Event, str], str] = _inform
    deny: Callable[[Event, str], str] = _deny
    block: Callable[[Event, str], str] = _block
    # Whether `inform` reaches the model.
    hears: Callable[[Event], bool] = lambda event: event.hook_event_name not in ("", *STOPS)
