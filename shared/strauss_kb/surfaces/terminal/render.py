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
from strauss_kb.surfaces.terminal import anchors
from strauss_kb.features.editors import terminal as editor
from strauss_kb.surfaces.terminal import outcomes
from strauss_kb.features.pins import terminal as pins
from strauss_kb.surfaces.terminal import records
from strauss_kb.features.changes import terminal as review
from strauss_kb.features.state import terminal as state
from strauss_kb.surfaces.terminal import state_outcomes
from strauss_kb.surfaces.terminal import upkeep

MAX_WIDTH = 110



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
