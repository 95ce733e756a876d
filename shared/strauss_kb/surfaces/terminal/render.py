"""Which view a verb gets, and turning it into the bytes of one caller's terminal."""

import io
import re
from collections.abc import Callable
from typing import Any

from rich.console import Console, Group
from rich.segment import Segment, Segments

from strauss_kb.caller import Terminal
from strauss_kb.commands.table import AnyCommand
from strauss_kb.core.format.text import inert
from strauss_kb.core.verb.terminal import View, outline, report
from strauss_kb.surfaces.terminal import (
    anchors,
    editor,
    outcomes,
    pins,
    records,
    review,
    state,
    state_outcomes,
    upkeep,
)

MAX_WIDTH = 110

# A verb with no view of its own shows its text form, or else an outline of its result.
VIEWS: dict[str, Callable[[Any], View]] = {
    "init": outcomes.initialised,
    "write": outcomes.written,
    "write-decision": outcomes.written,
    "remember": outcomes.remembered,
    "capture": outcomes.captured,
    "forget": outcomes.forgotten,
    "validate-source": outcomes.source_validated,
    "no-decision": outcomes.claimed,
    "edit": outcomes.edited,
    "status": outcomes.status_set,
    "supersede": outcomes.superseded,
    "answer": outcomes.answered,
    "verify": outcomes.verified,
    "query": records.hits,
    "show": records.shown,
    "load": records.loaded,
    "list": records.listed,
    "trace": records.timeline,
    "impact": records.impact,
    "backlinks": records.backlinks,
    "anchor-resolve": anchors.resolved,
    "anchor-set": anchors.anchors_set,
    "check": anchors.checked,
    "match": review.matched,
    "classify": review.classified,
    "annotate": editor.annotated,
    "pin": pins.pinned,
    "unpin": pins.unpinned,
    "pins": pins.listed,
    "sync-instructions": pins.synced,
    "log": upkeep.log,
    "validate": upkeep.problems,
    "doctor": upkeep.health,
    "types": upkeep.types,
    "schema": upkeep.schemas,
    "state get": state.shown,
    "state list": state.listed,
    "state kinds": state.kinds,
    "state schema": state.schema,
    "state compliance": state.compliance,
    "state validate": upkeep.problems,
    "state init": state_outcomes.enabled,
    "state put": state_outcomes.written,
    "state set": state_outcomes.written,
    "state transition": state_outcomes.moved,
    "state claim": state_outcomes.claimed,
    "state release": state_outcomes.released,
    "state fire": state_outcomes.fired,
    "state instantiate": state_outcomes.instantiated,
    "state recompute": state_outcomes.recomputed,
    "state migrate": state_outcomes.migrated,
}


def render(command: AnyCommand, result: Any, terminal: Terminal) -> str:
    if command.name in VIEWS and not isinstance(result, str):
        view = VIEWS[command.name](result)
    elif command.text:
        view = report(command.text(result), wrap=True)
    elif isinstance(result, str):  # a document, a diagram or a script, which may be copied
        view = report(result, wrap=False)
    else:
        view = outline(result)
    screen = io.StringIO()
    console = Console(
        file=screen,
        width=min(max(terminal.columns, 20), MAX_WIDTH),
        height=25,
        force_terminal=True,
        color_system="standard" if terminal.color else None,
        markup=False,
        emoji=False,
        highlight=False,
        _environ={},  # the daemon's environment is not the caller's
    )
    segments = (Segment(inert(each.text), each.style) for each in console.render(Group(*view)))
    console.print(Segments(segments), end="", crop=False)
    return re.sub(r"(?<! ) +((?:\x1b\[0m)?)$", r"\1", screen.getvalue(), flags=re.M)
