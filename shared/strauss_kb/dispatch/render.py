"""Which view a verb gets."""

from importlib import import_module
from typing import Any

from strauss_kb.caller import Terminal
from strauss_kb.core.verb.terminal import drawn, outline, report
from strauss_kb.dispatch.table import AnyCommand


def render(command: AnyCommand, result: Any, terminal: Terminal) -> str:
    if command.view and not isinstance(result, str):
        view = getattr(import_module(f"{command.feature}.terminal"), command.view)(result)
    elif command.text:
        view = report(command.text(result), wrap=True)
    elif isinstance(result, str):  # a document, a diagram or a script, which may be copied
        view = report(result, wrap=False)
    else:
        view = outline(result)
    return drawn(view, terminal)
