"""The entries that `setup` writes for a runtime."""

import posixpath
from importlib.resources import files
from typing import Any

from strauss_kb.core.workspace.manifests import PINS
from strauss_kb.core.workspace.root import FOLDER
from strauss_kb.features.agents.runtimes.runtime import Runtime
from strauss_kb.features.agents.wiring.entries import Entry, Item, Page, Setting

NAME = "strauss-kb"
HOOK_TIMEOUT_SECONDS = 20
_BASE = f"{FOLDER}/kb"


def _pins_the_base(pin: Any) -> bool:
    return isinstance(pin, dict) and posixpath.normpath(str(pin.get("path"))) == _BASE


PIN = Item(
    f"{FOLDER}/{PINS}", "pin", ("pins",), {"path": _BASE, "pinnedBy": "setup"}, _pins_the_base
)


def entries_for(runtime: Runtime, deny_reads: bool = False) -> list[Entry]:
    server = {
        "command": "strauss-kb-mcp",
        "args": ["--tools", "core"],
        **runtime.server_extras,
        "env": {"STRAUSS_KB_ACTOR": f"agent:{runtime.name}"},
    }
    skill = files(__package__).joinpath("skill.md").read_text(encoding="utf-8")
    hooks = [
        Item(
            runtime.hooks_file,
            f"{event} hook",
            (runtime.hooks_key, event),
            _hook(runtime, event, deny_reads),
            lambda item: f"{NAME} hook {runtime.name}" in str(item),
            variants=(_hook(runtime, event, not deny_reads),),
        )
        for event in runtime.events
    ]
    return [
        Setting(runtime.server_file, "MCP server", (runtime.servers_key, NAME), server),
        *hooks,
        Page(f"{runtime.skills_folder}/{NAME}/SKILL.md", "skill", skill),
        PIN,
    ]


def _hook(runtime: Runtime, event: str, deny_reads: bool) -> dict[str, object]:
    command, matcher = f"{NAME} hook {runtime.name}", runtime.events[event]
    if deny_reads and event in runtime.searches:
        command, matcher = f"{command} --deny-reads", f"{matcher}|{runtime.searches[event]}"
    handler = {"type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS}
    if runtime.flat_hooks:
        return handler
    return {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}
