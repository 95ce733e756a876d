"""Every verb, under its heading in `--help`, with the module that defines it.

A module is imported when one of its verbs is first asked for, so a call pays only for its own.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

from strauss_kb.core.verb.command import Command

GROUPS: dict[str, dict[str, str]] = {
    "Everyday": {
        "init": "features.writing.init",
        "remember": "features.writing.remember",
        "write": "features.writing.write",
        "query": "features.search.query",
        "show": "features.reading.records",
        "brief": "features.briefing.brief",
        "catalog": "features.reading.catalog",
        "check": "features.changes.check",
    },
    "Keep records and code together": {
        "anchor-resolve": "features.anchors.resolve",
        "reassess": "features.anchors.reassess",
        "anchor-set": "features.anchors.anchor_set",
    },
    "Get knowledge in": {
        "validate-source": "features.writing.validate_source",
        "forget": "features.writing.forget",
        "capture": "features.exchange.capture",
        "import": "features.exchange.importing",
        "mirror-links": "features.upkeep.mirror",
    },
    "Record and revise": {
        "write-decision": "features.writing.write",
        "no-decision": "features.writing.write",
        "edit": "features.writing.edit",
        "status": "features.writing.lifecycle",
        "supersede": "features.writing.lifecycle",
        "answer": "features.writing.lifecycle",
        "verify": "features.writing.lifecycle",
    },
    "Read and follow": {
        "load": "features.reading.records",
        "list": "features.reading.records",
        "pack": "features.reading.pack",
        "trace": "features.reading.walks",
        "impact": "features.reading.walks",
        "backlinks": "features.reading.walks",
        "log": "features.reading.log",
    },
    "Agents and sessions": {
        "symbols": "features.briefing.symbols",
        "pin": "features.pins.pins",
        "unpin": "features.pins.pins",
        "pins": "features.pins.pins",
        "context": "features.pins.context",
        "stamp": "features.pins.stamp",
        "sync-instructions": "features.pins.instructions",
        "setup": "features.agents.setup",
        "hook": "features.agents.hook",
    },
    "Review a change": {
        "match": "features.changes.match",
        "classify": "features.changes.classify",
    },
    "See it": {
        "report": "features.report.report",
        "annotate": "features.editors.annotate",
        "usage": "features.agents.usage",
    },
    "Workflow state": {
        "state init": "features.state.verbs.writing",
        "state kinds": "features.state.verbs.reading",
        "state schema": "features.state.verbs.reading",
        "state get": "features.state.verbs.reading",
        "state list": "features.state.verbs.reading",
        "state put": "features.state.verbs.writing",
        "state set": "features.state.verbs.writing",
        "state transition": "features.state.verbs.writing",
        "state claim": "features.state.verbs.writing",
        "state release": "features.state.verbs.writing",
        "state fire": "features.state.verbs.writing",
        "state compliance": "features.state.verbs.deriving",
        "state instantiate": "features.state.verbs.deriving",
        "state recompute": "features.state.verbs.deriving",
        "state validate": "features.state.verbs.reading",
        "state migrate": "features.state.verbs.migrate",
        "state-read": "features.state.verbs.tools",
        "state-write": "features.state.verbs.tools",
    },
    "Look after a base": {
        "validate": "features.upkeep.validate",
        "doctor": "features.upkeep.doctor",
        "index": "features.reading.catalog",
        "sweep": "features.upkeep.sweep",
        "promote": "features.exchange.promote",
        "export": "features.exchange.export",
    },
    "The format": {
        "types": "features.reading.describe",
        "schema": "features.reading.describe",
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
    defined = vars(import_module(f"strauss_kb.{MODULES[verb]}")).values()
    return next(each for each in defined if isinstance(each, Command) and each.name == verb)


def by_tool(tool: str) -> AnyCommand | None:
    found = by_name(tool.removeprefix("kb_").replace("_", "-"))
    return found if found and found.tool == tool else None


def family(verb: str) -> list[str]:
    """The verbs that start with this word, as `state put` does with `state`."""
    return [name for name in MODULES if name.startswith(f"{verb} ")]


def commands(verbs: Iterable[str] = MODULES) -> list[AnyCommand]:
    return [found for verb in verbs if (found := by_name(verb))]
