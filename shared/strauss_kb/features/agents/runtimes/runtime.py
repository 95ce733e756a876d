"""What a runtime's module must say: where `setup` writes, and how the hook listens and answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from strauss_kb.core.format import shapes
from strauss_kb.features.agents.runtimes.event import Event

# In UTF-8 bytes. Past its cap a runtime shows the model only a preview: 10,000 characters for
# Claude Code and about 2,500 tokens for Codex. Antigravity's is unknown.
MAX_ANSWER = 9_500


def _event(payload: dict[str, Any]) -> Event:
    return shapes.convert(payload, Event, "hook: event")


def _inform(event: Event, text: str) -> str:
    return _envelope(event, additionalContext=text) if text else ""


def _deny(event: Event, reason: str) -> str:
    """The only decision a hook of ours makes. `allow` would skip the user's own prompt."""
    return _envelope(event, permissionDecision="deny", permissionDecisionReason=reason)


def _block(event: Event, reason: str) -> str:
    return msgspec.json.encode({"decision": "block", "reason": reason}).decode()


def _envelope(event: Event, **fields: str) -> str:
    answer = {"hookSpecificOutput": {"hookEventName": event.hook_event_name, **fields}}
    return msgspec.json.encode(answer).decode()


@dataclass(frozen=True)
class Runtime:
    name: str
    server_file: str
    hooks_file: str
    skills_folder: str
    events: Mapping[str, str]  # each with its matcher; an empty one matches everything
    next_step: str
    searches: Mapping[str, str] = field(default_factory=dict)  # matched too with --deny-reads
    servers_key: str = "mcpServers"
    server_extras: Mapping[str, object] = field(default_factory=dict)
    hooks_key: str = "hooks"
    flat_hooks: bool = False  # an event lists handlers, with no group around them
    read_event: Callable[[dict[str, Any]], Event] = _event
    inform: Callable[[Event, str], str] = _inform
    deny: Callable[[Event, str], str] = _deny
    block: Callable[[Event, str], str] = _block
    hears: Callable[[Event], bool] = lambda event: True  # whether `inform` reaches the model
