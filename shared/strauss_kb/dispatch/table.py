"""Every verb, under its heading in `--help`, with the module of `features` that defines it.

A module is imported when one of its verbs is first asked for, so a call pays only for its own.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

from strauss_kb.core.verb.command import Command

GROUPS: dict[str, dict[str, str]] = {
    "Everyday": {
        "init": "writing.init",
        "suggest": "suggesting.suggest",
        "remember": "writing.remember",
        "write": "writing.write",
        "query": "search.query",
        "show": "reading.records",
        "brief": "briefing.brief",
        "catalog": "reading.catalog",
        "check": "changes.check",
        "settle": "anchors.settle",
        "review": "changes.review",
        "setup": "agents.setup",
    },
    "Get knowledge in": {
        "validate-source": "writing.validate_source",
        "forget": "writing.forget",
        "capture": "exchange.capture",
        "import": "exchange.importing",
        "mirror-links": "upkeep.mirror",
    },
    "Record and revise": {
        "write-decision": "writing.write",
        "no-decision": "writing.write",
        "edit": "writing.edit",
        "anchor-resolve": "anchors.resolve",
        "reassess": "anchors.reassess",
        "anchor-set": "anchors.anchor_set",
        "supersede": "writing.lifecycle",
        "status": "writing.lifecycle",
        "answer": "writing.lifecycle",
        "verify": "writing.lifecycle",
    },
    "Read and follow": {
        "load": "reading.records",
        "list": "reading.records",
        "pack": "reading.pack",
        "trace": "reading.walks",
        "impact": "reading.walks",
        "backlinks": "reading.walks",
        "log": "reading.log",
        "setup search": "search.setup",
    },
    "Agents and sessions": {
        "symbols": "briefing.symbols",
        "pin": "pins.pins",
        "unpin": "pins.pins",
        "pins": "pins.pins",
        "context": "pins.context",
        "stamp": "pins.stamp",
        "sync-instructions": "pins.instructions",
        "hook": "agents.hook",
    },
    "Review a change": {
        "match": "changes.match",
        "classify": "changes.classify",
    },
    "See it": {
        "report": "report.report",
        "annotate": "editors.annotate",
        "usage": "agents.usage",
    },
    "Workflow state": {
        "state init": "state.verbs.writing",
        "state kinds": "state.verbs.reading",
        "state schema": "state.verbs.reading",
        "state get": "state.verbs.reading",
        "state list": "state.verbs.reading",
        "state put": "state.verbs.writing",
        "state set": "state.verbs.writing",
        "state transition": "state.verbs.writing",
        "state claim": "state.verbs.writing",
        "state release": "state.verbs.writing",
        "state fire": "state.verbs.writing",
        "state compliance": "state.verbs.deriving",
        "state instantiate": "state.verbs.deriving",
        "state recompute": "state.verbs.deriving",
        "state validate": "state.verbs.reading",
        "state migrate": "state.verbs.migrate",
        "state-read": "state.verbs.tools",
        "state-write": "state.verbs.tools",
    },
    "Look after a base": {
        "validate": "upkeep.validate",
        "doctor": "upkeep.doctor",
        "index": "reading.catalog",
        "fold-log": "upkeep.fold_log",
        "merge-driver": "merging.driver",
        "sweep": "upkeep.sweep",
        "promote": "exchange.promote",
        "export": "exchange.export",
    },
    "The format": {
        "types": "reading.describe",
        "schema": "reading.describe",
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
    "check",
    "settle",
    "reassess",
    "anchor-resolve",
    "suggest",
)

AnyCommand = Command[Any, Any]


def by_name(verb: str) -> AnyCommand | None:
    return _loaded(verb) if verb in MODULES else None


@cache
def _loaded(verb: str) -> AnyCommand:
    defined = vars(import_module(f"strauss_kb.features.{MODULES[verb]}")).values()
    return next(each for each in defined if isinstance(each, Command) and each.name == verb)


def by_tool(tool: str) -> AnyCommand | None:
    found = by_name(tool.removeprefix("kb_").replace("_", "-"))
    return found if found and found.tool == tool else None


def family(verb: str) -> list[str]:
    """The verbs that start with this word, as `state put` does with `state`."""
    return [name for name in MODULES if name.startswith(f"{verb} ")]


def commands(verbs: Iterable[str] = MODULES) -> list[AnyCommand]:
    return [found for verb in verbs if (found := by_name(verb))]
