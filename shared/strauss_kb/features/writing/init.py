"""`init`: an empty base, ready to commit."""

from strauss_kb.core.verb.command import BaseParams, Result, command
from strauss_kb.core.verb.request import Request
from strauss_kb.features.writing.api import create_base


class Initialised(Result):
    bundle_path: str
    created: bool
    next: list[str]


@command(view="initialised", effect="writes", local=True)
def init(request: Request, params: BaseParams) -> Initialised:
    """Create the base, and say what to do next.

    Safe to repeat.
    """
    created = not request.cached(params.bundle_path).base.exists()
    create_base(request, params.bundle_path)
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
