"""`sync-instructions`: keep the context block in a file such as AGENTS.md."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from strauss_kb.core.disk.files import printable, read_regular
from strauss_kb.core.disk.publish import FileUpdate, publish
from strauss_kb.core.format.text import few
from strauss_kb.core.verb.command import PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.manifests import layers_of
from strauss_kb.core.workspace.pins import Pins
from strauss_kb.core.workspace.root import confined, work_tree
from strauss_kb.errors import KbError
from strauss_kb.features.pins.api import BlockParams, render, settings_for

BEGIN, END = "<!-- strauss-kb:begin -->", "<!-- strauss-kb:end -->"
# The block quotes records as they were typed, so formatters and linters are told to pass over it.
_OPENING = f"{BEGIN}\n<!-- markdownlint-disable -->\n<!-- prettier-ignore-start -->"
_CLOSING = f"<!-- prettier-ignore-end -->\n<!-- markdownlint-restore -->\n{END}"
MAX_FILE_BYTES = 16 * 1024 * 1024
# Sentinels count only on lines of their own. A region holds no second begin, so the text after a
# stray one stays the user's.
_REGION = re.compile(
    rf"(?:^|(?<=\A\ufeff))[ \t]*{BEGIN}[ \t]*\r?\n(?:(?![ \t]*{BEGIN}).*\n)*?[ \t]*{END}", re.M
)

Action = Literal["created", "appended", "replaced", "removed", "unchanged"]


class Sync(BlockParams, kw_only=True):
    file: Annotated[
        PathText, arg("The instruction file, such as AGENTS.md.", word="one", completes="path")
    ]


class Synced(Result):
    file: str
    action: Action


@command(view="synced", effect="writes", idempotent=True, local=True, cli_only=True)
def sync_instructions(request: Request, params: Sync) -> Synced:
    """Keep the context block in an instruction file, between two marker lines.

    A file in the work tree gets only the project's pins, with relative paths.
    """
    tree = work_tree(request.workspace, request.caller)
    file = Path(os.path.realpath(confined(request.path(params.file), tree)))
    block = _block(request, params, portable=file.is_relative_to(tree))
    before = read_regular(file, MAX_FILE_BYTES + 1) if os.path.lexists(file) else None
    if before and (len(before) > MAX_FILE_BYTES or b"\0" in before):
        problem = f"{params.file} is not UTF-8 text of at most 16 MiB; name a Markdown file"
        raise KbError("invalid-input", f"sync-instructions: {problem}")
    old = None if before is None else before.decode(errors="surrogateescape")
    new, action = _with_block(old, block)
    if action != "unchanged":
        update = FileUpdate(before, new.encode(errors="surrogateescape"))
        publish({file: update}, request.caller.umask)
    return Synced(printable(params.file), action)


def _block(request: Request, params: Sync, *, portable: bool) -> str:
    pins, layers = request.pins, layers_of(request.workspace, request.caller)
    portable = portable and layers[0].name == "project"
    if portable:
        pins = Pins(layers[:1])
        if personal := [pin.path for pin in request.pins.winners if pin.layer != "project"]:
            request.notice(f"personal pins stay out of a file in the work tree: {few(personal)}")
    for fault in pins.lost:
        raise KbError("refused", f"{fault.note}; {params.file} is unchanged until you mend it")
    text = render(request, pins, params, settings_for(pins, params, {}), portable=portable)
    return text.strip().replace("<!-- strauss-kb:", "&lt;!-- strauss-kb:")


def _with_block(old: str | None, block: str) -> tuple[str, Action]:
    text = old or ""
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    region = f"{_OPENING}\n{block}\n\n{_CLOSING}".replace("\n", newline)
    if found := _REGION.search(text):
        head, tail = text[: found.start()], text[found.end() :]
        if block:
            return head + region + tail, "unchanged" if found[0] == region else "replaced"
        tail = tail.removeprefix(newline)
        if head.endswith(newline * 2) and (not tail or tail.startswith(newline)):
            head = head.removesuffix(newline)
        return head + tail, "removed"
    if not block:
        return text, "unchanged"
    while text and not text.endswith(newline * 2):
        text += newline
    return text + region + newline, "created" if old is None else "appended"
