"""What the CLI prints. Nothing that a record holds can reach a terminal as a control sequence."""

from typing import Any

import msgspec
from msgspec import Struct

from strauss_kb.core.format.text import CONTROLS, flatten, inert
from strauss_kb.core.verb.request import Request
from strauss_kb.dispatch.argv import CommandLine
from strauss_kb.errors import KbError

MAX_MESSAGE = 2000


class Output(Struct, rename="camel"):
    stdout: str
    stderr: str
    exit_code: int


def success(line: CommandLine, params: Any, result: Any, request: Request) -> Output:
    command, terminal = line.command, request.caller.terminal
    chosen = getattr(params, "format", None)
    if line.json or (chosen == "json" and chosen not in command.formats):
        stdout = json_text(result)
    elif chosen in command.formats:
        stdout = inert(command.formatted(params, result))
    elif terminal:
        from strauss_kb.dispatch.render import render

        stdout = render(command, result, terminal)
    elif command.text or isinstance(result, str):
        stdout = inert(command.text(result) if command.text else result)
    else:
        stdout = json_text(result)
    return Output(
        stdout if stdout.endswith("\n") or not stdout else stdout + "\n",
        "".join(f"strauss-kb: notice: {notice}\n" for notice in request.notices),
        int(command.exit_code(params, result)) if command.exit_code else 0,
    )


def failure(error: KbError) -> Output:
    return Output("", f"strauss-kb: error: {flatten(error.message[:MAX_MESSAGE])}\n", 1)


def json_text(value: object) -> str:
    text = msgspec.json.format(msgspec.json.encode(value), indent=2).decode()
    if text.isascii() and "\x7f" not in text:
        return text
    return CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
