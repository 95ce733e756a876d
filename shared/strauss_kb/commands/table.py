"""Every verb, under its heading in `--help`, with the module that defines it.

A module is imported when one of its verbs is first asked for, so a call pays only for its own.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

from strauss_kb.commands.command import Command

GROUPS: dict[str, dict[str, str]] = {
    "Everyday": {
        "init": "init",
        "remember": "remember",
        "write": "writing",
        "query": "query",
        "show": "reading",
        "brief": "brief",
        "catalog": "catalog",
        "check": "check",
    },
    "Keep records and code together": {
        "anchor-resolve": "resolve",
        "reassess": "reassess",
        "anchor-set": "anchor_set",
    },
    "Get knowledge in": {
        "validate-source": "sources",
        "forget": "forget",
        "capture": "capture",
        "import": "importing",
        "mirror-links": "mirror",
    },
    "Record and revise": {
        "write-decision": "writing",
        "no-decision": "writing",
        "edit": "edit",
        "status": "lifecycle",
        "supersede": "lifecycle",
        "answer": "lifecycle",
        "verify": "lifecycle",
    },
    "Read and follow": {
        "load": "reading",
        "list": "reading",
        "pack": "pack",
        "trace": "walking",
        "impact": "walking",
        "backlinks": "walking",
        "log": "log",
    },
    "Agents and sessions": {
        "symbols": "symbols",
        "pin": "pins",
        "unpin": "pins",
        "pins": "pins",
        "context": "context",
        "stamp": "stamp",
        "sync-instructions": "instructions",
        "setup": "setup",
        "hook": "hook",
    },
    "Review a change": {
        "match": "match",
        "classify": "classify",
    },
    "See it": {
        "report": "report",
        "annotate": "annotate",
        "usage": "usage",
    },
    "Workflow state": {
        "state init": "state_writing",
        "state kinds": "state",
        "state schema": "state",
        "state get": "state",
        "state list": "state",
        "state put": "state_writing",
        "state set": "state_writing",
        "state transition": "state_writing",
        "state claim": "state_writing",
        "state release": "state_writing",
        "state fire": "state_writing",
        "state compliance": "state_derived",
        "state instantiate": "state_derived",
        "state recompute": "state_derived",
        "state validate": "state",
        "state migrate": "state_migrate",
        "state-read": "state_tools",
        "state-write": "state_tools",
    },
    "Look after a base": {
        "validate": "validate",
        "doctor": "doctor",
        "index": "catalog",
        "sweep": "sweep",
        "promote": "promote",
        "export": "export",
    },
    "The format": {
        "types": "describe",
        "schema": "describe",
    },
}
MODULES = {verb: module for group in GROUPS.values() for verb, module in group.items()}

# What `strauss-kb-mcp --tools core` offers. Every session pays for this list in tokens.
CORE = (
    "brief",
    "query",
    "show",
    "catalog",
    "write",
    "supersede",
    "answer",
    "symbols",
    "reassess",
    "anchor-resolve",
)

AnyCommand = Command[Any, Any]


def by_name(verb: str) -> AnyCommand | None:
    return _loaded(verb) if verb in MODULES else None


@cache
def _loaded(verb: str) -> AnyCommand:
    defined = vars(import_module(f"strauss_kb.commands.{MODULES[verb]}")).values()
    return next(each for each in defined if isinstance(each, Command) and each.name == verb)


def by_tool(tool: str) -> AnyCommand | None:
    found = by_name(tool.removeprefix("kb_").replace("_", "-"))
    return found if found and found.tool == tool else None


def family(verb: str) -> list[str]:
    """The verbs that start with this word, as `state put` does with `state`."""
    return [name for name in MODULES if name.startswith(f"{verb} ")]


def commands(verbs: Iterable[str] = MODULES) -> list[AnyCommand]:
    return [found for verb in verbs if (found := by_name(verb))]
