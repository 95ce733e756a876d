"""Which view a verb gets, and turning it into the bytes of one caller's terminal."""

import io
import re
from importlib import import_module
from typing import Any

from rich.console import Console, Group
from rich.segment import Segment, Segments

from strauss_kb.caller import Terminal
from strauss_kb.core.format.text import inert
from strauss_kb.core.verb.terminal import outline, report
from strauss_kb.dispatch.table import AnyCommand

MAX_WIDTH = 110


def render(command: AnyCommand, result: Any, terminal: Terminal) -> str:
    if command.view and not isinstance(result, str):
        view = getattr(import_module(f"{command.feature}.terminal"), command.view)(result)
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
