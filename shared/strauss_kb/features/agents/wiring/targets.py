"""The entries that `setup` writes for a runtime."""

import json
import posixpath
from importlib.resources import files
from itertools import product
from string import Template
from typing import Any, NamedTuple

from strauss_kb.core.workspace.manifests import PINS
from strauss_kb.core.workspace.root import BASE, FOLDER
from strauss_kb.features.agents import runtimes
from strauss_kb.features.agents.runtimes.event import STOPS
from strauss_kb.features.agents.runtimes.runtime import Runtime, ServerList
from strauss_kb.features.agents.wiring import released
from strauss_kb.features.agents.wiring.entries import Entry, Item, Page, Setting, Version
from strauss_kb.features.agents.wiring.plan import Plan

NAME = "strauss-kb"
SERVER = ("strauss-kb-mcp", "--tools", "core")


class Choices(NamedTuple):
    deny_reads: bool = False
    guard: bool = False
    no_stop: bool = False

    @property
    def flags(self) -> list[str]:
        return [f"--{name.replace('_', '-')}" for name, on in self._asdict().items() if on]


def _pins_the_base(pin: Any) -> bool:
    return isinstance(pin, dict) and posixpath.normpath(str(pin.get("path"))) == BASE


PIN = Item(
    f"{FOLDER}/{PINS}", "pin", ("pins",), {"path": BASE, "pinnedBy": "setup"}, _pins_the_base
)


def wire(plan: Plan, runtime: Runtime, choices: Choices) -> None:
    wanted = entries_for(runtime, choices)
    for entry in wanted:
        plan.add(entry)
    labels = {entry.label for entry in wanted}
    for entry in entries_for(runtime, Choices()):
        if entry.label not in labels:
            plan.remove(entry)


def entries_for(runtime: Runtime, choices: Choices) -> list[Entry]:
    skill = files(__package__).joinpath("skill.md").read_text(encoding="utf-8")
    return [
        *(_server(runtime, place) for place in runtime.servers),
        *_hook_entries(runtime, choices),
        Page(f"{runtime.skills_folder}/{NAME}/SKILL.md", "skill", skill, released.SKILLS),
        PIN,
    ]


def _hook_entries(runtime: Runtime, choices: Choices) -> list[Entry]:
    if runtime.plugin:
        return [Page(runtime.hooks_file, "plugin", _plugin(runtime, runtime.plugin, choices))]
    entries: list[Entry] = [
        Item(
            runtime.hooks_file,
            f"{event} hook",
            (runtime.hooks_key, event),
            _hook(runtime, event, choices),
            lambda item: f"{NAME} hook {runtime.name}" in str(item),
            variants=(
                *(_hook(runtime, event, Choices(*on)) for on in product((False, True), repeat=2)),
                *released.hooks(runtime.name, event),
            ),
        )
        for event, meaning in runtime.events.items()
        if not (choices.no_stop and meaning in STOPS)
    ]
    if runtime.hooks_version:
        entries.append(Version(runtime.hooks_file, runtime.hooks_version))
    return entries


def _server(runtime: Runtime, place: ServerList) -> Setting:
    program, *arguments = SERVER
    start = (
        {"command": [*SERVER]} if place.command_line else {"command": program, "args": arguments}
    )
    actor = {place.env_key: {"STRAUSS_KB_ACTOR": f"agent:{runtime.name}"}}
    return Setting(place.file, "MCP server", (place.key, NAME), {**start, **place.extras, **actor})


def _hook(runtime: Runtime, event: str, choices: Choices) -> dict[str, object]:
    before_tool = runtime.events[event] == "PreToolUse"
    command = _command(runtime, choices if before_tool else Choices()) + runtime.if_missing
    handler = {"type": "command", "command": command, "timeout": runtime.timeout}
    matcher = {"matcher": _matcher(runtime, choices)} if before_tool else {}
    return {**matcher, **(handler if runtime.flat_hooks else {"hooks": [handler]})}


def _plugin(runtime: Runtime, source: str, choices: Choices) -> str:
    return Template(files(runtimes).joinpath(source).read_text(encoding="utf-8")).safe_substitute(
        command=_command(runtime, choices),
        matcher=_matcher(runtime, choices),
        stops=json.dumps(not choices.no_stop),
        timeout=runtime.timeout,
    )


def _command(runtime: Runtime, choices: Choices) -> str:
    return " ".join([NAME, "hook", runtime.name, *choices._replace(no_stop=False).flags])


def _matcher(runtime: Runtime, choices: Choices) -> str:
    searches = runtime.search_tools if choices.deny_reads else ""
    shells = runtime.shell_tools if choices.guard else ""
    return "|".join(filter(None, (runtime.file_tools, searches, shells)))
