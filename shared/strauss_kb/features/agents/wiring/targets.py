"""What `setup` can wire up. A target is a list of entries; a runtime is the data they come from."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Literal

from strauss_kb.core.workspace.manifests import PINS
from strauss_kb.core.workspace.root import FOLDER
from strauss_kb.features.agents.wiring.entries import Entry, Item, Page, Setting

TargetName = Literal["claude-code", "codex", "antigravity"]

NAME = "strauss-kb"
HOOK_TIMEOUT_SECONDS = 20
_BASE = f"{FOLDER}/kb"
_EDITS = "Edit|MultiEdit|Write|NotebookEdit"


def _pins_the_base(pin: Any) -> bool:
    return isinstance(pin, dict) and posixpath.normpath(str(pin.get("path"))) == _BASE


PIN = Item(
    f"{FOLDER}/{PINS}", "pin", ("pins",), {"path": _BASE, "pinnedBy": "setup"}, _pins_the_base
)


@dataclass(frozen=True)
class Runtime:
    name: TargetName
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

    def entries(self, deny_reads: bool = False) -> list[Entry]:
        server = {
            "command": "strauss-kb-mcp",
            "args": ["--tools", "core"],
            **self.server_extras,
            "env": {"STRAUSS_KB_ACTOR": f"agent:{self.name}"},
        }
        skill = files(__package__).joinpath("skill.md").read_text(encoding="utf-8")
        hooks = [
            Item(
                self.hooks_file,
                f"{event} hook",
                (self.hooks_key, event),
                self._hook(event, deny_reads),
                lambda item: f"{NAME} hook {self.name}" in str(item),
                variants=(self._hook(event, not deny_reads),),
            )
            for event in self.events
        ]
        return [
            Setting(self.server_file, "MCP server", (self.servers_key, NAME), server),
            *hooks,
            Page(f"{self.skills_folder}/{NAME}/SKILL.md", "skill", skill),
            PIN,
        ]

    def _hook(self, event: str, deny_reads: bool) -> dict[str, object]:
        command, matcher = f"{NAME} hook {self.name}", self.events[event]
        if deny_reads and event in self.searches:
            command, matcher = f"{command} --deny-reads", f"{matcher}|{self.searches[event]}"
        handler = {"type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS}
        if self.flat_hooks:
            return handler
        return {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}


_RUNTIMES = (
    Runtime(
        "claude-code",
        server_file=".mcp.json",
        hooks_file=".claude/settings.json",
        skills_folder=".claude/skills",
        events={
            "SessionStart": "",
            "SubagentStart": "",
            "PreToolUse": f"Read|{_EDITS}",
            "PostToolUse": f"{_EDITS}|Bash|PowerShell|Agent",
        },
        searches={"PreToolUse": "Glob|Grep"},
        next_step="Start Claude Code here, and approve the strauss-kb server when it asks.",
    ),
    Runtime(
        "codex",
        server_file=".codex/config.toml",
        servers_key="mcp_servers",
        # Codex hands a server few variables, and without these it would start a second daemon.
        server_extras={"env_vars": ["XDG_RUNTIME_DIR", "XDG_CACHE_HOME"]},
        hooks_file=".codex/hooks.json",
        skills_folder=".agents/skills",
        events={
            "SessionStart": "",
            "SubagentStart": "",
            "PreToolUse": "apply_patch",
            "PostToolUse": "apply_patch|Bash",
        },
        next_step="Start Codex here, trust the project, and then trust the hooks in /hooks.",
    ),
    Runtime(
        "antigravity",
        server_file=".agents/mcp_config.json",
        hooks_file=".agents/hooks.json",
        hooks_key=NAME,
        flat_hooks=True,
        skills_folder=".agents/skills",
        events={"PreInvocation": ""},
        next_step="Start Antigravity here, and check that it lists the server and the hook.",
    ),
)
TARGETS = {runtime.name: runtime for runtime in _RUNTIMES}
