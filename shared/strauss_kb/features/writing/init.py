"""`init`: an empty base, ready to commit."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from strauss_kb.core.disk.files import make_directory
from strauss_kb.core.format.gitattributes import driver_lines
from strauss_kb.core.git.process import GitError
from strauss_kb.core.store.owned import ATTRIBUTES, INDEX, LOG_FOLDER, complete_lines, is_shared
from strauss_kb.core.verb.command import BaseParams, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import confined, git_in
from strauss_kb.features.writing.api import create_base


class Init(BaseParams):
    team: Annotated[
        bool, arg("Lay it out so that pull requests on different records never conflict.")
    ] = False


class Initialised(Result):
    bundle_path: str
    created: bool
    next: list[str]
    team: bool = False


@command(view="initialised", effect="writes", local=True)
def init(request: Request, params: Init) -> Initialised:
    """Create the base, and say what to do next.

    Safe to repeat. `--team` keeps INDEX.md out of git and gives each commit its own log file, which
    the TypeScript tool does not read.
    """
    created = not request.cached(params.bundle_path).base.exists()
    create_base(request, params.bundle_path)
    base = request.cached(params.bundle_path).base.path
    if params.team:
        request.refuse_if_frozen(params.bundle_path)
        _share(request, base)
    tool = "strauss-kb"
    if params.bundle_path:
        from shlex import quote

        tool += f" --bundle {quote(params.bundle_path)}"
    steps = [
        f'{tool} write decision --title "What you chose" --why "What breaks otherwise" '
        '--anchor "FILE#SYMBOL" --resolve',
        f"{tool} query what you chose",
        f"{tool} check",
    ]
    steps.append(
        "strauss-kb setup git"
        if is_shared(base)
        else f"{tool} init --team  # if several people will merge branches"
    )
    steps.append(f"{tool} suggest  # the records that your comments and commits already hold")
    return Initialised(str(request.bundle(params.bundle_path)), created, steps, params.team)


def _share(request: Request, base: Path) -> None:
    umask = request.caller.umask
    make_directory(confined(base / LOG_FOLDER, base), umask)
    # Git keeps no empty folder, and it is the folder that makes the base a team's.
    for path, line in (
        (base / LOG_FOLDER / ATTRIBUTES, "*.jsonl text eol=lf merge=union linguist-generated=true"),
        (base / ".gitignore", f"/{INDEX}"),
        # The repository's own rules may well ignore any folder called log.
        (base / ".gitignore", f"!/{LOG_FOLDER}/"),
        (base / ".gitignore", f"!/{LOG_FOLDER}/*.jsonl"),
    ):
        complete_lines(path, partial(_unless_there, line), umask)
    complete_lines(base / ATTRIBUTES, partial(driver_lines, ["*.md"]), umask)
    with suppress(GitError):
        git_in(base, request.caller).untrack(INDEX)


def _unless_there(line: str, text: str) -> str:
    return "" if line in text.splitlines() else f"{line}\n"
