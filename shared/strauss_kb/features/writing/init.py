"""`init`: an empty base, ready to commit."""

from strauss_kb.core.disk.files import make_directory
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.store.transaction import refresh_generated
from strauss_kb.core.verb.command import BaseParams, Result, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import ignore_local_pins


class Initialised(Result):
    bundle_path: str
    created: bool
    next: list[str]


@command(view="initialised", effect="writes", local=True)
def init(request: Request, params: BaseParams) -> Initialised:
    """Create the base, and say what to do next.

    Safe to repeat.
    """
    base, umask = request.warm(params.bundle_path).base, request.caller.umask
    created = not base.exists()
    ignore_local_pins(request.workspace, umask)
    make_directory(base.path, umask)
    with locked(base.path):
        refresh_generated(base, umask, request.notice)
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
    return Initialised(str(request.bundle(params.bundle_path)), created, steps)
